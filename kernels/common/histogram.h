/* The bins of a histogram, which are the elements of a named axis. */
#ifndef DROVE_COMMON_HISTOGRAM_H
#define DROVE_COMMON_HISTOGRAM_H

#include "drove/maths.h"

/* On a numeric axis each label is a bin's lower edge, and the two end bins take all that lies beyond them. An axis of
 * names has a step of 0, and there the value is the index. Returns `length` for a value that has no bin. */
DROVE_INLINE int drove_histogram_bin(double value, int length, double first, double step)
{
    if (step == 0)
        return value >= 0 && value < length && value == round_down(value) ? (int)value : length;
    /* Without the margin, 0.3 would fall short of the third edge at steps of 0.1. */
    double place = (value - first) / step + 1e-9;
    if (!(place >= 0 && place < length - 1))
        return place >= 0 ? length - 1 : place < 0 ? 0 : length;
    /* A float field holds 0.01 as a little less. Large floats are whole numbers, and could stand for several edges. */
    int bin = (int)place;
    return bin + (absolute(value) < 0x1p23 && (float)(first + (bin + 1) * step) == value);
}

#define DROVE_BIN_ON(axis, value) \
    drove_histogram_bin(value, LENGTH(axis), drove_first_of_axis_##axis(), drove_step_of_axis_##axis())

#define DROVE_CHECK_BINS(counts, axis)                              \
    _Static_assert(sizeof(counts) == LENGTH(axis) * sizeof(double), \
                   "a histogram must be a STAT_BY, or an array of doubles, along the axis that is given")

/* A value that has no bin makes the first count NaN, so that the run is reported. */
#define HISTOGRAM_ADD(counts, axis, value)                                                    \
    do {                                                                                      \
        DROVE_CHECK_BINS(counts, axis);                                                       \
        int drove_bin = DROVE_BIN_ON(axis, value);                                            \
        (counts)[drove_bin % LENGTH(axis)] += drove_bin < LENGTH(axis) ? 1 : DROVE_MATHS_NAN; \
    } while (0)

#endif
