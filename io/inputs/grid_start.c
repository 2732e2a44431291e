/* What comes before a raster's cells, and how wide they are. */
#include "base/number.h"
#include "io/inputs/grid_file.h"

#include <ctype.h>
#include <string.h>

static bool is_list_of_cells(const struct csv *csv)
{
    static const char *const axes[] = {"x", "y", "row", "col", "column", "lon", "lat"};
    return csv->count >= 3 && csv->count <= 4 && headings_match(NAMES_OF(axes), csv->cells[csv->count - 3]) >= 0 &&
           headings_match(NAMES_OF(axes), csv->cells[csv->count - 2]) >= 0;
}

/* Such as V1, V10, V2, which a sort by name leaves. */
static bool has_shuffled_headings(const struct csv *csv)
{
    const char *first = csv->cells[!*csv->cells[0]];
    size_t prefix = strcspn(first, "0123456789");
    uint64_t number, before = 0;
    bool descends = false;
    for (int at = !*csv->cells[0]; at < csv->count; at++, before = number) {
        if (!prefix || strncmp(csv->cells[at], first, prefix) != 0 ||
            !number_parse_count(csv->cells[at] + prefix, &number))
            return false;
        descends |= number < before;
    }
    return descends;
}

int grid_file_find_cells(struct grid_file *grid)
{
    struct table_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct header *above = &grid->above;
    const struct file_keys *keys = &rows->options->keys;
    int rc;
    while ((rc = rows_next(rows)) == 0 && csv->count) {
        /* Below an index column's heading, a row may well start with a word. */
        bool is_labelled =
            (above->has_index && above->count == csv->count) ||
            (keys->index == SAID_YES && csv->count > 1 && *csv->cells[0] && csv_is_number(csv->cells[1]));
        if (grid->esri.is_there || is_labelled || !header_take(above, rows))
            break;
        grid->has_blank_rows |= csv->empty_rows > 0;
        if (keys->header == UNSAID && has_shuffled_headings(csv) &&
            (rc = rows_doubt(rows, csv->place.line,
                             "these headings number the columns out of order; sort them, or give the key header = true "
                             "to take them as they stand")))
            return rc;
        if (is_list_of_cells(csv))
            return error_at(rows->err, csv->place,
                            "these headings are of a list of cells; write a row of the table for each row of the grid");
    }
    if (rc == 0 && keys->header == SAID_YES && !above->line && csv->count) {
        *above = (struct header){.line = csv->place.line, .count = csv->count, .word = ""};
        rc = rows_next(rows);
    }
    if (rc)
        return rc;
    if (keys->header != SAID_YES && above->is_like_data && (csv->count == 0 || csv->count == above->count))
        return error_at(
            rows->err, ((struct place){csv->place.source, above->line}),
            "'%.40s' in column %d is not a number; write one, or give the key header = true if this row is headings",
            above->word, 1 + above->has_index);
    if (csv->count == 0)
        return error_at(rows->err, ((struct place){csv->place.source, 1}), "there are no cells in this file");
    grid->has_blank_rows |= csv->empty_rows && above->count == 1 && csv->count > 1;
    rc = header_align(above, rows, &grid->skipped);
    grid->skipped = keys->index == UNSAID ? grid->skipped : keys->index == SAID_YES;
    if (rc == 0 && csv->width == grid->skipped)
        return error_at(rows->err, csv->place, "this row has no cell beside its index");
    grid->has_headings = grid->esri.is_there || grid->skipped || above->is_serial;
    grid->needs_index =
        keys->index == UNSAID && above->has_index && above->is_serial && isdigit((unsigned char)*above->word);
    return rc;
}

/* The most cells that a row below the latest has, up to its last value. */
static int widest_below(const struct csv *csv)
{
    struct text copy = {0};
    struct csv below;
    struct error unused;
    int widest = 0;
    text_puts(&copy, csv->rest);
    csv_open(&below, copy.chars, csv->place);
    below.separator = csv->separator;
    while (widest < csv->width && csv_next(&below, &unused) == 0 && below.count)
        if (below.count > widest && below.count <= csv->width && header_is_value(below.cells[below.count - 1]))
            widest = below.count;
    csv_close(&below);
    text_free(&copy);
    return widest;
}

/* The first row ends in empty cells. Those are in the grid that a header, or a value further down, says are. */
static int count_with_empty_cells(struct grid_file *grid)
{
    const struct csv *csv = &grid->rows.csv;
    enum answer trim = grid->rows.options->keys.trim;
    double columns = grid->esri.keys[ESRI_COLUMNS].value;
    if (grid->above.is_serial && trim != SAID_YES)
        return grid->above.count + (grid->skipped && !grid->above.has_index);
    if (columns >= csv->count && columns <= csv->width)
        return (int)columns;
    if (trim == SAID_NO)
        return csv->width;
    int count = (int)larger((uint64_t)csv->count, (uint64_t)widest_below(csv));
    grid->margin_line = count < csv->width ? csv->place.line : 0;
    return count;
}

/* A last column of remarks has a word in its first row, or its heading says so. */
uint32_t grid_file_width(struct grid_file *grid)
{
    const struct csv *csv = &grid->rows.csv;
    int count = csv->count;
    const char *last = csv->cells[count - 1];
    if (grid->above.has_remarks)
        count = grid->above.count + (grid->skipped && !grid->above.has_index);
    else if (count > grid->skipped + 1 && strlen(last) > 2 && isalpha((unsigned char)*last) && !header_is_value(last) &&
             !rows_is_missing(&grid->rows, count - 1))
        count--;
    else if (count < csv->width)
        count = count_with_empty_cells(grid);
    return (uint32_t)(count - grid->skipped);
}
