/* A value for each cell of a grid. */
#include "automaton/lattice.h"
#include "base/number.h"
#include "io/inputs/grid_file.h"
#include "io/inputs/raster.h"

#include <math.h>
#include <string.h>

static bool is_counting_row(const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (strcmp(csv->cells[at], number_text(at).text) != 0)
            return false;
    return true;
}

static bool is_no_data(const struct grid_file *grid, int column)
{
    const struct table_rows *rows = &grid->rows;
    const struct file_keys *keys = &rows->options->keys;
    if (rows_is_missing(rows, column) ||
        (*grid->esri.no_data && strcasecmp(rows->csv.cells[column], grid->esri.no_data) == 0))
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
    static const struct drove_state_field any_number = {.name = "the state", .type = DROVE_FIELD_DOUBLE};
    const struct table_rows *rows = &grid->rows;
    const struct drove_state_field *field = grid->states ? &any_number : rows->options->fields;
    double value = NAN;
    bool is_filled = is_no_data(grid, column);
    grid->marks_missing_cells |= is_filled && *rows_cell(rows, column);
    int rc = (is_filled ? rows_fill : rows_value)(rows, column, field, &value);
    if (!grid->states) {
        if (rc == 0 && !is_filled)
            missing_watch(&grid->watch, &rows->options->keys, value, rows->csv.place.line);
        grid->table->numbers[index] = value;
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
    int width = (int)grid->table->width, end = grid->skipped + width;
    if (csv->count < end && csv->width >= end)
        return width;
    if (csv->count > end && *csv->cells[end] && !header_is_value(csv->cells[end]) && !rows_is_missing(&grid->rows, end))
        return width;
    return csv->count - grid->skipped;
}

static int read_row(struct grid_file *grid)
{
    const struct table_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct input_table *table = grid->table;
    int width = width_of_row(grid), rc = 0;
    if (table->width > DROVE_MAX_GRID_SIZE || table->height == DROVE_MAX_GRID_SIZE + (unsigned)grid->starts_counting)
        return error_at(rows->err, csv->place, "the grid has more than %d cells on a side", DROVE_MAX_GRID_SIZE);
    if (width != (int)table->width)
        return error_at(rows->err, csv->place, "this row has %d cell%s, but the first has %u; fill in column %d of %s",
                        width, text_plural((unsigned)width), table->width,
                        (int)smaller((uint64_t)width, table->width) + grid->skipped + 1,
                        width < (int)table->width ? "this row" : "the rows above");
    grid->ends_empty &= csv->ends_empty;
    grid->labels_count_up &= rows_holds(rows, 0, table->height);
    grid->second_column_counts &= rows_holds(rows, 1, table->height) || rows_holds(rows, 1, table->height + 1);
    /* Only an index that counts shows that a first row such as ",0,1" is not cells with a gap. */
    if (grid->needs_index && !grid->labels_count_up && !rows_holds(rows, 0, table->height + 1))
        return error_at(rows->err, csv->place,
                        "column 1 does not count the rows, though line %d starts as if it were an index; "
                        "fill in the first cell there, or give the key index = true",
                        grid->above.line);
    for (int x = 0; x < width && rc == 0; x++) {
        const char *cell = rows_cell(rows, grid->skipped + x);
        if (grid->rest_is_unlike && table->height) {
            const char *fraction = cell + strspn(cell, "+-0123456789");
            grid->rest_is_unlike = *fraction || !*cell;
            grid->has_whole_real |= *fraction && strcmp(fraction + 1, "0") == 0;
        }
        rc = read_cell(grid, grid->skipped + x, (size_t)table->height * table->width + (size_t)x);
    }
    table->height++;
    return rc;
}

/* pandas writes a row of missing cells as ",,", and so does a spreadsheet a blank row. These are above the latest. */
static int read_empty_rows(struct grid_file *grid)
{
    struct table_rows *rows = &grid->rows;
    const struct file_keys *keys = &rows->options->keys;
    const struct csv row = rows->csv;
    if (row.empty_rows == 0 || keys->trim == SAID_YES || grid->skipped)
        return 0;
    if (keys->trim == UNSAID && (grid->table->height == 0 || row.count == 0)) {
        grid->margin_line = grid->esri.is_there ? 0 : row.empty_line;
        grid->margin_rows += (uint32_t)row.empty_rows;
        return 0;
    }
    if (keys->trim == UNSAID && !keys->has_nodata)
        return rows_doubt(rows, row.empty_line,
                          "this row's cells are all empty; give them a value with the key nodata, or pass over such "
                          "rows with trim = true");
    int rc = 0;
    rows->csv.count = 0;
    rows->csv.width = (int)grid->table->width;
    rows->csv.place.line = row.empty_line;
    for (int done = 0; done < row.empty_rows && rc == 0; done++)
        rc = read_row(grid);
    rows->csv = row;
    return rc;
}

/* Many programs end every row with a separator, and spreadsheets add blank rows. Without other evidence, only a square
 * grid shows that they are no more than that, or that they are more. */
static bool may_have_lost_cells(const struct grid_file *grid)
{
    const struct input_table *table = grid->table;
    int heading_count = grid->above.count - grid->above.has_index;
    if (grid->margin_rows && !grid->has_blank_rows && table->height + grid->margin_rows == table->width)
        return true;
    if (!grid->ends_empty || heading_count == (int)table->width)
        return false;
    return table->width != table->height || heading_count == (int)table->width + 1;
}

static int check_margin(const struct grid_file *grid)
{
    const struct file_keys *keys = &grid->rows.options->keys;
    if (!grid->margin_line || keys->trim != UNSAID || grid->marks_missing_cells)
        return 0;
    if (!keys->has_nodata && !may_have_lost_cells(grid)) {
        if (grid->ends_empty && grid->above.count - grid->above.has_index != (int)grid->table->width)
            rows_warn(&grid->rows, grid->first_line,
                      "every row ends in an empty cell, which is left out since the grid is then square; the key "
                      "trim = true says that this is meant");
        return 0;
    }
    return rows_doubt(&grid->rows, grid->margin_line,
                      "a row or column at the edge is wholly empty; give the key trim = true if it is no part of the "
                      "grid, or trim = false and nodata if it is missing cells");
}

static bool is_evenly_spaced(const double *numbers, uint32_t count, size_t stride)
{
    double gap = numbers[stride] - numbers[0];
    for (size_t at = 2; at < count; at++)
        if (fabs(numbers[at * stride] - numbers[(at - 1) * stride] - gap) > 0.01 * fabs(gap))
            return false;
    return gap != 0;
}

/* pandas and xarray put coordinates above and beside the cells, with nothing in the corner. */
static int check_coordinates(const struct grid_file *grid)
{
    const struct input_table *table = grid->table;
    if (!grid->has_empty_corner || grid->states || table->width < 3 || table->height < 3 ||
        !is_evenly_spaced(table->numbers + 1, table->width - 1, 1) ||
        !is_evenly_spaced(table->numbers + table->width, table->height - 1, table->width))
        return 0;
    return rows_doubt(&grid->rows, grid->first_line,
                      "this row and the first column look like coordinates; give the keys header = true and index = "
                      "true if they are, or header = false if they are cells");
}

/* Above two columns, a line that gives the grid's size is as wide as a row. */
static int check_size_line(const struct grid_file *grid)
{
    const struct input_table *table = grid->table;
    if (table->width != 2 || table->height < 4 || grid->has_headings || grid->rows.options->keys.header != UNSAID)
        return 0;
    double first = grid->states ? grid->cells[0] : table->numbers[0];
    double second = grid->states ? grid->cells[1] : table->numbers[1];
    if (fmin(first, second) != 2 || fmax(first, second) != table->height - 1)
        return 0;
    return rows_doubt(&grid->rows, grid->first_line,
                      "this row may give the size of the grid; delete it if it does, or give the key header = false if "
                      "it is cells");
}

/* A first row or column that counts from 0 may be cells, or what pandas writes round them. */
static int settle_counting(struct grid_file *grid)
{
    const struct table_rows *rows = &grid->rows;
    struct input_table *table = grid->table;
    bool may_be_index = grid->labels_count_up && !grid->second_column_counts && !grid->has_headings &&
                        rows->options->keys.index == UNSAID && table->height > 2 && table->width > 1;
    int rc = may_be_index ? rows_doubt(rows, grid->first_line,
                                       "the first column counts 0, 1, 2; give the key index = true if it only numbers "
                                       "the rows, or index = false if it is cells")
                          : 0;
    if (rc || !grid->starts_counting || table->height == 1)
        return rc;
    if (grid->rest_is_unlike ? !grid->has_whole_real : table->width > 2)
        rc = rows_doubt(rows, grid->first_line,
                        "this row counts from 0; give the key header = true if it is headings, as pandas writes them, "
                        "or header = false if it is cells");
    if (rc == 0 && grid->rest_is_unlike) {
        if (grid->states)
            grid->cells += table->width;
        else
            table->numbers += table->width;
        table->height--;
    }
    if (rc == 0 && table->height > DROVE_MAX_GRID_SIZE)
        return error_at(rows->err, rows->csv.place, "the grid has more than %d cells on a side", DROVE_MAX_GRID_SIZE);
    return rc;
}

static int read_cells(struct grid_file *grid)
{
    struct table_rows *rows = &grid->rows;
    const struct csv *csv = &rows->csv;
    struct input_table *table = grid->table;
    int rc = 0;
    table->width = grid_file_width(grid);
    size_t most_cells = smaller(rows->most, DROVE_MAX_GRID_SIZE + 1) * smaller(table->width, DROVE_MAX_GRID_SIZE);
    if (grid->states)
        grid->cells = arena_zeroed(rows->options->arena, most_cells, sizeof *grid->cells);
    else
        table->numbers = arena_zeroed(rows->options->arena, most_cells, sizeof *table->numbers);
    grid->first_line = csv->place.line;
    grid->has_empty_corner = !*csv->cells[0] && !grid->has_headings && rows->options->keys.header == UNSAID;
    grid->labels_count_up = grid->second_column_counts = true;
    grid->ends_empty = grid->margin_line != 0;
    if ((rc = read_empty_rows(grid)))
        return rc;
    grid->starts_counting =
        !grid->has_headings && table->height == 0 && rows->options->keys.header == UNSAID && is_counting_row(csv);
    /* Headings that run past the last state, or 255, cannot be cells. */
    uint32_t values = grid->states                                      ? grid->states
                      : rows->options->fields->type == DROVE_FIELD_BYTE ? UINT8_MAX + 1
                                                                        : UINT32_MAX;
    if (grid->starts_counting && table->width > values) {
        grid->starts_counting = false;
        grid->has_headings = true;
        if ((rc = rows_next(rows)) == 0 && csv->count == 0)
            return error_at(rows->err, csv->place, "there are headings but no cells in this file");
    }
    /* A lone 0 above a column of fractions is far more often a cell than a heading. */
    grid->rest_is_unlike = grid->starts_counting && table->width > 1;
    while (rc == 0 && csv->count && (rc = read_row(grid)) == 0 && (rc = rows_next(rows)) == 0)
        rc = read_empty_rows(grid);
    if (rc || (rc = check_margin(grid)) || (rc = check_coordinates(grid)) || (rc = check_size_line(grid)))
        return rc;
    return settle_counting(grid);
}

/* Call rows_close() afterwards, even on failure. */
static int read_table(struct grid_file *grid, const struct input *input, const struct table_options *options,
                      struct error *err)
{
    rows_init(&grid->rows, input->text, options, err);
    int rc = esri_take_header(grid->rows.copy.chars, input->path, &grid->esri, err);
    if (esri_rewrap(&grid->esri, grid->rows.copy.chars))
        grid->rows.most = (size_t)grid->esri.keys[ESRI_ROWS].value;
    rows_open(&grid->rows, (struct place){input->path, 1});
    if (grid->esri.is_there && esri_has_decimal_commas(grid->rows.copy.chars))
        grid->rows.csv.separator = ' ';
    if (rc || (rc = grid_file_find_cells(grid)) || (rc = read_cells(grid)))
        return rc;
    if ((rc = esri_check_size(&grid->esri, grid->table, input->path, err)) || grid->states)
        return rc;
    return missing_check(missing_suspect(&grid->watch, false), &options->keys, input->path, options->fields->name, err);
}

int table_read_states(struct input *input, int states, const struct table_options *options, struct error *err)
{
    struct input_table size = {0};
    struct grid_file grid = {.table = &size, .states = (uint32_t)states};
    int rc = read_table(&grid, input, options, err);
    input->raster = (struct raster){.width = size.width, .height = size.height, .cells = grid.cells};
    rows_close(&grid.rows);
    return rc;
}

static int read_picture(struct input *input, const struct table_options *options, struct error *err)
{
    struct arena scratch = {0};
    struct input picture = *input;
    const struct raster *raster = &picture.raster;
    int rc = raster_read(&picture, UINT8_MAX + 1, &(struct table_options){.arena = &scratch}, err);
    if (rc == 0) {
        size_t cells = (size_t)raster->width * raster->height;
        input->raster.is_pattern = raster->is_pattern;
        input->table.width = raster->width;
        input->table.height = raster->height;
        input->table.numbers = arena_zeroed(options->arena, cells, sizeof(double));
        for (size_t at = 0; at < cells; at++)
            input->table.numbers[at] = raster->cells[at];
    }
    arena_free(&scratch);
    return rc;
}

int table_read_raster(struct input *input, const struct table_options *options, struct error *err)
{
    const struct drove_state_field *field = options->fields;
    bool is_whole = field->type == DROVE_FIELD_INT || field->type == DROVE_FIELD_BYTE;
    size_t most_digits = field->type == DROVE_FIELD_BYTE ? 3 : field->type == DROVE_FIELD_INT ? 10 : SIZE_MAX;
    enum likeness likeness = raster_likeness(input->text, most_digits);
    if (options->keys.digits != UNSAID)
        likeness = options->keys.digits == SAID_NO ? LIKE_NUMBERS : likeness == LIKE_EITHER ? LIKE_PICTURE : likeness;
    input->table = (struct input_table){.given = 1};
    input->raster = (struct raster){0};
    if (likeness == LIKE_PICTURE && is_whole)
        return read_picture(input, options, err);
    if (likeness == LIKE_PICTURE)
        return error_at(err, ((struct place){input->path, 1}),
                        "this is a pattern or a digit per cell, but %s holds real numbers; write a table of them",
                        field->name);

    struct grid_file grid = {.table = &input->table};
    int rc = read_table(&grid, input, options, err);
    if (rc == 0 && likeness == LIKE_EITHER && is_whole)
        rc = rows_doubt(&grid.rows, grid.first_line,
                        "give the key digits = true if each digit is a cell, or digits = false if this is one column "
                        "of numbers");
    rows_close(&grid.rows);
    return rc;
}
