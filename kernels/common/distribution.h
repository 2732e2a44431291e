/* The order statistics of some numbers, for every kind of model that asks for them. */
#ifndef DROVE_COMMON_DISTRIBUTION_H
#define DROVE_COMMON_DISTRIBUTION_H

#include "drove/maths.h"

/* If there are no numbers, or one of them is NaN, the minimum and maximum are NaN, and so is every quantile. */
typedef struct {
    double count, minimum, maximum;
    DROVE_GLOBAL double *drove_sorted;
} Distribution;

/* Its order as a whole number is that of the real one. */
DROVE_INLINE uint64_t drove_sort_key(double value)
{
    union drove_maths_bits number = {.real = value};
    return number.bits ^ ((0 - (number.bits >> 63)) | (uint64_t)1 << 63);
}

DROVE_INLINE double drove_value_of_key(uint64_t key)
{
    return drove_maths_from_bits(key >> 63 ? key ^ (uint64_t)1 << 63 : ~key);
}

/* One pass of a radix sort, by the byte at `shift`. */
DROVE_INLINE void drove_sort_by_byte(DROVE_GLOBAL const double *from, DROVE_GLOBAL double *to, uint32_t count,
                                     int shift)
{
    uint32_t places[256] = {0};
    for (uint32_t at = 0; at < count; at++)
        places[drove_sort_key(from[at]) >> shift & 255U]++;
    for (uint32_t digit = 0, before = 0; digit < 256; digit++) {
        before += places[digit];
        places[digit] = before - places[digit];
    }
    for (uint32_t at = 0; at < count; at++)
        to[places[drove_sort_key(from[at]) >> shift & 255U]++] = from[at];
}

/* Bytes in which all agree are skipped, so small whole numbers take two or three passes. `spare` has room for `count`.
 */
static __attribute__((noinline, unused)) void drove_sort_values(DROVE_GLOBAL double *values, DROVE_GLOBAL double *spare,
                                                                uint32_t count)
{
    uint64_t differences = 0;
    bool is_in_spare = false;
    for (uint32_t at = 1; at < count; at++)
        differences |= drove_sort_key(values[at]) ^ drove_sort_key(values[0]);
    for (int shift = 0; shift < 64; shift += 8)
        if (differences >> shift & 255U) {
            drove_sort_by_byte(is_in_spare ? spare : values, is_in_spare ? values : spare, count, shift);
            is_in_spare = !is_in_spare;
        }
    for (uint32_t at = 0; at < count && is_in_spare; at++)
        values[at] = spare[at];
}

/* It sorts the values, and keeps pointing at them. */
DROVE_INLINE Distribution drove_distribution_of(DROVE_GLOBAL double *values, DROVE_GLOBAL double *spare, uint32_t count)
{
    drove_sort_values(values, spare, count);
    /* A NaN sorts to one end or the other. */
    bool is_sound = count > 0 && values[0] <= values[count - 1];
    Distribution distribution = {count, is_sound ? values[0] : DROVE_MATHS_NAN,
                                 is_sound ? values[count - 1] : DROVE_MATHS_NAN, values};
    return distribution;
}

/* It interpolates as NumPy and R do by default: Hyndman and Fan's type 7. NaN unless `share` is from 0 to 1. */
DROVE_INLINE double quantile_of(Distribution distribution, double share)
{
    if (!(share >= 0 && share <= 1 && distribution.minimum <= distribution.maximum))
        return DROVE_MATHS_NAN;
    double place = share * (distribution.count - 1), fraction = place - round_down(place);
    DROVE_GLOBAL const double *below = distribution.drove_sorted + (uint32_t)place;
    return fraction == 0 || below[0] == below[1] ? below[0] : below[0] + fraction * (below[1] - below[0]);
}

/* The mean difference between two, drawn with replacement, over twice the mean. It is 0 if no two differ. */
DROVE_INLINE double gini_of(Distribution distribution)
{
    if (distribution.count != 0 && !(distribution.minimum <= distribution.maximum))
        return DROVE_MATHS_NAN;
    double total = 0, differences = 0;
    for (uint32_t rank = 0; rank < (uint32_t)distribution.count; rank++) {
        total += distribution.drove_sorted[rank];
        differences += (2.0 * rank + 1 - distribution.count) * (distribution.drove_sorted[rank] - distribution.minimum);
    }
    return differences == 0 ? 0 : differences / (distribution.count * total);
}

#endif
