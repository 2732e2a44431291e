/* Data that a model declares, and that its rules read through Params. A model that defines no DATA_INPUTS gets none of
 * these names. docs/reference/data-inputs.md is the guide.
 *
 *   VECTOR(name, size, help)               p->name[k], and p->name_length
 *   MATRIX(name, size, size, help)         p->name[row][column], p->name_rows and p->name_columns
 *   DATA_TABLE(name, size, columns, help)  p->name[row].column and p->name_rows, for DATA_COLUMN(column, help) entries
 *
 * A size is a named axis, or FROM_FILE. A matrix whose columns are FROM_FILE has no type for a row, so it is one array,
 * row by row.
 *
 * The numbers lie outside any run's state, where runs share them. Each input has two of a run's values, after the
 * parameters: the bits of its address, and those of its rows and columns. On a device the address counts bytes from an
 * origin in the same buffer, since a buffer may move between launches. */
#ifndef DROVE_DATA_H
#define DROVE_DATA_H

#include "common/limits.h"
#include "drove/axes.h"
#include "drove/maths.h"

#ifdef DATA_INPUTS
/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
enum { DROVE_INDEX_OF_AXIS_FROM_FILE = -1 };
typedef double drove_a_size_is_a_named_axis_or_FROM_FILE_not_FROM_FILE;
#ifdef NAMED_AXES
#define DROVE_NAMED_AXIS(name, length, labels, first, step) \
    typedef double drove_a_size_is_a_named_axis_or_FROM_FILE_not_##name[LENGTH(name)];
NAMED_AXES
#undef DROVE_NAMED_AXIS
#endif

/* On a device a name such as `distance` is a macro. The stem of a size's name is pasted before that is expanded, and an
 * axis's name after, as each is where a model uses it. */
#define DROVE_ROW_ALONG(axis) drove_a_size_is_a_named_axis_or_FROM_FILE_not_##axis
#define DROVE_ROW_OF(table) struct drove_row_of_##table
#define VECTOR(name, size, help) DROVE_DATA(name, name##_, double, DROVE_DATA_VECTOR, size, FROM_FILE, , help)
#define MATRIX(name, rows, columns, help) DROVE_MATRIX(name, name##_, rows, columns, help)
#define DROVE_MATRIX(name, stem, rows, columns, help) \
    DROVE_DATA(name, stem, DROVE_ROW_ALONG(columns), DROVE_DATA_MATRIX, rows, columns, , help)
#define DATA_TABLE(name, size, columns, help) \
    DROVE_DATA(name, name##_, DROVE_ROW_OF(name), DROVE_DATA_TABLE, size, FROM_FILE, columns, help)
#define DATA_COLUMN(name, help) DROVE_DATA_COLUMN(name, help)

#define DROVE_DATA_COLUMN(name, help) double name;
#define DROVE_DATA_VECTOR_ROW(type, fields)
#define DROVE_DATA_MATRIX_ROW(type, fields)
#define DROVE_DATA_TABLE_ROW(type, fields) type{fields};
#define DROVE_DATA(name, stem, type, form, rows, columns, fields, help) form##_ROW(type, fields)
DATA_INPUTS
#undef DROVE_DATA
#undef DROVE_DATA_COLUMN
/* Only a row's type and the schema have a use for a table's columns. */
#define DROVE_DATA_COLUMN(name, help)

#define DROVE_DATA(name, stem, type, form, rows, columns, fields, help) DROVE_INDEX_OF_DATA_##name,
enum { DATA_INPUTS DROVE_DECLARED_DATA };
#undef DROVE_DATA

/* For drove/declare.h, where each takes the place of DROVE_DATA. */
#define DROVE_DATA_VECTOR_SIZES(stem) int stem##length;
#define DROVE_DATA_MATRIX_SIZES(stem) int stem##rows, stem##columns;
#define DROVE_DATA_TABLE_SIZES(stem) int stem##rows;
#define DROVE_DATA_MEMBERS(name, stem, type, form) \
    DROVE_GLOBAL const type *name;                 \
    form##_SIZES(stem)

#define DROVE_DATA_VECTOR_READ_SIZES(stem, shape) drove_params->stem##length = (int)((shape) >> 32);
#define DROVE_DATA_MATRIX_READ_SIZES(stem, shape)    \
    drove_params->stem##rows = (int)((shape) >> 32); \
    drove_params->stem##columns = (int)((shape)&0xFFFFFFFFU);
#define DROVE_DATA_TABLE_READ_SIZES(stem, shape) drove_params->stem##rows = (int)((shape) >> 32);
#define DROVE_DATA_READ(name, stem, type, form)                                                                   \
    drove_params->name = (DROVE_GLOBAL const type *)drove_data_address(drove_origin, drove_values[drove_next++]); \
    form##_READ_SIZES(stem, drove_data_bits(drove_values[drove_next])) drove_next++;
/* NOLINTEND(bugprone-macro-parentheses) */
#define DROVE_DATA_INPUTS DATA_INPUTS
#else
#define DROVE_DATA_INPUTS
enum { DROVE_DECLARED_DATA };
#endif

DROVE_INLINE uint64_t drove_data_bits(double value)
{
    union drove_maths_bits both = {.real = value};
    return both.bits;
}

DROVE_INLINE DROVE_GLOBAL const void *drove_data_address(DROVE_GLOBAL const void *origin, double value)
{
#ifdef __OPENCL_VERSION__
    return (DROVE_GLOBAL const char *)origin + (int64_t)drove_data_bits(value);
#else
    (void)origin;
    return (const void *)(uintptr_t)drove_data_bits(value); /* NOLINT(performance-no-int-to-ptr): it was a pointer */
#endif
}

#ifndef __OPENCL_VERSION__
#include "common/model.h"

#ifdef DATA_INPUTS
/* A table's columns reach DROVE_DATA as one argument, so they are one string, with a | after each. */
#undef DROVE_DATA_COLUMN
#define DROVE_DATA_COLUMN(name, help) #name "|"
#define DROVE_DATA(name, stem, type, form, rows, columns, fields, help) \
    {#name, help, form, {DROVE_INDEX_OF_AXIS_##rows, DROVE_INDEX_OF_AXIS_##columns}, "" fields},
static const struct drove_data_input drove_declared_data[] = {DATA_INPUTS};
#undef DROVE_DATA
#define DROVE_DECLARED_DATA_LIST drove_declared_data
_Static_assert(+DROVE_DECLARED_DATA <= +DROVE_MAX_DATA, "DATA_INPUTS has at most 16 entries");
#else
#define DROVE_DECLARED_DATA_LIST NULL
#endif
#endif

#endif
