/* Distributions, with the same bits everywhere. Expects a Run with its draw_bits() and run_fail().
 * Impossible arguments fail the run. docs/internals/random-numbers.md defines each method. */
#ifndef DROVE_DRAWS_H
#define DROVE_DRAWS_H

#include "drove/maths.h"

/* Below this mean, counts are drawn by walking up their distribution. */
#define DROVE_DRAWS_SMALL_MEAN 10

DROVE_INLINE double drove_draws_uniform_of(uint64_t bits)
{
    return drove_maths_from_bits(0x3FF0000000000000U | bits >> 12) - (1 - 0x1p-53);
}

/* Between 0 and 1, and never either. */
DROVE_INLINE double draw_uniform(Run *run, int name)
{
    return drove_draws_uniform_of(draw_bits(run, name));
}

/* From 0 to count - 1, each exactly as likely. */
DROVE_INLINE int draw_integer(Run *run, int name, int count)
{
    if (count < 1) {
        run_fail(run, "draw_integer needs a count of at least 1");
        return 0;
    }
    for (;;) {
        uint64_t bits = draw_bits(run, name), value = bits % (uint64_t)count;
        if (bits - value <= 0 - (uint64_t)count)
            return (int)value;
    }
}

/* A chance at or below 0 is never, and one at or above 1 is always. */
DROVE_INLINE bool draw_bernoulli(Run *run, int name, double chance)
{
    if (chance != chance)
        run_fail(run, "draw_bernoulli was given a chance that is not a number");
    return draw_uniform(run, name) < chance;
}

/* With mean 0 and deviation 1, by Marsaglia's polar method. */
DROVE_INLINE double draw_normal(Run *run, int name)
{
    for (;;) {
        double x = 2 * draw_uniform(run, name) - 1, y = 2 * draw_uniform(run, name) - 1, square = x * x + y * y;
        if (square < 1)
            return x * square_root(-2 * natural_log(square) / square);
    }
}

/* -ln u for a uniform draw, within a few units in the last place. It is the series of natural_log(), summed as a tree,
 * which takes half as long from end to end. In a model of events, all that comes next waits for it. */
DROVE_INLINE double drove_draws_minus_log(double u)
{
    union drove_maths_bits m = {.real = u};
    uint64_t halvings = (0x3FF6A09E667F3BCDU - m.bits) >> 52;
    m.bits += halvings << 52;
    double s = (1 - m.real) / (1 + m.real), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    double low = (2 + 2.0 / 3 * s2) + s4 * (2.0 / 5 + 2.0 / 7 * s2);
    double middle = (2.0 / 9 + 2.0 / 11 * s2) + s4 * (2.0 / 13 + 2.0 / 15 * s2);
    double high = 2.0 / 17 + 2.0 / 19 * s2;
    return ((int)halvings * 0x1.62e42fefa39efp-1 + s * s8 * s8 * high) + (s * low + s * s8 * middle);
}

/* The wait for an event at this rate, which is infinite at 0. */
DROVE_INLINE double draw_exponential(Run *run, int name, double rate)
{
    if (!(rate >= 0))
        run_fail(run, "draw_exponential needs a rate of at least 0");
#ifdef DROVE_DRAWS_WAIT_QUICKLY
    return drove_draws_minus_log(draw_uniform(run, name)) * (1 / absolute(rate));
#else
    return -natural_log(draw_uniform(run, name)) / absolute(rate);
#endif
}

/* ln(1 + x), without losing a small x. */
DROVE_INLINE double drove_draws_log_one_plus(double x)
{
    double sum = 1 + x;
    return sum == 1 ? x : natural_log(sum) * x / (sum - 1);
}

/* ln(k!) - k ln(mean) + mean, in a form whose large terms do not cancel. */
DROVE_MATHS double drove_draws_surprise(double k, double mean)
{
    if (k < 16) {
        double factorial = 1;
        for (int factor = 2; factor <= (int)k; factor++)
            factorial *= factor;
        return natural_log(factorial) - k * natural_log(mean) + mean;
    }
    double inverse_square = 1 / (k * k);
    double stirling = (1.0 / 12 - (1.0 / 360 - inverse_square / 1260) * inverse_square) / k;
    return k * drove_draws_log_one_plus((k - mean) / mean) - (k - mean) + natural_log(2 * PI * k) / 2 + stirling;
}

/* A whole number. Large means use Hörmann's transformed rejection, PTRS. */
DROVE_INLINE double draw_poisson(Run *run, int name, double mean)
{
    if (!(mean >= 0 && mean <= 1e15)) {
        run_fail(run, "draw_poisson needs a mean from 0 to 1e15");
        return 0;
    }
    if (mean < DROVE_DRAWS_SMALL_MEAN) {
        double chance = natural_exp(-mean), left = draw_uniform(run, name), k = 0;
        while (left > chance && chance > 0x1p-70) {
            left -= chance;
            k += 1;
            chance *= mean / k;
        }
        return k;
    }
    double b = 0.931 + 2.53 * square_root(mean), a = -0.059 + 0.02483 * b;
    for (;;) {
        double u = draw_uniform(run, name) - 0.5, v = draw_uniform(run, name), edge = 0.5 - absolute(u);
        double k = round_down((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
            return k;
        double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (k >= 0 && natural_log(height) <= -drove_draws_surprise(k, mean))
            return k;
    }
}

/* With a chance of at most a half. Large means use Hörmann's BTRS. */
DROVE_INLINE double drove_draws_rare_binomial(Run *run, int name, double trials, double chance)
{
    double mean = trials * chance, misses = trials - mean;
    if (mean < DROVE_DRAWS_SMALL_MEAN) {
        double term = natural_exp(trials * drove_draws_log_one_plus(-chance)), left = draw_uniform(run, name), k = 0;
        while (left > term && term > 0x1p-70 && k < trials) {
            left -= term;
            term *= (trials - k) / (k + 1) * chance / (1 - chance);
            k += 1;
        }
        return k;
    }
    double spread = square_root(mean * (1 - chance)), b = 1.15 + 2.53 * spread;
    double a = -0.0873 + 0.0248 * b + 0.01 * chance, mode = round_down((trials + 1) * chance);
    for (;;) {
        double u = draw_uniform(run, name) - 0.5, v = draw_uniform(run, name), edge = 0.5 - absolute(u);
        double k = round_down((2 * a / edge + b) * u + mean + 0.5);
        if (k < 0 || k > trials)
            continue;
        if (edge >= 0.07 && v <= 0.92 - 4.2 / b)
            return k;
        double height = v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b);
        if (natural_log(height) <= drove_draws_surprise(mode, mean) + drove_draws_surprise(trials - mode, misses) -
                                       drove_draws_surprise(k, mean) - drove_draws_surprise(trials - k, misses))
            return k;
    }
}

/* The successes among so many trials, both whole numbers. */
DROVE_INLINE double draw_binomial(Run *run, int name, double trials, double chance)
{
    if (!(trials >= 0 && trials <= 1e15 && trials == round_down(trials) && chance >= 0 && chance <= 1)) {
        run_fail(run, "draw_binomial needs a whole number of trials from 0 to 1e15, and a chance from 0 to 1");
        return 0;
    }
    double rare = drove_draws_rare_binomial(run, name, trials, chance > 0.5 ? 1 - chance : chance);
    return chance > 0.5 ? trials - rare : rare;
}

#ifdef __OPENCL_VERSION__
#define DROVE_CHECKED_NAME(name) (name)
#else
#include "common/draw_names_host.h"
#endif

#endif
