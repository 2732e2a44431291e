/* The tangent and the inverse functions, in radians, with the same bits everywhere. A sequential model always has
 * these. One of another kind includes this file. Zeros, infinities and NaN give what they do in math.h. */
#ifndef DROVE_TRIGONOMETRY_H
#define DROVE_TRIGONOMETRY_H

#include "drove/maths.h"

/* What PI / 4 lacks. */
#define DROVE_MATHS_QUARTER_PI_LOW 0x1.1a62633145c07p-55

DROVE_INLINE bool drove_maths_has_sign(double x)
{
    union drove_maths_bits value = {.real = x};
    return value.bits >> 63;
}

/* A number as a sum that has not been rounded. */
struct drove_maths_parts {
    double high, low;
};

/* For t from 0 to 1. It is the arc tangent of a nearby quarter, plus a series for the small angle from there. */
DROVE_INLINE struct drove_maths_parts drove_maths_arc_tangent(double t)
{
    int quarters = t < 0.1875 ? 0 : (int)(4 * t + 0.5);
    double r = (t - 0.25 * quarters) / (1 + t * (0.25 * quarters)), tail = 0;
    UNROLL
    for (int n = 23; n > 1; n -= 2)
        tail = (1.0 / n - tail) * (r * r);
    struct drove_maths_parts angle = {r, 0};
    if (quarters == 1)
        angle = (struct drove_maths_parts){0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57};
    if (quarters == 2)
        angle = (struct drove_maths_parts){0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56};
    if (quarters == 3)
        angle = (struct drove_maths_parts){0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56};
    if (quarters == 4)
        angle = (struct drove_maths_parts){PI / 4, DROVE_MATHS_QUARTER_PI_LOW};
    angle.low = (angle.low - r * tail) + (quarters ? r : 0);
    return angle;
}

/* The direction of the point (x, y), from -PI to PI. Within two units in the last place. */
DROVE_MATHS double arc_tangent2(double y, double x)
{
    if (x != x || y != y)
        return DROVE_MATHS_NAN;
    double across = absolute(x), up = absolute(y);
    bool is_steep = up > across, is_behind = drove_maths_has_sign(x);
    struct drove_maths_parts part = drove_maths_arc_tangent(up == across ? (up > 0 ? 1 : 0)
                                                            : is_steep   ? across / up
                                                                         : up / across);
    /* The angle is measured from the nearest axis, which lies at so many times PI / 4. */
    double axis = is_steep ? 2 : is_behind ? 4 : 0, way = is_steep == is_behind ? 1 : -1;
    double angle = (axis * (PI / 4) + way * part.high) + (axis * DROVE_MATHS_QUARTER_PI_LOW + way * part.low);
    return drove_maths_has_sign(y) ? -angle : angle;
}

DROVE_INLINE double arc_tangent(double x)
{
    return arc_tangent2(x, 1);
}

/* These two are within four units in the last place, and are NaN unless x is from -1 to 1. */
DROVE_INLINE double arc_sine(double x)
{
    return arc_tangent2(x, square_root((1 - x) * (1 + x)));
}

DROVE_INLINE double arc_cosine(double x)
{
    return arc_tangent2(square_root((1 - x) * (1 + x)), x);
}

/* Within six units in the last place for |x| up to a million. */
DROVE_INLINE double tangent(double x)
{
    return x == 0 ? x : sine(x) / cosine(x);
}

#endif
