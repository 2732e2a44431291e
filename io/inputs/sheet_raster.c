/* A value for each cell of a grid. */
#include "automaton/lattice.h"
#include "base/number.h"
#include "io/inputs/esri_header.h"
#include "io/inputs/raster.h"
#include "io/inputs/sheet_caption.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

struct grid_file {
    struct sheet_rows rows;
    struct sheet *sheet;
    /* An automaton's states are kept here, in an eighth of the room of the sheet's numbers. */
    uint8_t *cells;
    uint32_t states; /* or 0 for a field */
    struct esri_header esri;
    struct missing_watch watch;
    struct caption caption;
    int skipped, first_line;
    bool has_headings, needs_index, labels_count_up, second_column_counts;
    /* A first row of 0, 1, 2 and so on may be pandas' headings. How the rest is written can tell. */
    bool starts_counting, rest_is_unlike, has_whole_real;
    /* Empty cells at the edges may be missing ones, or a spreadsheet's margin. */
    int margin_line;
    bool marks_missing_cells; /* with NA or a code, so that empty ones are something else */
};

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

/* Read on to the first row of cells. */
static int find_cells(struct grid_file *grid)
{
    struct sheet_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct caption *caption = &grid->caption;
    const struct file_keys *keys = &rows->orders->keys;
    int rc;
    while ((rc = rows_next(rows)) == 0 && csv->count) {
        /* Below an index column's heading, a row may well start with a word. */
        bool is_labelled =
            (caption->has_index && caption->count == csv->count) ||
            (keys->index == SAID_YES && csv->count > 1 && *csv->cells[0] && csv_is_number(csv->cells[1]));
        if (grid->esri.is_there || is_labelled || !caption_take(caption, rows))
            break;
        if (keys->header == UNSAID && has_shuffled_headings(csv) &&
            (rc = rows_doubt(rows, csv->place.line,
                             "these headings number the columns out of order; sort them, or give the key header = true "
                             "to take them as they stand")))
            return rc;
        if (is_list_of_cells(csv))
            return error_at(rows->err, csv->place,
                            "these headings are of a list of cells; write a row of the table for each row of the grid");
    }
    if (rc == 0 && keys->header == SAID_YES && !caption->line && csv->count) {
        *caption = (struct caption){.line = csv->place.line, .count = csv->count, .word = ""};
        rc = rows_next(rows);
    }
    if (rc)
        return rc;
    if (keys->header != SAID_YES && caption->is_like_data && (csv->count == 0 || csv->count == caption->count))
        return error_at(
            rows->err, ((struct place){csv->place.source, caption->line}),
            "'%.40s' in column %d is not a number; write one, or give the key header = true if this row is headings",
            caption->word, 1 + caption->has_index);
    if (csv->count == 0)
        return error_at(rows->err, ((struct place){csv->place.source, 1}), "there are no cells in this file");
    rc = caption_align(caption, rows, &grid->skipped);
    grid->skipped = keys->index == UNSAID ? grid->skipped : keys->index == SAID_YES;
    if (rc == 0 && csv->width == grid->skipped)
        return error_at(rows->err, csv->place, "this row has no cell beside its index");
    grid->has_headings = grid->esri.is_there || grid->skipped || caption->is_serial;
    grid->needs_index =
        keys->index == UNSAID && caption->has_index && caption->is_serial && isdigit((unsigned char)*caption->word);
    return rc;
}

static bool is_counting_row(const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (strcmp(csv->cells[at], number_text(at).text) != 0)
            return false;
    return true;
}

static bool is_no_data(const struct grid_file *grid, int column)
{
    const struct sheet_rows *rows = &grid->rows;
    const struct file_keys *keys = &rows->orders->keys;
    if (rows_is_missing(rows, column))
        return true;
    /* The format's own code holds where the header names none. */
    bool is_named = grid->esri.keys[ESRI_NO_DATA].line;
    if (is_named ? keys->is_recorded && !keys->has_nodata
                 : !grid->esri.is_there || !keys->has_nodata || keys->missing.first || keys->not_missing.first)
        return false;
    double code = is_named ? grid->esri.keys[ESRI_NO_DATA].value : -9999;
    struct error unused;
    double value;
    return csv_mend_number(&rows->csv, rows->csv.cells[column], &unused) == 0 &&
           number_parse(rows->csv.cells[column], &value) && missing_is_same(value, code);
}

static int read_cell(struct grid_file *grid, int column, size_t index)
{
    static const struct state_field any_number = {.name = "the state", .type = FIELD_DOUBLE};
    const struct sheet_rows *rows = &grid->rows;
    const struct state_field *field = grid->states ? &any_number : rows->orders->fields;
    double value = NAN;
    bool is_filled = is_no_data(grid, column);
    grid->marks_missing_cells |= is_filled && *rows_cell(rows, column);
    int rc = (is_filled ? rows_fill : rows_value)(rows, column, field, &value);
    if (!grid->states) {
        if (rc == 0 && !is_filled)
            missing_watch(&grid->watch, &rows->orders->keys, value, rows->csv.place.line);
        grid->sheet->numbers[index] = value;
        return rc;
    }
    if (rc && is_filled)
        return rc;
    if (rc || !(value >= 0 && value < grid->states && value == trunc(value)))
        return error_at(rows->err, rows->csv.place,
                        "'%.40s' %s column %d is not a state; write a whole number from 0 to %u",
                        is_filled ? number_text(value).text : rows_cell(rows, column),
                        is_filled ? "as nodata for" : "in", column + 1, grid->states - 1);
    grid->cells[index] = (uint8_t)value;
    return 0;
}

/* Without the remarks at its end, which the first row has none of or starts with a word. Empty cells there count as far
 * as the grid goes. */
static int width_of_row(const struct grid_file *grid)
{
    const struct csv *csv = &grid->rows.csv;
    int width = (int)grid->sheet->width, end = grid->skipped + width;
    if (csv->count < end && csv->width >= end)
        return width;
    if (csv->count > end && *csv->cells[end] && !caption_is_value(csv->cells[end]) &&
        !rows_is_missing(&grid->rows, end))
        return width;
    return csv->count - grid->skipped;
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
        if (below.count > widest && below.count <= csv->width && caption_is_value(below.cells[below.count - 1]))
            widest = below.count;
    csv_close(&below);
    text_free(&copy);
    return widest;
}

/* The first row ends in empty cells. Those are in the grid that a header, or a value further down, says are. */
static int count_with_empty_cells(struct grid_file *grid)
{
    const struct csv *csv = &grid->rows.csv;
    enum answer trim = grid->rows.orders->keys.trim;
    double columns = grid->esri.keys[ESRI_COLUMNS].value;
    if (grid->caption.is_serial && trim != SAID_YES)
        return grid->caption.count + (grid->skipped && !grid->caption.has_index);
    if (columns >= csv->count && columns <= csv->width)
        return (int)columns;
    if (trim == SAID_NO)
        return csv->width;
    int count = (int)larger((uint64_t)csv->count, (uint64_t)widest_below(csv));
    grid->margin_line = count < csv->width ? csv->place.line : 0;
    return count;
}

/* A last column of remarks has a word in its first row, or its heading says so. */
static uint32_t width_of_grid(struct grid_file *grid)
{
    const struct csv *csv = &grid->rows.csv;
    int count = csv->count;
    const char *last = csv->cells[count - 1];
    if (grid->caption.has_remarks)
        count = grid->caption.count + (grid->skipped && !grid->caption.has_index);
    else if (count > grid->skipped + 1 && strlen(last) > 2 && isalpha((unsigned char)*last) &&
             !caption_is_value(last) && !rows_is_missing(&grid->rows, count - 1))
        count--;
    else if (count < csv->width)
        count = count_with_empty_cells(grid);
    return (uint32_t)(count - grid->skipped);
}

static int read_row(struct grid_file *grid)
{
    const struct sheet_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct sheet *sheet = grid->sheet;
    int width = width_of_row(grid), rc = 0;
    if (sheet->width > MAX_GRID_SIZE || sheet->height == MAX_GRID_SIZE + (unsigned)grid->starts_counting)
        return error_at(rows->err, csv->place, "the grid has more than %d cells on a side", MAX_GRID_SIZE);
    if (width != (int)sheet->width)
        return error_at(rows->err, csv->place, "this row has %d cell%s, but the first has %u; fill in column %d of %s",
                        width, text_plural((unsigned)width), sheet->width,
                        (int)smaller((uint64_t)width, sheet->width) + grid->skipped + 1,
                        width < (int)sheet->width ? "this row" : "the rows above");
    grid->labels_count_up &= rows_holds(rows, 0, sheet->height);
    grid->second_column_counts &= rows_holds(rows, 1, sheet->height) || rows_holds(rows, 1, sheet->height + 1);
    /* Only an index that counts shows that a first row such as ",0,1" is not cells with a gap. */
    if (grid->needs_index && !grid->labels_count_up && !rows_holds(rows, 0, sheet->height + 1))
        return error_at(rows->err, csv->place,
                        "column 1 does not count the rows, though line %d starts as if it were an index; "
                        "fill in the first cell there, or give the key index = true",
                        grid->caption.line);
    for (int x = 0; x < width && rc == 0; x++) {
        const char *cell = rows_cell(rows, grid->skipped + x);
        if (grid->rest_is_unlike && sheet->height) {
            const char *fraction = cell + strspn(cell, "+-0123456789");
            grid->rest_is_unlike = *fraction || !*cell;
            grid->has_whole_real |= *fraction && strcmp(fraction + 1, "0") == 0;
        }
        rc = read_cell(grid, grid->skipped + x, (size_t)sheet->height * sheet->width + (size_t)x);
    }
    sheet->height++;
    return rc;
}

/* pandas writes a row of missing cells as ",,", and so does a spreadsheet a blank row. These are above the latest. */
static int read_empty_rows(struct grid_file *grid)
{
    struct sheet_rows *rows = &grid->rows;
    const struct file_keys *keys = &rows->orders->keys;
    const struct csv row = rows->csv;
    if (row.empty_rows == 0 || keys->trim == SAID_YES || grid->skipped)
        return 0;
    if (keys->trim == UNSAID && (grid->sheet->height == 0 || row.count == 0)) {
        grid->margin_line = grid->esri.is_there ? 0 : row.empty_line;
        return 0;
    }
    if (keys->trim == UNSAID && !keys->has_nodata)
        return rows_doubt(rows, row.empty_line,
                          "this row's cells are all empty; give them a value with the key nodata, or pass over such "
                          "rows with trim = true");
    int rc = 0;
    rows->csv.count = 0;
    rows->csv.width = (int)grid->sheet->width;
    rows->csv.place.line = row.empty_line;
    for (int done = 0; done < row.empty_rows && rc == 0; done++)
        rc = read_row(grid);
    rows->csv = row;
    return rc;
}

static int check_margin(const struct grid_file *grid)
{
    const struct file_keys *keys = &grid->rows.orders->keys;
    if (!grid->margin_line || keys->trim != UNSAID || !keys->has_nodata || grid->marks_missing_cells)
        return 0;
    return rows_doubt(&grid->rows, grid->margin_line,
                      "a row or column at the edge is wholly empty; give the key trim = false if it is missing cells, "
                      "or trim = true if it is no part of the grid");
}

/* A first row or column that counts from 0 may be cells, or what pandas writes round them. */
static int settle_counting(struct grid_file *grid)
{
    const struct sheet_rows *rows = &grid->rows;
    struct sheet *sheet = grid->sheet;
    bool may_be_index = grid->labels_count_up && !grid->second_column_counts && !grid->has_headings &&
                        rows->orders->keys.index == UNSAID && sheet->height > 2 && sheet->width > 1;
    int rc = may_be_index ? rows_doubt(rows, grid->first_line,
                                       "the first column counts 0, 1, 2; give the key index = true if it only numbers "
                                       "the rows, or index = false if it is cells")
                          : 0;
    if (rc || !grid->starts_counting || sheet->height == 1)
        return rc;
    if (grid->rest_is_unlike ? !grid->has_whole_real : sheet->width > 2)
        rc = rows_doubt(rows, grid->first_line,
                        "this row counts from 0; give the key header = true if it is headings, as pandas writes them, "
                        "or header = false if it is cells");
    if (rc == 0 && grid->rest_is_unlike) {
        if (grid->states)
            grid->cells += sheet->width;
        else
            sheet->numbers += sheet->width;
        sheet->height--;
    }
    if (rc == 0 && sheet->height > MAX_GRID_SIZE)
        return error_at(rows->err, rows->csv.place, "the grid has more than %d cells on a side", MAX_GRID_SIZE);
    return rc;
}

static int read_cells(struct grid_file *grid)
{
    struct sheet_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct sheet *sheet = grid->sheet;
    int rc = 0;
    sheet->width = width_of_grid(grid);
    size_t most_cells = smaller(rows->most, MAX_GRID_SIZE + 1) * smaller(sheet->width, MAX_GRID_SIZE);
    if (grid->states)
        grid->cells = arena_zeroed(rows->orders->arena, most_cells, sizeof *grid->cells);
    else
        sheet->numbers = arena_zeroed(rows->orders->arena, most_cells, sizeof *sheet->numbers);
    grid->first_line = csv->place.line;
    grid->labels_count_up = grid->second_column_counts = true;
    if ((rc = read_empty_rows(grid)))
        return rc;
    grid->starts_counting =
        !grid->has_headings && sheet->height == 0 && rows->orders->keys.header == UNSAID && is_counting_row(csv);
    /* Headings that run past the last state, or 255, cannot be cells. */
    uint32_t values = grid->states                               ? grid->states
                      : rows->orders->fields->type == FIELD_BYTE ? UINT8_MAX + 1
                                                                 : UINT32_MAX;
    if (grid->starts_counting && sheet->width > values) {
        grid->starts_counting = false;
        grid->has_headings = true;
        if ((rc = rows_next(rows)) == 0 && csv->count == 0)
            return error_at(rows->err, csv->place, "there are headings but no cells in this file");
    }
    /* A lone 0 above a column of fractions is far more often a cell than a heading. */
    grid->rest_is_unlike = grid->starts_counting && sheet->width > 1;
    while (rc == 0 && csv->count && (rc = read_row(grid)) == 0 && (rc = rows_next(rows)) == 0)
        rc = read_empty_rows(grid);
    if (rc || (rc = check_margin(grid)))
        return rc;
    return settle_counting(grid);
}

/* Call rows_close() afterwards, even on failure. */
static int read_table(struct grid_file *grid, const struct input *input, const struct sheet_orders *orders,
                      struct error *err)
{
    rows_init(&grid->rows, input->text, orders, err);
    int rc = esri_take_header(grid->rows.copy.chars, input->path, &grid->esri, err);
    if (esri_rewrap(&grid->esri, grid->rows.copy.chars))
        grid->rows.most = (size_t)grid->esri.keys[ESRI_ROWS].value;
    csv_open(&grid->rows.csv, grid->rows.copy.chars, (struct place){input->path, 1});
    if (grid->esri.is_there && esri_has_decimal_commas(grid->rows.copy.chars))
        grid->rows.csv.separator = ' ';
    if (rc || (rc = find_cells(grid)) || (rc = read_cells(grid)))
        return rc;
    if ((rc = esri_check_size(&grid->esri, grid->sheet, input->path, err)) || grid->states)
        return rc;
    return missing_check(missing_suspect(&grid->watch, false), &orders->keys, input->path, orders->fields->name, err);
}

int sheet_read_states(struct input *input, int states, const struct sheet_orders *orders, struct error *err)
{
    struct sheet size = {0};
    struct grid_file grid = {.sheet = &size, .states = (uint32_t)states};
    int rc = read_table(&grid, input, orders, err);
    input->raster = (struct raster){.width = size.width, .height = size.height, .cells = grid.cells};
    rows_close(&grid.rows);
    return rc;
}

static int read_picture(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    struct arena scratch = {0};
    struct input picture = *input;
    const struct raster *raster = &picture.raster;
    int rc = raster_read(&picture, UINT8_MAX + 1, &(struct sheet_orders){.arena = &scratch}, err);
    if (rc == 0) {
        size_t cells = (size_t)raster->width * raster->height;
        input->raster.is_pattern = raster->is_pattern;
        input->sheet.width = raster->width;
        input->sheet.height = raster->height;
        input->sheet.numbers = arena_zeroed(orders->arena, cells, sizeof(double));
        for (size_t at = 0; at < cells; at++)
            input->sheet.numbers[at] = raster->cells[at];
    }
    arena_free(&scratch);
    return rc;
}

int sheet_read_raster(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    const struct state_field *field = orders->fields;
    bool is_whole = field->type == FIELD_INT || field->type == FIELD_BYTE;
    size_t most_digits = field->type == FIELD_BYTE ? 3 : field->type == FIELD_INT ? 10 : SIZE_MAX;
    enum likeness likeness = raster_likeness(input->text, most_digits);
    if (orders->keys.digits != UNSAID)
        likeness = orders->keys.digits == SAID_NO ? LIKE_NUMBERS : likeness == LIKE_EITHER ? LIKE_PICTURE : likeness;
    input->sheet = (struct sheet){.given = 1};
    input->raster = (struct raster){0};
    if (likeness == LIKE_PICTURE && is_whole)
        return read_picture(input, orders, err);
    if (likeness == LIKE_PICTURE)
        return error_at(err, ((struct place){input->path, 1}),
                        "this is a pattern or a digit per cell, but %s holds real numbers; write a table of them",
                        field->name);

    struct grid_file grid = {.sheet = &input->sheet};
    int rc = read_table(&grid, input, orders, err);
    if (rc == 0 && likeness == LIKE_EITHER && is_whole)
        rc = rows_doubt(&grid.rows, grid.first_line,
                        "give the key digits = true if each digit is a cell, or digits = false if this is one column "
                        "of numbers");
    rows_close(&grid.rows);
    return rc;
}
