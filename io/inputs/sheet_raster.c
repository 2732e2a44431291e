/* A value for each cell of a grid. */
#include "automaton/lattice.h"
#include "base/number.h"
#include "io/inputs/raster.h"
#include "io/inputs/sheet_caption.h"
#include "io/text/headings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { ESRI_COLUMNS, ESRI_ROWS, ESRI_NO_DATA };

static const char *const esri_keys[] = {"ncols",     "nrows",     "nodata_value", "xllcorner", "yllcorner",
                                        "xllcenter", "yllcenter", "cellsize",     "dx",        "dy"};

struct grid_file {
    struct sheet_rows rows;
    struct sheet *sheet;
    /* An automaton's states are kept here, in an eighth of the room of the sheet's numbers. */
    uint8_t *cells;
    uint32_t states; /* or 0 for a field */
    struct {
        double value;
        int line; /* 0 if the header lacks it */
    } esri[COUNT_OF(esri_keys)];
    bool has_esri_header;
    struct caption caption;
    int skipped, first_line;
    bool has_headings, needs_index, labels_count_up, all_end_empty;
    /* A first row of 0, 1, 2 and so on may be pandas' headings. How the rest is written can tell. */
    bool starts_counting, rest_is_unlike;
};

/* Read an ESRI ASCII grid's header, and blank it out so that it has no say in what the separator is. */
static int take_esri_header(struct grid_file *grid, const char *path)
{
    char *text = grid->rows.copy.chars;
    for (int line = 1; *text; line++) {
        char row[128] = {0};
        size_t length = strcspn(text, "\n");
        memcpy(row, text, smaller(length, sizeof row - 1));
        char *rest, *key = strtok_r(row, " \t,;\"", &rest), *value = strtok_r(NULL, " \t,;\"", &rest);
        if (key && !csv_is_comment(text)) {
            int found = headings_match(NAMES_OF(esri_keys), key);
            if (found < 0 || !value || (found > ESRI_ROWS && !grid->has_esri_header))
                break;
            if (!number_parse(value, &grid->esri[found].value))
                grid->esri[found].value = NAN;
            if (found <= ESRI_ROWS && isnan(grid->esri[found].value))
                return error_at(grid->rows.err, ((struct place){path, line}), "%s must be a whole number", key);
            grid->esri[found].line = line;
            grid->has_esri_header = true;
            memset(text, ' ', length);
        }
        text += length + (text[length] != 0);
    }
    return 0;
}

static int check_esri_header(const struct grid_file *grid)
{
    const struct sheet *sheet = grid->sheet;
    const uint32_t sizes[] = {[ESRI_COLUMNS] = sheet->width, [ESRI_ROWS] = sheet->height};
    for (int key = 0; key < COUNT_OF(sizes); key++)
        if (grid->esri[key].line && grid->esri[key].value != sizes[key])
            return error_at(grid->rows.err, ((struct place){grid->rows.csv.place.source, grid->esri[key].line}),
                            "%s is %s, but the cells make %u by %u; check that the file is whole, with a row to a line",
                            esri_keys[key], number_text(grid->esri[key].value).text, sheet->width, sheet->height);
    double no_data = grid->esri[ESRI_NO_DATA].value;
    size_t found = 0;
    for (size_t at = 0; grid->esri[ESRI_NO_DATA].line && at < (size_t)sheet->width * sheet->height; at++)
        found += (grid->states ? grid->cells[at] : sheet->numbers[at]) == no_data;
    if (found)
        rows_warn(&grid->rows, grid->esri[ESRI_NO_DATA].line,
                  "the model will take the NODATA value %s, in %zu cell%s, as an ordinary number",
                  number_text(no_data).text, found, text_plural(found));
    return 0;
}

static bool is_list_of_cells(const struct csv *csv)
{
    static const char *const axes[] = {"x", "y", "row", "col", "column", "lon", "lat"};
    return csv->count >= 3 && csv->count <= 4 && headings_match(NAMES_OF(axes), csv->cells[csv->count - 3]) >= 0 &&
           headings_match(NAMES_OF(axes), csv->cells[csv->count - 2]) >= 0;
}

/* Read on to the first row of cells. */
static int find_cells(struct grid_file *grid)
{
    struct sheet_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct caption *caption = &grid->caption;
    int rc;
    while ((rc = rows_next(rows)) == 0 && csv->count) {
        /* Below an index column's heading, a row may well start with a word. */
        bool is_labelled = caption->has_index && caption->count == csv->count;
        if (grid->has_esri_header || is_labelled || !caption_take(caption, rows))
            break;
        if (is_list_of_cells(csv))
            return error_at(rows->err, csv->place,
                            "these headings are of a list of cells; write a row of the table for each row of the grid");
    }
    if (rc)
        return rc;
    if (caption->is_like_data && (csv->count == 0 || csv->count == caption->count))
        return error_at(rows->err, ((struct place){csv->place.source, caption->line}),
                        "'%.40s' in column %d is not a number; write one, or start the line with # if it is a title",
                        caption->word, 1 + caption->has_index);
    if (csv->count == 0)
        return error_at(rows->err, ((struct place){csv->place.source, 1}), "there are no cells in this file");
    rc = caption_align(caption, rows, &grid->skipped);
    grid->has_headings = grid->has_esri_header || grid->skipped || caption->is_serial;
    grid->needs_index = caption->has_index && caption->is_serial && isdigit((unsigned char)*caption->word);
    return rc;
}

static bool is_counting_row(const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (strcmp(csv->cells[at], number_text(at).text) != 0)
            return false;
    return true;
}

static int read_cell(const struct grid_file *grid, int column, size_t index)
{
    static const struct state_field any_number = {.name = "the state", .type = FIELD_DOUBLE};
    const struct sheet_rows *rows = &grid->rows;
    if (!grid->states)
        return rows_value(rows, column, rows->orders->fields, &grid->sheet->numbers[index]);
    double state;
    if (rows_value(rows, column, &any_number, &state) || !(state >= 0 && state < grid->states && state == trunc(state)))
        return error_at(rows->err, rows->csv.place,
                        "'%.40s' in column %d is not a state; write a whole number from 0 to %u",
                        rows_cell(rows, column), column + 1, grid->states - 1);
    grid->cells[index] = (uint8_t)state;
    return 0;
}

static int read_row(struct grid_file *grid)
{
    const struct sheet_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct sheet *sheet = grid->sheet;
    int width = csv->count - grid->skipped, rc = 0;
    if (sheet->width > MAX_GRID_SIZE || sheet->height == MAX_GRID_SIZE + (unsigned)grid->starts_counting)
        return error_at(rows->err, csv->place, "the grid has more than %d cells on a side", MAX_GRID_SIZE);
    if (width != (int)sheet->width)
        return error_at(rows->err, csv->place, "this row has %d cell%s, but the first has %u; fill in column %d of %s",
                        width, text_plural((unsigned)width), sheet->width,
                        (int)smaller((uint64_t)width, sheet->width) + grid->skipped + 1,
                        width < (int)sheet->width ? "this row" : "the rows above");
    grid->all_end_empty &= csv->ends_empty;
    grid->labels_count_up &= rows_holds(rows, 0, sheet->height);
    /* Only an index that counts shows that a first row such as ",0,1" is not cells with a gap. */
    if (grid->needs_index && !grid->labels_count_up && !rows_holds(rows, 0, sheet->height + 1))
        return error_at(rows->err, csv->place,
                        "column 1 does not count the rows, though line %d starts as if it were an index; "
                        "fill in the first cell there, or delete the column",
                        grid->caption.line);
    for (int x = 0; x < width && rc == 0; x++) {
        const char *cell = csv->cells[grid->skipped + x];
        if (grid->rest_is_unlike && sheet->height)
            grid->rest_is_unlike = cell[strspn(cell, "+-0123456789")] != 0;
        rc = read_cell(grid, grid->skipped + x, (size_t)sheet->height * sheet->width + (size_t)x);
    }
    sheet->height++;
    return rc;
}

/* Say what was made of a first row or column that counts from 0. */
static int settle_counting(struct grid_file *grid)
{
    const struct sheet_rows *rows = &grid->rows;
    struct sheet *sheet = grid->sheet;
    if (grid->labels_count_up && !grid->has_headings && sheet->height > 2 && sheet->width > 1)
        rows_warn(rows, grid->first_line,
                  "the first column counts 0, 1, 2 and is read as cells; delete it if it is an index");
    if (!grid->starts_counting || sheet->height == 1)
        return 0;
    if (grid->rest_is_unlike) {
        rows_warn(rows, grid->first_line,
                  "this row counts from 0 and is read as headings, as no other holds a plain integer; "
                  "start it with 0.0 if it is cells");
        if (grid->states)
            grid->cells += sheet->width;
        else
            sheet->numbers += sheet->width;
        sheet->height--;
    } else if (sheet->width > 1) {
        rows_warn(rows, grid->first_line, "this row counts from 0 and is read as cells; delete it if it is headings");
    }
    if (sheet->height > MAX_GRID_SIZE)
        return error_at(rows->err, rows->csv.place, "the grid has more than %d cells on a side", MAX_GRID_SIZE);
    return 0;
}

static int read_cells(struct grid_file *grid)
{
    struct sheet_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct sheet *sheet = grid->sheet;
    int rc = 0;
    sheet->width = (uint32_t)(csv->count - grid->skipped);
    size_t most_cells = smaller(rows->most, MAX_GRID_SIZE + 1) * smaller(sheet->width, MAX_GRID_SIZE);
    if (grid->states)
        grid->cells = arena_zeroed(rows->orders->arena, most_cells, sizeof *grid->cells);
    else
        sheet->numbers = arena_zeroed(rows->orders->arena, most_cells, sizeof *sheet->numbers);
    grid->first_line = csv->place.line;
    grid->labels_count_up = true;
    /* A header or serial headings vouch for the width. */
    grid->all_end_empty = !grid->has_esri_header && !grid->caption.is_serial;
    grid->starts_counting = !grid->has_headings && is_counting_row(csv);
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
    while (rc == 0 && csv->count && (rc = read_row(grid)) == 0)
        rc = rows_next(rows);
    if (rc == 0 && grid->all_end_empty)
        rows_warn(rows, grid->first_line,
                  "every row ends in an empty cell, which is left out; fill it in if the grid has another column");
    return rc ? rc : settle_counting(grid);
}

/* Call rows_close() afterwards, even on failure. */
static int read_table(struct grid_file *grid, const struct input *input, const struct sheet_orders *orders,
                      struct error *err)
{
    rows_init(&grid->rows, input->text, orders, err);
    int rc = take_esri_header(grid, input->path);
    csv_open(&grid->rows.csv, grid->rows.copy.chars, (struct place){input->path, 1});
    rc = rc ? rc : find_cells(grid);
    rc = rc ? rc : read_cells(grid);
    return rc ? rc : check_esri_header(grid);
}

int sheet_read_states(struct input *input, int states, struct arena *arena, struct text *warnings, struct error *err)
{
    const struct sheet_orders orders = {.arena = arena, .warnings = warnings};
    struct sheet size = {0};
    struct grid_file grid = {.sheet = &size, .states = (uint32_t)states};
    int rc = read_table(&grid, input, &orders, err);
    input->raster = (struct raster){.width = size.width, .height = size.height, .cells = grid.cells};
    rows_close(&grid.rows);
    return rc;
}

static int read_picture(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    struct arena scratch = {0};
    struct input picture = *input;
    const struct raster *raster = &picture.raster;
    int rc = raster_read(&picture, UINT8_MAX + 1, &scratch, orders->warnings, err);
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
    if (rc == 0 && likeness == LIKE_EITHER)
        rows_warn(&grid.rows, grid.first_line,
                  "this is read as one column of numbers; if each digit is a cell, put blanks between them");
    rows_close(&grid.rows);
    return rc;
}
