/* Maths that gives the same bits on every processor, which libm does not promise.
 * Only IEEE addition, multiplication, division and square roots are used, so contraction must be off. */
#ifndef DROVE_MATHS_H
#define DROVE_MATHS_H

#include "common/portable.h"

/* Marked const and kept out of line, so that a call whose result a driver does not need costs nothing. */
#define DROVE_MATHS static __attribute__((const, noinline, unused))

/* ln 2 in two parts. The first ends in zeros, so its product with any exponent is exact. */
#define DROVE_MATHS_LN2_HIGH 0x1.62e42feep-1
#define DROVE_MATHS_LN2_LOW 0x1.a39ef35793c76p-33

union drove_maths_bits {
    double real;
    uint64_t bits;
};

DROVE_INLINE double drove_maths_from_bits(uint64_t bits)
{
    union drove_maths_bits value = {.bits = bits};
    return value.real;
}

/* OpenCL C does not promise the host compiler's built-in functions. */
#ifdef __OPENCL_VERSION__
#define DROVE_MATHS_EXACT(function) function
#else
#define DROVE_MATHS_EXACT(function) __builtin_##function
#endif
#define DROVE_MATHS_INFINITY drove_maths_from_bits(0x7FF0000000000000U)
#define DROVE_MATHS_NAN drove_maths_from_bits(0x7FF8000000000000U)

DROVE_INLINE double drove_maths_two_to(int exponent)
{
    return drove_maths_from_bits((uint64_t)(exponent + 1023) << 52);
}

DROVE_INLINE double absolute(double x)
{
    return DROVE_MATHS_EXACT(fabs)(x);
}

DROVE_INLINE double square_root(double x)
{
    return DROVE_MATHS_EXACT(sqrt)(x);
}

DROVE_INLINE double round_down(double x)
{
    return DROVE_MATHS_EXACT(floor)(x);
}

/* e^x, within one unit in the last place. */
DROVE_MATHS double natural_exp(double x)
{
    if (!(x < 710))
        return x + DROVE_MATHS_INFINITY;
    if (x < -746)
        return 0;
    int k = (int)(x * 0x1.71547652b82fep0 + (x < 0 ? -0.5 : 0.5));
    double high = x - k * DROVE_MATHS_LN2_HIGH, low = k * DROVE_MATHS_LN2_LOW, r = high - low;
    double series = 1;
    for (int n = 14; n > 2; n--)
        series = 1 + series * r / n;
    double near_one = 1 + (high + (r * r * series / 2 - low));
    /* Two factors, since 2^k alone may overflow or underflow where the product does not. */
    return near_one * drove_maths_two_to(k / 2) * drove_maths_two_to(k - k / 2);
}

/* ln x, within one unit in the last place. */
DROVE_MATHS double natural_log(double x)
{
    if (x == 0)
        return -DROVE_MATHS_INFINITY;
    if (!(x > 0))
        return DROVE_MATHS_NAN;
    if (x == DROVE_MATHS_INFINITY)
        return x;
    int k = x < 0x1p-1022 ? -54 : 0;
    union drove_maths_bits m = {.real = k ? x * 0x1p54 : x};
    k += (int)(m.bits >> 52) - 1023;
    m.bits = (m.bits & 0xFFFFFFFFFFFFFU) | (uint64_t)1023 << 52;
    /* Halve it if it is above the square root of 2. A branch would be a toss-up. */
    int is_high = m.bits > 0x3FF6A09E667F3BCDU;
    m.bits -= (uint64_t)is_high << 52;
    k += is_high;
    /* ln(1 + f) = 2 atanh(s), arranged so that the exact f leads and rounding touches only small terms. */
    double f = m.real - 1, s = f / (2 + f), half_square = f * f / 2, tail = 0;
    for (int n = 23; n > 1; n -= 2)
        tail = (tail + 2.0 / n) * (s * s);
    return k * DROVE_MATHS_LN2_HIGH + (f - (half_square - (s * (half_square + tail) + k * DROVE_MATHS_LN2_LOW)));
}

/* x^y. A whole y is done by squaring, and allows a negative x. The error grows with |y| and |y ln x|. */
DROVE_MATHS double power(double x, double y)
{
    if (!(absolute(y) <= 0x1p30) || y != (int)y)
        return x == 1 ? 1 : natural_exp(y * natural_log(x));
    double product = 1;
    for (int bits = (int)absolute(y); bits; bits /= 2) {
        if (bits % 2)
            product *= x;
        x *= x;
    }
    return y < 0 ? 1 / product : product;
}

/* sin(x + quarters * pi / 2). Pi / 2 is taken in three parts, of which the first two end in zeros. */
DROVE_MATHS double drove_maths_sine_ahead(double x, int quarters)
{
    if (!(absolute(x) <= 0x1p50))
        return DROVE_MATHS_NAN;
    double turns = round_down(x * 0x1.45f306dc9c883p-1 + 0.5);
    double r = x - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a6p-34 - turns * 0x1.3198a2e037073p-69, series = 1;
    int quadrant = ((int)(turns - 4 * round_down(turns / 4)) + quarters) % 4, is_cosine = quadrant % 2;
    for (int n = 21 - is_cosine; n > 3; n -= 2)
        series = 1 - series * (r * r) / (n * (n - 1));
    double value = is_cosine ? 1 - r * r / 2 * series : r - r * (r * r) / 6 * series;
    return quadrant < 2 ? value : -value;
}

/* In radians. Within three units in the last place for |x| up to a million, and less exact beyond. */
DROVE_INLINE double sine(double x)
{
    return drove_maths_sine_ahead(x, 0);
}

DROVE_INLINE double cosine(double x)
{
    return drove_maths_sine_ahead(x, 1);
}

#define PI 0x1.921fb54442d18p1

#endif
