#include "io/results/array.h"

#include "base/number.h"
#include "io/results/h5.h"
#include "io/results/numerals.h"
#include "io/results/raw.h"
#include "io/results/vectors.h"
#include "plan/value.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t cell_size(enum cell_type type)
{
    return type == CELL_U8 || type == CELL_CHAR ? 1 : type == CELL_I32 ? 4 : 8;
}

/* Select the longest box that starts at cell `first`, is contiguous, and has at most `most` cells. Returns its size. */
static uint64_t select_piece(const struct array *array, hid_t space, uint64_t first, uint64_t most, hsize_t *extent)
{
    hsize_t start[MAX_AXES];
    uint64_t cells = 1;
    bool whole_so_far = true;
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        uint64_t length = array->lengths[axis];
        start[axis] = first % length;
        first /= length;
        extent[axis] = whole_so_far ? larger(1, smaller(length - start[axis], most / cells)) : 1;
        whole_so_far = whole_so_far && extent[axis] == length;
        cells *= extent[axis];
    }
    if (array->axes)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, extent, NULL);
    return cells;
}

static bool transfer(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, char *to,
                     const char *from)
{
    hid_t type = h5_type(as, false), space = H5Dget_space(array->id);
    bool well = first <= array->cells && count <= array->cells - first;
    for (uint64_t done = 0; well && done < count;) {
        hsize_t extent[MAX_AXES];
        size_t offset = done * cell_size(as);
        done += select_piece(array, space, first + done, count - done, extent);
        /* With the same shape on both sides HDF5 copies the box whole, not cell by cell. */
        hid_t held = H5Screate_simple(array->axes, extent, NULL);
        well = (to ? H5Dread(array->id, type, held, space, H5P_DEFAULT, to + offset)
                   : H5Dwrite(array->id, type, held, space, H5P_DEFAULT, from + offset)) >= 0;
        h5_release(held);
    }
    h5_release(space);
    h5_release(type);
    return well;
}

int array_read(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, void *to,
               struct error *err)
{
    if (array->whole)
        return vector_move_element(array, (struct range){first, count}, as, to, NULL, err);
    if (array->raw)
        return raw_read(array, first, count, as, to, err);
    return transfer(array, first, count, as, to, NULL) ? 0 : h5_failure(err, "read", array->file);
}

int array_write(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, const void *from,
                struct error *err)
{
    if (array->whole)
        return vector_move_element(array, (struct range){first, count}, as, NULL, from, err);
    if (array->raw)
        return raw_write(array, first, count, as, from, err);
    return transfer(array, first, count, as, NULL, from) ? 0 : h5_failure(err, "write", array->file);
}

int array_copy(const struct array *from, const struct array *to, uint64_t cells, struct error *err)
{
    int rc = 0;
    for (uint64_t first = 0; first < cells && rc == 0; first += ARRAY_CHUNK) {
        union cell chunk[ARRAY_CHUNK];
        uint64_t count = smaller(ARRAY_CHUNK, cells - first);
        rc = array_read(from, first, count, to->type, chunk, err);
        if (rc == 0)
            rc = array_write(to, first, count, to->type, chunk, err);
    }
    return rc;
}

void cells_blank(void *cells, enum cell_type type, size_t count)
{
    memset(cells, 0, count * cell_size(type));
    for (size_t at = 0; type == CELL_REAL && at < count; at++)
        ((double *)cells)[at] = NAN;
}

int array_blank(const struct array *array, uint64_t first, uint64_t count, struct error *err)
{
    uint64_t most = smaller(count, 1 << 17);
    void *cells = alloc_resize(NULL, most + 1, cell_size(array->type));
    int rc = 0;
    cells_blank(cells, array->type, most);
    for (uint64_t done = 0; done < count && rc == 0; done += most)
        rc = array_write(array, first + done, smaller(most, count - done), array->type, cells, err);
    free(cells);
    return rc;
}

union cell array_at(struct array *array, uint64_t index)
{
    if (array->whole) {
        index = index * array_elements(array->whole) + array->element;
        array = array->whole;
    }
    uint64_t first = index / ARRAY_CHUNK * ARRAY_CHUNK;
    array->unreadable |= index >= array->cells;
    if (!array->unreadable && (!array->chunk || array->chunk_first != first)) {
        enum cell_type as = array->type == CELL_REAL || array->type == CELL_U64 ? array->type : CELL_I64;
        if (!array->chunk)
            array->chunk = alloc_zeroed(smaller(ARRAY_CHUNK, array->cells), sizeof *array->chunk);
        array->chunk_first = first;
        struct error unused;
        array->unreadable =
            array_read(array, first, smaller(ARRAY_CHUNK, array->cells - first), as, array->chunk, &unused) != 0;
    }
    return array->unreadable ? (union cell){0} : array->chunk[index - first];
}

double array_real_at(struct array *array, uint64_t index)
{
    union cell cell = array_at(array, index);
    return array->type == CELL_REAL ? cell.real : array->type == CELL_U64 ? (double)cell.bits : (double)cell.integer;
}

void array_write_cell(struct array *array, uint64_t index, struct text *out)
{
    union cell cell = array_at(array, index);
    struct drove_param labelled = {.type = DROVE_PARAM_CHOICE, .labels = array->labels};
    if (array->type == CELL_REAL)
        numerals_add_real(out, cell.real);
    else if (array->type == CELL_U64)
        numerals_add_unsigned(out, cell.bits);
    else if (cell.integer >= 0 && cell.integer < value_label_count(&labelled))
        value_write(&labelled, (double)cell.integer, out);
    else
        numerals_add_signed(out, cell.integer);
}

int array_read_text(const struct array *array, uint64_t row, struct text *out, struct error *err)
{
    char *text = NULL;
    int rc;
    if (array->type == CELL_STRING) {
        rc = array_read(array, row, 1, CELL_STRING, &text, err);
        text_puts(out, text ? text : "");
        H5free_memory(text);
        return rc;
    }
    uint64_t width = array->axes ? array->lengths[array->axes - 1] : 1;
    text = alloc_zeroed(width + 1, 1);
    rc = array_read(array, row * width, width, CELL_CHAR, text, err);
    text_puts(out, text);
    free(text);
    return rc;
}

bool array_lies_along(const struct array *array, const struct array *axis)
{
    return array->axes == 1 && array->has_scales && H5DSis_attached(array->id, axis->id, 0) > 0;
}
