#include "io/results/hashes.h"

#include <stdlib.h>

/* For files that a later job adds. */
enum { SPARE_CHARS = 8192 };

void hashes_lay_out(struct layout *layout)
{
    struct text lines = {0};
    if (layout->study->model->kind != DROVE_KIND_COMMAND && !layout->study->bundle.length)
        return;
    text_puts(&lines, text_string(&layout->study->build_deps));
    if (layout->study->depends)
        depends_write(layout->study->depends, false, &lines);
    const struct field *chars =
        layout_add_axis(layout, FILE_HASHES "_chars", CONTENT_WIDTH, lines.length + SPARE_CHARS);
    layout_add(layout, (struct field){.path = FILE_HASHES,
                                      .about = "A line for each of the model's files: its hash, role and name",
                                      .type = CELL_CHAR,
                                      AXES(chars)});
    text_free(&lines);
}

static int read_lines(struct results *results, struct text *lines, struct error *err)
{
    const struct array *array = results_find(results, FILE_HASHES);
    return array ? array_read_text(array, 0, lines, err) : 0;
}

int hashes_read(struct results *results, struct depends *depends, struct error *err)
{
    struct text lines = {0};
    int rc = read_lines(results, &lines, err);
    depends_read(depends, text_string(&lines));
    text_free(&lines);
    return rc;
}

int hashes_write(struct results *results, const char *lines, struct error *err)
{
    const struct array *array = results_find(results, FILE_HASHES);
    if (!array)
        return 0;
    if (strlen(lines) >= array->cells)
        return error_at(err, NOWHERE, "%s has no room to record so many more files; narrow depends", results->path);
    char *cells = alloc_zeroed(array->cells, 1);
    text_fit(cells, array->cells, lines);
    int rc = array_write(array, 0, array->cells, CELL_CHAR, cells, err);
    free(cells);
    return rc;
}

int hashes_carry(struct results *from, struct results *to, struct error *err)
{
    struct text lines = {0};
    int rc = read_lines(from, &lines, err);
    if (rc == 0 && lines.length)
        rc = hashes_write(to, lines.chars, err);
    text_free(&lines);
    return rc;
}
