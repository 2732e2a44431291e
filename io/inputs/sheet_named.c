/* Tables whose headings name a model's fields: a row for each member, or for each listed tick. */
#include "base/number.h"
#include "io/inputs/sheet_rows.h"
#include "io/text/headings.h"
#include "plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct named_table {
    struct sheet_rows rows;
    struct sheet *sheet;
    struct headings headings;
    /* The fields, and then the key: the column that says which member or tick a row is for. */
    const char *names[MAX_FIELDS + 1];
    int meanings[MAX_FIELDS + 1];
    int key;
    bool has_key;
    int first; /* the cell of each row that is under the first name */
};

/* Read up to and including the headings. Call rows_close() afterwards, even on failure. */
static int open_table(struct named_table *table, struct input *input, const char *key,
                      const struct sheet_orders *orders, struct error *err)
{
    struct headings *headings = &table->headings;
    struct csv *csv = &table->rows.csv;
    input->sheet = (struct sheet){0};
    *table = (struct named_table){.sheet = &input->sheet, .key = orders->field_count};
    for (int field = 0; field < orders->field_count; field++)
        table->names[field] = orders->fields[field].name;
    table->names[table->key] = key;
    *headings = (struct headings){.names = NAMES(table->names, table->key + 1), .meanings = table->meanings};
    rows_init(&table->rows, input->text, orders, err);
    csv_open(csv, table->rows.copy.chars, (struct place){input->path, 1});
    int rc = headings_find(headings, csv, "field", err);
    if (rc || (rc = headings_read(headings, csv, err)))
        return rc;
    for (int at = 0; at < headings->count; at++) {
        if (table->meanings[at] == table->key)
            table->has_key = true;
        else
            table->sheet->given |= 1U << table->meanings[at];
    }
    if (!table->sheet->given)
        return error_at(err, csv->place, "no heading names a field; add a column such as %s", table->names[0]);
    return 0;
}

/* Read a row of values. The csv's count is 0 after the last. */
static int next_row(struct named_table *table)
{
    struct sheet_rows *rows = &table->rows;
    const struct csv *csv = &rows->csv;
    uint32_t rows_before = table->sheet->height;
    int first_before = table->first, rc = rows_next(rows);
    if (rc == 0 && csv->count == 0 && rows_before == 0)
        return error_at(rows->err, csv->place, "the table has headings but no rows");
    if (rc || csv->count == 0 || (rc = headings_align(&table->headings, csv, rows_before, &table->first, rows->err)))
        return rc;
    if (rows_before && table->first != first_before)
        return error_at(rows->err, csv->place,
                        "this row and those above differ in length; give each a value for every heading, and no more");
    return 0;
}

static int read_member(const struct named_table *table)
{
    const struct sheet_rows *rows = &table->rows;
    struct sheet *sheet = table->sheet;
    if (sheet->height == MAX_MEMBERS)
        return error_at(rows->err, rows->csv.place, "the table has more than %d rows", MAX_MEMBERS);
    double *row = sheet->numbers + (size_t)sheet->height * sheet->width;
    int rc = 0;
    for (int column = 0; column < table->headings.count && rc == 0; column++) {
        int field = table->meanings[column], at = table->first + column;
        if (field != table->key)
            rc = rows_value(rows, at, &rows->orders->fields[field], &row[field]);
        else if (!rows_holds(rows, at, sheet->height))
            rc = error_at(rows->err, rows->csv.place,
                          "the id in column %d is '%.40s', but rows are numbered in order from 0, which makes this %u; "
                          "sort and renumber them, or delete the column",
                          at + 1, rows_cell(rows, at), sheet->height);
    }
    sheet->height++;
    return rc;
}

int sheet_read_members(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    struct named_table table;
    struct sheet *sheet = &input->sheet;
    int rc = open_table(&table, input, "id", orders, err);
    sheet->width = (uint32_t)orders->field_count;
    if (rc == 0)
        sheet->numbers =
            arena_zeroed(orders->arena, smaller(table.rows.most, MAX_MEMBERS), sheet->width * sizeof(double));
    while (rc == 0 && (rc = next_row(&table)) == 0 && table.rows.csv.count)
        rc = read_member(&table);
    rows_close(&table.rows);
    return rc;
}

/* Where a row is in the file. */
struct listing {
    uint32_t tick, row;
    int line;
};

/* Values that are left out are NaN. */
static int read_tick(const struct named_table *table, struct listing *listing, double *values)
{
    const struct sheet_rows *rows = &table->rows;
    const struct csv *csv = &rows->csv;
    if (csv->separator == ' ' && csv->count - table->first < table->headings.count)
        return error_at(rows->err, csv->place,
                        "this row is short, and blanks cannot show which value is left out; write NA for it");
    *listing = (struct listing){.row = table->sheet->height++, .line = csv->place.line};
    int rc = 0;
    for (int column = 0; column < table->headings.count && rc == 0; column++) {
        int field = table->meanings[column], at = table->first + column;
        if (field == table->key)
            rc = rows_whole(rows, at, "tick", MAX_TICK, &listing->tick);
        else if (rows_is_gap(rows_cell(rows, at)))
            values[field] = NAN;
        else
            rc = rows_value(rows, at, &rows->orders->fields[field], &values[field]);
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
    struct named_table table;
    size_t fields = (size_t)orders->field_count;
    int rc = open_table(&table, input, "tick", orders, err);
    if (rc == 0 && !table.has_key)
        rc = error_at(err, table.rows.csv.place, "add a column called tick, which says when each row takes effect");
    struct listing *listings = alloc_zeroed(table.rows.most, sizeof *listings);
    double *values = alloc_zeroed(table.rows.most, fields * sizeof *values);
    for (size_t row = 0; rc == 0 && (rc = next_row(&table)) == 0 && table.rows.csv.count; row++)
        rc = read_tick(&table, &listings[row], values + row * fields);
    rc = rc ? rc : arrange_ticks(&table, listings, values);
    free(listings);
    free(values);
    rows_close(&table.rows);
    return rc;
}
