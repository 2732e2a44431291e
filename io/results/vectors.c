#include "io/results/vectors.h"

#include "base/number.h"
#include "io/results/h5.h"
#include "model/axes.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_CELLS = 1 << 17 };

static int read_axis(struct results *results, struct array *axis, struct error *err)
{
    const char **labels = arena_zeroed(&results->arena, axis->cells, sizeof *labels);
    struct text label = {0};
    int rc = 0;
    for (uint64_t at = 0; at < axis->cells && rc == 0; at++) {
        text_clear(&label);
        if (axis->type == CELL_STRING)
            rc = array_read_text(axis, at, &label, err);
        else
            text_puts(&label, number_text(array_real_at(axis, at)).text);
        labels[at] = arena_printf(&results->arena, "%s", text_string(&label));
    }
    text_free(&label);
    axis->element_labels = labels;
    return rc;
}

int vectors_read_labels(struct results *results, struct error *err)
{
    for (struct array *array = results->first; array; array = array->next) {
        if (!array->is_vector)
            continue;
        const char *name = h5_get_text(array->id, VECTOR_ATTRIBUTE, &results->arena);
        struct array *axis = name ? results_find(results, name) : NULL;
        if (!axis || axis->axes != 1 || axis->cells != array_elements(array) || axis->cells > DROVE_MAX_STATS)
            return error_at(err, NOWHERE, "%s is damaged: it lacks the axis of %s", results->path, array->path);
        int rc = axis->element_labels ? 0 : read_axis(results, axis, err);
        if (rc)
            return rc;
        array->element_labels = axis->element_labels;
        array->arena = &results->arena;
    }
    return 0;
}

static void make_elements(struct array *vector)
{
    uint64_t count = array_elements(vector);
    int group = (int)(vector->name - vector->path), stem = group + (int)strcspn(vector->name, ":");
    vector->elements = arena_zeroed(vector->arena, count, sizeof *vector->elements);
    for (uint64_t at = 0; at < count; at++) {
        struct array *element = &vector->elements[at];
        const char *path = arena_printf(vector->arena, "%.*s[%s]%s", stem, vector->path, vector->element_labels[at],
                                        vector->path + stem);
        *element = (struct array){.file = vector->file,
                                  .path = path,
                                  .name = path + group,
                                  .type = vector->type,
                                  .axes = vector->axes - 1,
                                  .has_scales = vector->has_scales,
                                  .cells = vector->cells / count,
                                  .whole = vector,
                                  .element = at};
        memcpy(element->lengths, vector->lengths, (size_t)element->axes * sizeof *element->lengths);
    }
}

struct array *vector_element(struct array *array, uint64_t element)
{
    if (array->is_vector && !array->elements)
        make_elements(array);
    return array->is_vector ? &array->elements[element] : array;
}

struct array *vectors_find_element(const struct results *results, const char *path)
{
    size_t stem;
    struct text label = {0};
    const char *rest = axis_split_element(path, &stem, &label);
    struct array *vector = rest ? results->first : NULL;
    while (vector && !(vector->is_vector && vector->element_labels && strncmp(vector->path, path, stem) == 0 &&
                       strcmp(vector->path + stem, rest) == 0))
        vector = vector->next;
    int element =
        vector ? axis_find(NAMES(vector->element_labels, (int)array_elements(vector)), text_string(&label)) : -1;
    text_free(&label);
    return element < 0 ? NULL : vector_element(vector, (uint64_t)element);
}

struct array **vectors_list_elements(struct results *results, size_t *count)
{
    *count = 0;
    for (const struct array *array = results->first; array; array = array->next)
        *count += array_elements(array);
    struct array **list = arena_zeroed(&results->arena, *count + 1, sizeof(struct array *)), **next = list;
    for (struct array *array = results->first; array; array = array->next)
        for (uint64_t at = 0; at < array_elements(array); at++)
            *next++ = vector_element(array, at);
    return list;
}

int vector_move_element(const struct array *element, struct range cells, enum cell_type as, char *to, const char *from,
                        struct error *err)
{
    uint64_t length = array_elements(element->whole), most = smaller(PIECE_CELLS / length, cells.count);
    size_t size = cell_size(as);
    char *rows = alloc_resize(NULL, most * length + 1, size);
    int rc = 0;
    for (uint64_t done = 0; done < cells.count && rc == 0; done += most) {
        uint64_t count = smaller(most, cells.count - done), first = (cells.first + done) * length;
        rc = array_read(element->whole, first, count * length, as, rows, err);
        for (uint64_t at = 0; at < count && rc == 0; at++) {
            char *cell = rows + (at * length + element->element) * size;
            memcpy(to ? to + (done + at) * size : cell, to ? cell : from + (done + at) * size, size);
        }
        if (rc == 0 && !to)
            rc = array_write(element->whole, first, count * length, as, rows, err);
    }
    free(rows);
    return rc;
}
