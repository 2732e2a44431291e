/* Tables whose headings name a model's fields: a row for each member, or for each listed tick. */
#include "base/number.h"
#include "io/inputs/node_ids.h"
#include "io/inputs/table_rows.h"
#include "plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEY_NAMES = 4 };

struct named_table {
    struct table_rows rows;
    struct input_table *table;
    struct headings headings;
    /* The fields, and then what the key may be called: the column that says which member or tick a row is for. */
    const char *names[MAX_INPUT_FIELDS + MAX_KEY_NAMES];
    int key_column, key_name; /* or -1 */
    struct missing_watch watches[MAX_INPUT_FIELDS];
};

/* The first of its names that the table has is the key. Any others are passed over. */
static void choose_key(struct named_table *reader, int fields)
{
    struct headings *headings = &reader->headings;
    for (int name = fields; name < headings->names.count; name++) {
        int column = headings_column(headings, name);
        if (column < 0)
            continue;
        headings->columns[column].meaning = -1;
        headings->columns[column].may_hold_numbers = true;
        if (reader->key_column < 0) {
            reader->key_column = column;
            reader->key_name = name - fields;
        }
    }
}

/* Read up to and including the headings. Call close_table() afterwards, even on failure. */
static int open_table(struct named_table *reader, struct input *input, struct names key_names,
                      const struct table_options *options, struct error *err)
{
    struct headings *headings = &reader->headings;
    struct csv *csv = &reader->rows.csv;
    int fields = options->field_count;
    input->table = (struct input_table){0};
    *reader = (struct named_table){.table = &input->table, .key_column = -1, .key_name = -1};
    for (int at = 0; at < fields + key_names.count; at++)
        reader->names[at] = at < fields ? options->fields[at].name : names_at(key_names, at - fields);
    *headings = (struct headings){.names = NAMES(reader->names, fields + key_names.count),
                                  .ignored = options->keys.ignore,
                                  .optional = key_names.count};
    rows_init(&reader->rows, input->text, options, err);
    rows_open(&reader->rows, (struct place){input->path, 1});
    int rc = headings_find(headings, csv, "field", err);
    if (rc || (rc = headings_read(headings, csv, err)))
        return rc;
    choose_key(reader, fields);
    rows_take_headings(&reader->rows, headings);
    for (int field = 0; field < fields; field++)
        reader->table->given |= headings_column(headings, field) >= 0 ? 1U << field : 0;
    for (int at = 0; at < headings->count && !reader->table->given; at++)
        if (!headings->columns[at].may_hold_numbers)
            return headings_refuse(headings, headings->columns[at].text, csv->place, err);
    if (!reader->table->given)
        return error_at(err, csv->place, "no heading names a field; add a column such as %s", reader->names[0]);
    return 0;
}

static void close_table(struct named_table *reader)
{
    headings_free(&reader->headings);
    rows_close(&reader->rows);
}

/* Read a row of values. The csv's count is 0 after the last. */
static int next_row(struct named_table *reader)
{
    struct table_rows *rows = &reader->rows;
    int rc = rows_next(rows);
    if (rc || rows->csv.count)
        return rc ? rc : headings_align(&reader->headings, &rows->csv, rows->err);
    if (reader->table->height == 0)
        return error_at(rows->err, rows->csv.place, "the table has headings but no rows");
    const struct table_options *options = rows->options;
    rc =
        headings_finish(&reader->headings, __builtin_popcount(reader->table->given) == options->field_count, rows->err);
    for (int field = 0; field < options->field_count && rc == 0; field++)
        rc = missing_check(missing_suspect(&reader->watches[field], false), &options->keys, rows->csv.place.source,
                           options->fields[field].name, rows->err);
    return rc;
}

static int read_member(struct named_table *reader)
{
    const struct table_rows *rows = &reader->rows;
    const struct headings *headings = &reader->headings;
    struct input_table *table = reader->table;
    if (table->height == MAX_MEMBERS)
        return error_at(rows->err, rows->csv.place, "the table has more than %d rows", MAX_MEMBERS);
    double *row = table->numbers + (size_t)table->height * table->width;
    for (int column = 0; column < headings->count; column++) {
        int field = headings->columns[column].meaning, at = headings->first + column;
        if (field < 0)
            continue;
        int rc = rows_datum(rows, at, &rows->options->fields[field], &reader->watches[field], &row[field]);
        if (rc || (isnan(row[field]) && (rc = rows_fill(rows, at, &rows->options->fields[field], &row[field]))))
            return rc;
    }
    bool has_index = headings->first || (headings_is_index(headings->columns[0].text) &&
                                         headings_match(headings->ignored, headings->columns[0].text) < 0);
    if (table->height == 0 && (reader->key_column >= 0 || has_index))
        table->ids = arena_zeroed(rows->options->arena, smaller(rows->most, MAX_MEMBERS), sizeof *table->ids);
    if (table->ids) {
        /* With no key, the first cell: R's row name, or pandas' index. */
        int at = reader->key_column < 0 ? 0 : headings->first + reader->key_column;
        if (!*rows_cell(rows, at) && !table->ids_are_labels)
            return error_at(rows->err, rows->csv.place, "column %d is empty; give the row an id", at + 1);
        table->ids[table->height] = rows_cell(rows, at);
    }
    table->height++;
    return 0;
}

/* A row of empty cells above the latest may be a member with no values, as pandas writes it, or a spreadsheet's blank
 * row. In a table with ids a member would have one. */
static int read_empty_members(struct named_table *reader)
{
    struct table_rows *rows = &reader->rows;
    const struct csv row = rows->csv;
    const struct headings *headings = &reader->headings;
    const struct file_keys *keys = &rows->options->keys;
    if (row.empty_rows == 0 || keys->trim == SAID_YES || reader->key_column >= 0 || headings->first ||
        headings_is_index(headings->columns[0].text))
        return 0;
    if (keys->trim == UNSAID && row.count == 0)
        return keys->has_nodata ? rows_doubt(rows, row.empty_line,
                                             "this last row is wholly empty; give the key trim = false if it is a "
                                             "member with no values, or trim = true if it is only a blank row")
                                : 0;
    if (keys->trim == UNSAID && !keys->has_nodata)
        return rows_doubt(rows, row.empty_line,
                          "this row's cells are all empty; give them a value with the key nodata, or pass over such "
                          "rows with trim = true");
    int rc = 0;
    rows->csv.count = 0;
    rows->csv.place.line = row.empty_line;
    for (int done = 0; done < row.empty_rows && rc == 0; done++)
        rc = read_member(reader);
    rows->csv = row;
    return rc;
}

int table_read_members(struct input *input, const struct table_options *options, struct error *err)
{
    static const char *const key_names[MAX_KEY_NAMES] = {"id", "node_id", "node", "name"};
    enum { FIRST_LABEL = 3 };
    struct named_table reader;
    struct input_table *table = &input->table;
    int rc = open_table(&reader, input, NAMES_OF(key_names), options, err);
    table->width = (uint32_t)options->field_count;
    table->ids_are_labels = reader.key_name < 0 || reader.key_name >= FIRST_LABEL;
    if (rc == 0)
        table->numbers =
            arena_zeroed(options->arena, smaller(reader.rows.most, MAX_MEMBERS), table->width * sizeof(double));
    while (rc == 0 && (rc = next_row(&reader)) == 0 && (rc = read_empty_members(&reader)) == 0 && reader.rows.csv.count)
        rc = read_member(&reader);
    if (rc == 0 && table->ids)
        rc = node_ids_keep(table, reader.headings.place, options->arena, err);
    close_table(&reader);
    return rc;
}

/* Where a row is in the file. */
struct listing {
    uint32_t tick, row;
    int line;
};

/* Values that are left out are NaN. */
static int read_tick(struct named_table *reader, struct listing *listing, double *values)
{
    const struct table_rows *rows = &reader->rows;
    const struct headings *headings = &reader->headings;
    int rc = rows_check_length(rows, headings);
    *listing = (struct listing){.row = reader->table->height++, .line = rows->csv.place.line};
    if (rc || (rc = rows_whole(rows, headings->first + reader->key_column, "tick", MAX_TICK, &listing->tick)))
        return rc;
    for (int column = 0; column < headings->count && rc == 0; column++) {
        int field = headings->columns[column].meaning;
        if (field >= 0)
            rc = rows_datum(rows, headings->first + column, &rows->options->fields[field], &reader->watches[field],
                            &values[field]);
    }
    return rc;
}

static int by_tick(const void *first, const void *second)
{
    const struct listing *a = first, *b = second;
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick) : a->line - b->line;
}

/* The model would run on its default, as if the file had given that. */
static int check_columns_have_values(const struct named_table *reader, const double *values)
{
    const struct table_options *options = reader->rows.options;
    size_t fields = (size_t)options->field_count;
    for (size_t field = 0; field < fields; field++) {
        int column = headings_column(&reader->headings, (int)field);
        size_t row = 0;
        while (row < reader->table->height && isnan(values[row * fields + field]))
            row++;
        if (column >= 0 && row == reader->table->height) {
            const char *heading = reader->headings.columns[column].text;
            return rows_doubt(&reader->rows, reader->headings.place.line,
                              "the column %.80s has no values; give it some, or take the model's default with the key "
                              "ignore = [\"%.80s\"]",
                              heading, heading);
        }
    }
    return 0;
}

/* Fill the table in order of ticks, which is also the order in which values carry on. */
static int arrange_ticks(const struct named_table *reader, struct listing *listings, const double *values)
{
    const struct table_options *options = reader->rows.options;
    struct input_table *table = reader->table;
    size_t fields = (size_t)options->field_count;
    double latest[MAX_INPUT_FIELDS];
    for (size_t field = 0; field < fields; field++)
        latest[field] = options->fields[field].preset;
    qsort(listings, table->height, sizeof *listings, by_tick);
    table->width = (uint32_t)fields + 1;
    table->numbers = arena_zeroed(options->arena, table->height, table->width * sizeof(double));
    for (size_t y = 0; y < table->height; y++) {
        if (y && listings[y].tick == listings[y - 1].tick)
            return error_at(reader->rows.err, ((struct place){reader->rows.csv.place.source, listings[y].line}),
                            "tick %u is also on line %d; give each tick one row", listings[y].tick,
                            listings[y - 1].line);
        double *row = table->numbers + y * table->width;
        row[0] = listings[y].tick;
        for (size_t field = 0; field < fields; field++) {
            double value = values[listings[y].row * fields + field];
            if (table->given >> field & 1U && !isnan(value))
                latest[field] = value;
            row[1 + field] = latest[field];
        }
    }
    return 0;
}

int table_read_table(struct input *input, const struct table_options *options, struct error *err)
{
    static const char *const key_names[] = {"tick", "step"};
    struct named_table reader;
    size_t fields = (size_t)options->field_count;
    int rc = open_table(&reader, input, NAMES_OF(key_names), options, err);
    if (rc == 0 && reader.key_column < 0)
        rc = error_at(err, reader.rows.csv.place, "add a column called tick, which says when each row takes effect");
    if (reader.key_column == 0)
        reader.rows.csv.first_column = FIRST_COLUMN_VALUES;
    struct listing *listings = alloc_zeroed(reader.rows.most, sizeof *listings);
    double *values = alloc_zeroed(reader.rows.most, fields * sizeof *values);
    for (size_t row = 0; rc == 0 && (rc = next_row(&reader)) == 0 && reader.rows.csv.count; row++)
        rc = read_tick(&reader, &listings[row], values + row * fields);
    if (rc == 0 && (rc = check_columns_have_values(&reader, values)) == 0)
        rc = arrange_ticks(&reader, listings, values);
    free(listings);
    free(values);
    close_table(&reader);
    return rc;
}
