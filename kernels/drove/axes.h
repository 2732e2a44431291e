/* Named axes, such as age groups or the bins of a histogram. They give the lengths and labels of vector stats and of
 * data. A model that defines no NAMED_AXES gets none of these names.
 *
 *   AXIS(name, length, "a|b|c")              has a label for each element
 *   NUMERIC_AXIS(name, length, first, step)  has the labels first, first + step, ...
 *   STAT_BY(field, "Name", axis, help)       in STATS, is an array with an element for each label
 *   LENGTH(axis)                             is a constant */
#ifndef DROVE_NAMED_AXES_H
#define DROVE_NAMED_AXES_H

#ifdef NAMED_AXES
#define AXIS(name, length, labels) DROVE_NAMED_AXIS(name, length, labels, 0, 0)
#define NUMERIC_AXIS(name, length, first, step) DROVE_NAMED_AXIS(name, length, NULL, first, step)
#define LENGTH(axis) DROVE_LENGTH(axis) /* on a device, a name such as `distance` is a macro */
#define DROVE_LENGTH(axis) ((int)DROVE_LENGTH_OF_AXIS_##axis)
#define STAT_BY(field, name, axis, help) DROVE_STAT_BY(field, name, axis, help)

#define DROVE_NAMED_AXIS(name, length, labels, first, step) DROVE_INDEX_OF_AXIS_##name,
enum { NAMED_AXES DROVE_DECLARED_AXES };
#undef DROVE_NAMED_AXIS

#define DROVE_NAMED_AXIS(name, length, labels, first, step) \
    enum { DROVE_LENGTH_OF_AXIS_##name = (length) };        \
    DROVE_INLINE double drove_first_of_axis_##name(void)    \
    {                                                       \
        return (first);                                     \
    }                                                       \
    DROVE_INLINE double drove_step_of_axis_##name(void)     \
    {                                                       \
        return (step);                                      \
    }
NAMED_AXES
#undef DROVE_NAMED_AXIS
#else
enum { DROVE_DECLARED_AXES };
#endif

#ifndef __OPENCL_VERSION__
#include "common/model.h"

#define DROVE_NAMED_AXIS(name, length, labels, first, step) {#name, labels, first, step, length},
static const struct drove_named_axis drove_declared_axes[] = {
#ifdef NAMED_AXES
    NAMED_AXES
#endif
    {0}};
#undef DROVE_NAMED_AXIS
#endif

#endif
