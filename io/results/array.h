/* One dataset of a results file, addressed as a flat run of cells. Run id r is cell r of a (config, replicate) array.
 */
#ifndef IO_RESULTS_ARRAY_H
#define IO_RESULTS_ARRAY_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "common/model.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_AXES = 6 };

/* How many cells array_at() reads at a time. Reads are aligned to it, so a reader of a live file that looks at a
 * run's status first never pairs it with cells that were read before it. */
enum { ARRAY_CHUNK = 4096 };

enum cell_type { CELL_U8, CELL_I32, CELL_I64, CELL_U64, CELL_REAL, CELL_CHAR, CELL_STRING };

/* The member follows the array's type; every signed or small integer is widened to `integer`. */
union cell {
    double real;
    int64_t integer;
    uint64_t bits;
};

struct raw_file;

struct array {
    int64_t id;              /* HDF5's */
    const char *file;        /* for messages */
    const char *path, *name; /* with and without the group */
    const char *labels;      /* what the integers mean, separated by |, or NULL */
    enum cell_type type;
    int axes;
    bool is_scale;
    bool has_scales;  /* as every one of Drove's with an axis has, unlike what a user adds */
    bool is_in_place; /* with its cells at fixed offsets, which a compressed copy's are not */
    uint64_t lengths[MAX_AXES], cells;
    struct array *next; /* in order of creation */
    uint64_t offset;    /* of its first cell in the file, if it is in place */
    /* In a job, which has no `id` and goes to the bytes itself. Otherwise NULL and 0. */
    const struct raw_file *raw;
    int64_t stored_type; /* HDF5's */
    /* If its last axis is a vector stat's: see vectors.h. That axis has the labels too. */
    bool is_vector;
    const char **element_labels;
    struct array *elements; /* made in `arena` when they are first wanted */
    struct arena *arena;
    /* If it is one of those elements. */
    struct array *whole;
    uint64_t element;
    /* For array_at(). */
    union cell *chunk;
    uint64_t chunk_first;
    bool unreadable;
};

static inline uint64_t array_elements(const struct array *array)
{
    return array->is_vector ? array->lengths[array->axes - 1] : 1;
}

/* The axes of one element. */
static inline int array_rank(const struct array *array)
{
    return array->axes - array->is_vector;
}

size_t cell_size(enum cell_type type);

/* A float is stored as a double. */
static inline enum cell_type cell_type_of_field(enum drove_field_type type)
{
    return type == DROVE_FIELD_INT ? CELL_I32 : type == DROVE_FIELD_BYTE ? CELL_U8 : CELL_REAL;
}

/* Whether `axis` is the scale of its one axis. */
bool array_lies_along(const struct array *array, const struct array *axis);

/* In a job these touch no other bytes of the file, so ranks may write side by side. */
int array_read(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, void *to,
               struct error *err);
int array_write(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, const void *from,
                struct error *err);

/* The first cells of one numeric array, to the start of another. */
int array_copy(const struct array *from, const struct array *to, uint64_t cells, struct error *err);

/* Make cells what they are before a run has been written: NaN, or zeros. */
void cells_blank(void *cells, enum cell_type type, size_t count);
int array_blank(const struct array *array, uint64_t first, uint64_t count, struct error *err);

/* One cell of a numeric array, through a buffer. A failure gives 0 and sets `unreadable`; see results_check(). */
union cell array_at(struct array *array, uint64_t index);
double array_real_at(struct array *array, uint64_t index);

/* Add a cell as text that reads back exactly, or as its label. */
void array_write_cell(struct array *array, uint64_t index, struct text *out);

/* Add a row of a character array, or the whole of a string. */
int array_read_text(const struct array *array, uint64_t row, struct text *out, struct error *err);

#endif
