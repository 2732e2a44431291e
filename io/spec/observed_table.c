#include "io/spec/observed_table.h"

#include "base/number.h"
#include "io/inputs/sheet_rows.h"
#include "io/text/headings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every process holds them, and so does the resolved spec. */
enum { MAX_ROWS = 1000000 };

struct table {
    struct sheet_rows rows;
    const struct measure *measure;
    /* The tick comes first, and then each of the observed columns. */
    int width;
    const char *const *wanted;
    int cells[1 + MAX_STATS];
    struct headings headings;
    bool has_unnamed_columns; /* after the last heading */
    int first;                /* the cell of each row that is under the first heading */
    uint32_t rows_read, rows_kept;
    double *numbers; /* row by row */
};

static bool holds_a_number(const struct csv *csv)
{
    double value;
    for (int at = 0; at < csv->count; at++)
        if (number_parse(csv->cells[at], &value))
            return true;
    return false;
}

static int count_wanted(const struct table *table, struct names headings)
{
    int count = 0;
    for (int at = 0; at < table->width; at++)
        count += headings_match(headings, table->wanted[at]) >= 0;
    return count;
}

static int refuse_column(const struct table *table, int column, struct names headings, struct place place)
{
    const char **named = alloc_zeroed((size_t)headings.count, sizeof *named);
    int count = 0, unused;
    for (int at = 0; at < headings.count; at++)
        if (*names_at(headings, at))
            named[count++] = names_at(headings, at);
    struct error nearest;
    names_require(NAMES(named, count), table->wanted[column], "column", place, &unused, &nearest);
    free(named);
    return error_at(table->rows.err, NOWHERE, "%s%s", nearest.text,
                    column ? "" : "; the key tick under [observed] names the column of ticks");
}

static int find_column(struct table *table, int column, struct names headings, struct place place)
{
    const char *wanted = table->wanted[column];
    int found = table->cells[column] = headings_match(headings, wanted);
    if (found < 0)
        return refuse_column(table, column, headings, place);
    bool is_exact = strcmp(names_at(headings, found), wanted) == 0;
    for (int at = found + 1; at < headings.count; at++) {
        const char *other = names_at(headings, at);
        if (is_exact ? strcmp(other, wanted) == 0 : headings_match(NAMES(&other, 1), wanted) == 0)
            return error_at(table->rows.err, place, "two columns are called %.80s; rename one", other);
    }
    return 0;
}

/* The headings are the first row with every wanted name, since a title may hold some. If there is no such row, the
 * error is about the one with most, or else about the last above the numbers. */
static int read_headings(struct table *table)
{
    struct csv *csv = &table->rows.csv;
    struct place place = csv->place;
    char **best = NULL;
    int best_score = 0, found = 0, rc = 0;
    for (bool is_above = true; found < table->width && (rc = csv_next(csv, table->rows.err)) == 0 && csv->count;) {
        found = count_wanted(table, NAMES(csv->cells, csv->count));
        is_above = is_above && !holds_a_number(csv);
        int score = 2 * found + is_above;
        if (score == 0 || score < best_score)
            continue;
        best_score = score;
        best = alloc_resize(best, (size_t)csv->count, sizeof *best);
        memcpy(best, csv->cells, (size_t)csv->count * sizeof *best);
        place = csv->place;
        table->headings.count = csv->count;
        table->has_unnamed_columns = csv->ends_empty;
    }
    if (rc == 0 && !best)
        rc = error_at(table->rows.err, place, "the table needs a first row that names its columns, such as %.80s,%.80s",
                      table->wanted[0], table->wanted[1]);
    for (int column = 0; column < table->width && rc == 0; column++)
        rc = find_column(table, column, NAMES(best, table->headings.count), place);
    free(best);
    return rc;
}

static int align(struct table *table)
{
    const struct csv *csv = &table->rows.csv;
    struct error *err = table->rows.err;
    int before = table->first;
    int rc =
        table->has_unnamed_columns ? 0 : headings_align(&table->headings, csv, table->rows_read, &table->first, err);
    if (rc == 0 && table->rows_read++ && table->first != before)
        return error_at(err, csv->place,
                        "this row and those above differ in length; give each a value for every heading, and no more");
    if (rc == 0 && csv->separator == ' ' && csv->count - table->first < table->headings.count)
        return error_at(err, csv->place,
                        "this row is short, and blanks cannot show which value is left out; write NA for it");
    return rc;
}

static bool is_gap(const char *cell)
{
    return rows_is_gap(cell) || strcasecmp(cell, "nan") == 0;
}

static int read_value(const struct table *table, int column, double *value)
{
    const struct sheet_rows *rows = &table->rows;
    const struct distance_form *form = table->measure->observed.form;
    int at = table->first + table->cells[column];
    *value = NAN;
    if (is_gap(rows_cell(rows, at)))
        return 0;
    int rc = rows_value(rows, at, &(struct state_field){.name = table->wanted[column], .type = FIELD_DOUBLE}, value);
    if (rc == 0 && form->needs_counts && *value < 0)
        return error_at(rows->err, rows->csv.place,
                        "%.40s in column %d is negative, and the distance %s needs counts; leave a gap there, or "
                        "choose another distance",
                        rows_cell(rows, at), at + 1, form->name);
    *value = *value == 0 ? 0 : *value; /* -0 is the same data */
    return rc;
}

static int check_sampled(const struct table *table, uint32_t tick)
{
    const struct measure *measure = table->measure;
    struct error *err = table->rows.err;
    struct place place = table->rows.csv.place;
    if (tick > measure->last_tick)
        return error_at(err, place,
                        "tick %u is past the last, which is %u; raise steps, delete the row, or number ticks from 0",
                        tick, measure->last_tick);
    if (tick < measure->warmup)
        return error_at(err, place, "tick %u is within the warmup of %u ticks; lower warmup, or delete the row", tick,
                        measure->warmup);
    if (!measure_is_sampled(measure, tick))
        return error_at(err, place,
                        "tick %u is not sampled, as samples fall every %u ticks from %u; change stats_every, or delete "
                        "the row",
                        tick, measure->stats_every, measure->warmup);
    return 0;
}

/* A row of nothing but gaps says no more than a missing one, and is not kept. */
static int read_row(struct table *table)
{
    const struct sheet_rows *rows = &table->rows;
    double *row = table->numbers + (size_t)table->rows_kept * (size_t)table->width, number;
    bool has_a_value = false;
    int rc = align(table), tick_at = table->first + table->cells[0];
    for (int column = 1; column < table->width && rc == 0; column++) {
        rc = read_value(table, column, &row[column]);
        has_a_value |= !isnan(row[column]);
    }
    const char *cell = rows_cell(rows, tick_at);
    if (rc == 0 && !has_a_value && !is_gap(cell) && !number_parse(cell, &number))
        rows_warn(rows, rows->csv.place.line, "'%.40s' is no tick and has no value, so its row is left out", cell);
    if (rc || !has_a_value)
        return rc;
    uint32_t tick;
    if ((rc = rows_whole(rows, tick_at, "tick", MAX_TICK, &tick)) || (rc = check_sampled(table, tick)))
        return rc;
    row[0] = tick;
    if (++table->rows_kept > MAX_ROWS)
        return error_at(rows->err, rows->csv.place, "the table has more than %d rows; thin it out", MAX_ROWS);
    return 0;
}

struct listing {
    const double *numbers;
    int width;
};

/* The order of a sum shows in its bits, so it may not depend on the file's. Gaps come last. */
static int by_numbers(const void *first, const void *second)
{
    const struct listing *one = first, *other = second;
    for (int at = 0; at < one->width; at++) {
        double a = isnan(one->numbers[at]) ? INFINITY : one->numbers[at];
        double b = isnan(other->numbers[at]) ? INFINITY : other->numbers[at];
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

static void arrange(const struct table *table, struct observed *observed, struct arena *arena)
{
    struct listing *listings = alloc_zeroed(table->rows_kept + 1, sizeof *listings);
    observed->rows = table->rows_kept;
    for (size_t row = 0; row < observed->rows; row++)
        listings[row] = (struct listing){table->numbers + row * (size_t)table->width, table->width};
    qsort(listings, observed->rows, sizeof *listings, by_numbers);
    for (int column = 0; column < table->width; column++) {
        double *values = arena_zeroed(arena, observed->rows, sizeof *values);
        uint32_t given = 0;
        for (size_t row = 0; row < observed->rows; row++) {
            values[row] = listings[row].numbers[column];
            given += isnan(values[row]) ? 0U : 1U;
        }
        if (column == 0) {
            observed->ticks = values;
        } else {
            observed->columns[column - 1].values = values;
            observed->columns[column - 1].given = given;
        }
    }
    free(listings);
}

int observed_table_read(struct study *study, const char *const *headings, const char *text, struct place start,
                        struct error *err)
{
    struct observed *observed = &study->measure.observed;
    struct sheet_orders orders = {.warnings = &study->warnings};
    struct table table = {.measure = &study->measure, .width = 1 + observed->column_count, .wanted = headings};
    rows_init(&table.rows, text, &orders, err);
    csv_open(&table.rows.csv, table.rows.copy.chars, start);
    table.numbers = alloc_zeroed(smaller(table.rows.most, MAX_ROWS) + 1, (size_t)table.width * sizeof(double));
    int rc = read_headings(&table);
    struct place heading_place = table.rows.csv.place;
    while (rc == 0 && (rc = csv_next(&table.rows.csv, err)) == 0 && table.rows.csv.count)
        rc = read_row(&table);
    if (rc == 0)
        arrange(&table, observed, &study->arena);
    for (int at = 0; at < observed->column_count && rc == 0; at++)
        if (observed->columns[at].given == 0)
            rc = error_at(err, heading_place, "the column %.80s has no values; give it some, or take it out of match",
                          headings[1 + at]);
    free(table.numbers);
    rows_close(&table.rows);
    return rc;
}
