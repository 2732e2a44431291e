#include "io/inputs/data_reader.h"

#include "base/number.h"
#include "io/inputs/labels.h"
#include "model/axes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct names data_columns(const struct drove_data_input *data, struct arena *arena)
{
    char *rest = arena_printf(arena, "%s", data->columns);
    const char **columns = arena_zeroed(arena, strlen(rest), sizeof *columns);
    int count = 0;
    while (rest && *rest)
        columns[count++] = strsep(&rest, "|");
    return NAMES(columns, count);
}

static const char *size_of(const struct drove_schema *schema, int axis, struct arena *arena)
{
    return axis < 0 ? "any number of"
                    : arena_printf(arena, "%d (%s)", schema->axes[axis].length, schema->axes[axis].name);
}

const char *data_describe(const struct drove_schema *schema, const struct drove_data_input *data, struct arena *arena)
{
    const char *rows = size_of(schema, data->axes[0], arena);
    if (data->form == DROVE_DATA_VECTOR)
        return arena_printf(arena, "a vector of %s numbers", rows);
    if (data->form == DROVE_DATA_MATRIX)
        return arena_printf(arena, "a matrix of %s rows by %s columns", rows, size_of(schema, data->axes[1], arena));
    struct names columns = data_columns(data, arena);
    const char *words =
        arena_printf(arena, "a table of %s rows, with the column%s", rows, text_plural((unsigned)columns.count));
    for (int at = 0; at < columns.count; at++)
        words = arena_printf(arena, "%s%s %s", words, at ? "," : "", names_at(columns, at));
    return words;
}

void data_reader_rewind(struct data_reader *reader)
{
    struct table_rows *rows = &reader->rows;
    rows_close(rows);
    rows_init(rows, reader->input->text, rows->options, rows->err);
    rows_open(rows, (struct place){reader->input->path, 1});
    reader->held = arena_zeroed(&reader->arena, rows->most + 1, sizeof *reader->held);
    reader->held_count = 0;
}

int data_reader_hold(struct data_reader *reader)
{
    const struct csv *csv = &reader->rows.csv;
    /* Where an axis gives their count, a row that is lost shows in that. A row of one cell above a wider one is a
     * title. */
    bool is_below_data = reader->held_count && (reader->held[reader->held_count - 1].count > 1 || csv->count == 1);
    if (csv->empty_rows && is_below_data && !reader->sides[0].axis)
        return error_at(reader->rows.err, ((struct place){csv->place.source, csv->empty_line}),
                        "this row is empty; give it values, or delete it");
    char **cells = arena_zeroed(&reader->arena, (size_t)csv->count, sizeof *cells);
    memcpy(cells, csv->cells, (size_t)csv->count * sizeof *cells);
    reader->held[reader->held_count++] =
        (struct held_row){cells, csv->count, csv->place.line, csv->starts_quoted, csv->ends_empty};
    return 0;
}

struct names data_reader_column(struct data_reader *reader, const struct held_row *rows, int count, int column)
{
    const char **cells = arena_zeroed(&reader->arena, (size_t)count, sizeof *cells);
    for (int at = 0; at < count; at++)
        cells[at] = column < rows[at].count ? rows[at].cells[column] : "";
    return NAMES(cells, count);
}

int data_reader_refuse_shape(struct data_reader *reader, const char *found, const char *advice)
{
    return error_at(reader->rows.err, reader->input->place, "%.300s has %s, but the model's %s is %.300s%s",
                    reader->input->path, found, reader->data->name,
                    data_describe(reader->schema, reader->data, &reader->arena), advice);
}

int data_reader_order(struct data_reader *reader, const struct data_side *side, struct names given, int count,
                      const char *what, const int **order)
{
    int *places = arena_zeroed(&reader->arena, (size_t)count, sizeof *places);
    for (int at = 0; at < count; at++)
        places[at] = at;
    *order = places;
    if (!side->axis || given.count == 0 || reader->rows.options->keys.in_order == SAID_YES ||
        labels_match(side->labels, given, places) || labels_count_up(given))
        return 0;
    return error_at(reader->rows.err, reader->input->place,
                    "the %s of %.200s are labelled %s, but the axis %s has %s; change one of them, or give the key "
                    "in_order = true to take the %s as they come",
                    what, reader->input->path, labels_list(given).text, side->axis, labels_list(side->labels).text,
                    what);
}

static int read_row(struct data_reader *reader, const struct held_row *row, const int *cells, struct names names,
                    struct missing_watch *watches, double *numbers)
{
    struct table_rows view = reader->rows;
    view.csv.cells = row->cells;
    view.csv.count = row->count;
    view.csv.place.line = row->line;
    for (int x = 0; x < (int)reader->input->table.width; x++) {
        int which = x % names.count;
        const struct drove_state_field field = {.name = names_at(names, which), .type = DROVE_FIELD_DOUBLE};
        int rc = rows_datum(&view, cells[x], &field, &watches[which], &numbers[x]);
        if (rc || (isnan(numbers[x]) && (rc = rows_fill(&view, cells[x], &field, &numbers[x]))))
            return rc;
    }
    return 0;
}

int data_reader_fill(struct data_reader *reader, const struct held_row *rows, const int *row_order, int height,
                     const int *cells, int width, struct names names)
{
    struct input *input = reader->input;
    size_t count = (size_t)height * (size_t)width;
    if (count > MAX_DATA_NUMBERS)
        return error_at(reader->rows.err, input->place, "%s has more than %s numbers, which is the limit", input->path,
                        number_as_count(MAX_DATA_NUMBERS).text);
    input->table = (struct input_table){
        .width = (uint32_t)width, .height = (uint32_t)height, .numbers = alloc_zeroed(count, sizeof(double))};
    struct missing_watch *watches = arena_zeroed(&reader->arena, (size_t)names.count, sizeof *watches);
    int rc = 0;
    for (int y = 0; y < height && rc == 0; y++)
        rc = read_row(reader, &rows[row_order[y]], cells, names, watches,
                      input->table.numbers + (size_t)y * (size_t)width);
    for (int at = 0; at < names.count && rc == 0; at++)
        rc = missing_check(missing_suspect(&watches[at], false), &reader->rows.options->keys, input->path,
                           names_at(names, at), reader->rows.err);
    return rc;
}

int data_read(struct input *input, const struct drove_schema *schema, const struct drove_data_input *data,
              const struct table_options *options, struct error *err)
{
    struct data_reader reader = {
        .input = input, .schema = schema, .data = data, .rows = {.options = options, .err = err}};
    for (int side = 0; side < COUNT_OF(reader.sides); side++) {
        if (data->axes[side] < 0)
            continue;
        const struct drove_named_axis *axis = &schema->axes[data->axes[side]];
        const char **labels = axis_labels(axis, &reader.arena);
        reader.sides[side] = (struct data_side){axis->name, NAMES(labels, axis->length)};
    }
    int rc = data->form == DROVE_DATA_TABLE ? data_read_columns(&reader, data_columns(data, &reader.arena))
                                            : data_read_array(&reader);
    if (rc == 0 && data->form == DROVE_DATA_VECTOR) {
        input->table.height *= input->table.width;
        input->table.width = 1;
    }
    rows_close(&reader.rows);
    arena_free(&reader.arena);
    return rc;
}
