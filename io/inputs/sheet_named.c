/* Tables whose headings name a model's fields: a row for each member, or for each listed tick. */
#include "base/number.h"
#include "io/inputs/node_ids.h"
#include "io/inputs/sheet_rows.h"
#include "plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEY_NAMES = 4 };

struct named_table {
    struct sheet_rows rows;
    struct sheet *sheet;
    struct headings headings;
    /* The fields, and then what the key may be called: the column that says which member or tick a row is for. */
    const char *names[MAX_FIELDS + MAX_KEY_NAMES];
    int key_column, key_name; /* or -1 */
    struct missing_watch watches[MAX_FIELDS];
};

/* The first of its names that the table has is the key. Any others are passed over. */
static void choose_key(struct named_table *table, int fields)
{
    struct headings *headings = &table->headings;
    for (int name = fields; name < headings->names.count; name++) {
        int column = headings_column(headings, name);
        if (column < 0)
            continue;
        headings->columns[column].meaning = -1;
        headings->columns[column].may_hold_numbers = true;
        if (table->key_column < 0) {
            table->key_column = column;
            table->key_name = name - fields;
        }
    }
}

/* Read up to and including the headings. Call close_table() afterwards, even on failure. */
static int open_table(struct named_table *table, struct input *input, struct names key_names,
                      const struct sheet_orders *orders, struct error *err)
{
    struct headings *headings = &table->headings;
    struct csv *csv = &table->rows.csv;
    int fields = orders->field_count;
    input->sheet = (struct sheet){0};
    *table = (struct named_table){.sheet = &input->sheet, .key_column = -1, .key_name = -1};
    for (int at = 0; at < fields + key_names.count; at++)
        table->names[at] = at < fields ? orders->fields[at].name : names_at(key_names, at - fields);
    *headings = (struct headings){.names = NAMES(table->names, fields + key_names.count),
                                  .ignored = orders->keys.ignore,
                                  .optional = key_names.count};
    rows_init(&table->rows, input->text, orders, err);
    csv_open(csv, table->rows.copy.chars, (struct place){input->path, 1});
    int rc = headings_find(headings, csv, "field", err);
    if (rc || (rc = headings_read(headings, csv, err)))
        return rc;
    choose_key(table, fields);
    for (int field = 0; field < fields; field++)
        table->sheet->given |= headings_column(headings, field) >= 0 ? 1U << field : 0;
    for (int at = 0; at < headings->count && !table->sheet->given; at++)
        if (!headings->columns[at].may_hold_numbers)
            return headings_refuse(headings, headings->columns[at].text, csv->place, err);
    if (!table->sheet->given)
        return error_at(err, csv->place, "no heading names a field; add a column such as %s", table->names[0]);
    return 0;
}

static void close_table(struct named_table *table)
{
    headings_free(&table->headings);
    rows_close(&table->rows);
}

/* Read a row of values. The csv's count is 0 after the last. */
static int next_row(struct named_table *table)
{
    struct sheet_rows *rows = &table->rows;
    int rc = rows_next(rows);
    if (rc || rows->csv.count)
        return rc ? rc : headings_align(&table->headings, &rows->csv, rows->err);
    if (table->sheet->height == 0)
        return error_at(rows->err, rows->csv.place, "the table has headings but no rows");
    const struct sheet_orders *orders = rows->orders;
    rc = headings_finish(&table->headings, __builtin_popcount(table->sheet->given) == orders->field_count, rows->err);
    for (int field = 0; field < orders->field_count && rc == 0; field++)
        rc = missing_check(missing_suspect(&table->watches[field], false), &orders->keys, rows->csv.place.source,
                           orders->fields[field].name, rows->err);
    return rc;
}

static int read_member(struct named_table *table)
{
    const struct sheet_rows *rows = &table->rows;
    const struct headings *headings = &table->headings;
    struct sheet *sheet = table->sheet;
    if (sheet->height == MAX_MEMBERS)
        return error_at(rows->err, rows->csv.place, "the table has more than %d rows", MAX_MEMBERS);
    double *row = sheet->numbers + (size_t)sheet->height * sheet->width;
    for (int column = 0; column < headings->count; column++) {
        int field = headings->columns[column].meaning, at = headings->first + column;
        if (field < 0)
            continue;
        int rc = rows_datum(rows, at, &rows->orders->fields[field], &table->watches[field], &row[field]);
        if (rc || (isnan(row[field]) && (rc = rows_fill(rows, at, &rows->orders->fields[field], &row[field]))))
            return rc;
    }
    bool has_index = headings->first || (headings_is_index(headings->columns[0].text) &&
                                         headings_match(headings->ignored, headings->columns[0].text) < 0);
    if (sheet->height == 0 && (table->key_column >= 0 || has_index))
        sheet->ids = arena_zeroed(rows->orders->arena, smaller(rows->most, MAX_MEMBERS), sizeof *sheet->ids);
    if (sheet->ids) {
        /* With no key, the first cell: R's row name, or pandas' index. */
        int at = table->key_column < 0 ? 0 : headings->first + table->key_column;
        if (!*rows_cell(rows, at) && !sheet->ids_are_labels)
            return error_at(rows->err, rows->csv.place, "column %d is empty; give the row an id", at + 1);
        sheet->ids[sheet->height] = rows_cell(rows, at);
    }
    sheet->height++;
    return 0;
}

/* Where the spec has a value for missing ones, a row of empty cells above the latest is a member with none, as pandas
 * writes it. In a table with ids it would have one, and so is only a blank row. */
static int read_empty_members(struct named_table *table)
{
    struct sheet_rows *rows = &table->rows;
    const struct csv row = rows->csv;
    const struct headings *headings = &table->headings;
    if (row.empty_rows == 0 || !rows->orders->keys.has_nodata || table->key_column >= 0 || headings->first ||
        headings_is_index(headings->columns[0].text))
        return 0;
    int rc = 0;
    rows->csv.count = 0;
    for (int done = 0; done < row.empty_rows && rc == 0; done++)
        rc = read_member(table);
    rows->csv = row;
    return rc;
}

int sheet_read_members(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    static const char *const key_names[MAX_KEY_NAMES] = {"id", "node_id", "node", "name"};
    enum { FIRST_LABEL = 3 };
    struct named_table table;
    struct sheet *sheet = &input->sheet;
    int rc = open_table(&table, input, NAMES_OF(key_names), orders, err);
    sheet->width = (uint32_t)orders->field_count;
    sheet->ids_are_labels = table.key_name < 0 || table.key_name >= FIRST_LABEL;
    if (rc == 0)
        sheet->numbers =
            arena_zeroed(orders->arena, smaller(table.rows.most, MAX_MEMBERS), sheet->width * sizeof(double));
    while (rc == 0 && (rc = next_row(&table)) == 0 && table.rows.csv.count && (rc = read_empty_members(&table)) == 0)
        rc = read_member(&table);
    if (rc == 0 && sheet->ids)
        rc = node_ids_keep(sheet, table.headings.place, orders->arena, err);
    close_table(&table);
    return rc;
}

/* Where a row is in the file. */
struct listing {
    uint32_t tick, row;
    int line;
};

/* Values that are left out are NaN. */
static int read_tick(struct named_table *table, struct listing *listing, double *values)
{
    const struct sheet_rows *rows = &table->rows;
    const struct headings *headings = &table->headings;
    int rc = rows_check_length(rows, headings);
    *listing = (struct listing){.row = table->sheet->height++, .line = rows->csv.place.line};
    if (rc || (rc = rows_whole(rows, headings->first + table->key_column, "tick", MAX_TICK, &listing->tick)))
        return rc;
    for (int column = 0; column < headings->count && rc == 0; column++) {
        int field = headings->columns[column].meaning;
        if (field >= 0)
            rc = rows_datum(rows, headings->first + column, &rows->orders->fields[field], &table->watches[field],
                            &values[field]);
    }
    return rc;
}

static int by_tick(const void *first, const void *second)
{
    const struct listing *a = first, *b = second;
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick) : a->line - b->line;
}

/* Fill the sheet in order of ticks, which is also the order in which values carry on. */
static int arrange_ticks(const struct named_table *table, struct listing *listings, const double *values)
{
    const struct sheet_orders *orders = table->rows.orders;
    struct sheet *sheet = table->sheet;
    size_t fields = (size_t)orders->field_count;
    double latest[MAX_FIELDS];
    for (size_t field = 0; field < fields; field++)
        latest[field] = orders->fields[field].preset;
    qsort(listings, sheet->height, sizeof *listings, by_tick);
    sheet->width = (uint32_t)fields + 1;
    sheet->numbers = arena_zeroed(orders->arena, sheet->height, sheet->width * sizeof(double));
    for (size_t y = 0; y < sheet->height; y++) {
        if (y && listings[y].tick == listings[y - 1].tick)
            return error_at(table->rows.err, ((struct place){table->rows.csv.place.source, listings[y].line}),
                            "tick %u is also on line %d; give each tick one row", listings[y].tick,
                            listings[y - 1].line);
        double *row = sheet->numbers + y * sheet->width;
        row[0] = listings[y].tick;
        for (size_t field = 0; field < fields; field++) {
            double value = values[listings[y].row * fields + field];
            if (sheet->given >> field & 1U && !isnan(value))
                latest[field] = value;
            row[1 + field] = latest[field];
        }
    }
    return 0;
}

int sheet_read_table(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    static const char *const key_names[] = {"tick", "step"};
    struct named_table table;
    size_t fields = (size_t)orders->field_count;
    int rc = open_table(&table, input, NAMES_OF(key_names), orders, err);
    if (rc == 0 && table.key_column < 0)
        rc = error_at(err, table.rows.csv.place, "add a column called tick, which says when each row takes effect");
    struct listing *listings = alloc_zeroed(table.rows.most, sizeof *listings);
    double *values = alloc_zeroed(table.rows.most, fields * sizeof *values);
    for (size_t row = 0; rc == 0 && (rc = next_row(&table)) == 0 && table.rows.csv.count; row++)
        rc = read_tick(&table, &listings[row], values + row * fields);
    rc = rc ? rc : arrange_ticks(&table, listings, values);
    free(listings);
    free(values);
    close_table(&table);
    return rc;
}
