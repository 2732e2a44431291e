#include "io/spec/observed_table.h"

#include "base/number.h"
#include "io/inputs/table_rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every process holds them, and so does the resolved spec. */
enum { MAX_ROWS = 1000000 };

enum { MAX_WIDTH = 1 + 2 * DROVE_MAX_STATS };

struct table {
    struct table_rows rows;
    const struct measure *measure;
    const struct calendar *calendar;
    /* The tick comes first, then each of the observed columns, and then the columns of spreads. */
    int width;
    const char *wanted[MAX_WIDTH];
    bool tick_is_default, has_changes;
    int cells[MAX_WIDTH];
    int spread_columns[DROVE_MAX_STATS]; /* of each observed column, or 0 */
    struct missing_watch *watches;
    struct headings headings;
    uint32_t rows_kept;
    double *numbers;         /* row by row */
    struct dated_row *dates; /* for each row, if there is a calendar */
};

static bool holds_a_number(const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (csv_is_number(csv->cells[at]))
            return true;
    return false;
}

/* The first heading that means the wanted name, or -1. */
static int find_heading(const struct table *table, int column, struct names headings)
{
    const char *wanted = table->wanted[column], *step = "step";
    int found = names_find(headings, wanted);
    for (int at = 0; at < headings.count && found < 0; at++)
        found = headings_match(NAMES(&wanted, 1), names_at(headings, at)) == 0 ? at : -1;
    for (int at = 0; at < headings.count && found < 0 && column == 0 && table->tick_is_default; at++)
        found = headings_match(NAMES(&step, 1), names_at(headings, at)) == 0 ? at : -1;
    /* pandas gives an index of dates no heading unless it has a name. */
    bool is_index = column == 0 && table->tick_is_default && table->dates && headings_is_index(names_at(headings, 0));
    return found < 0 && is_index ? 0 : found;
}

static int count_wanted(const struct table *table, const struct csv *csv)
{
    int count = 0;
    for (int at = 0; at < table->width; at++)
        count += find_heading(table, at, NAMES(csv->cells, csv->count)) >= 0;
    return count;
}

static bool is_commented_header(const struct csv *comment, const void *context)
{
    const struct table *table = context;
    return count_wanted(table, comment) && !holds_a_number(comment) && abs(comment->width - table->rows.csv.width) <= 1;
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
    int found = table->cells[column] = find_heading(table, column, headings);
    if (found < 0)
        return refuse_column(table, column, headings, place);
    bool is_exact = strcmp(names_at(headings, found), wanted) == 0;
    for (int at = found + 1; at < headings.count; at++) {
        const char *other = names_at(headings, at);
        if (is_exact ? strcmp(other, wanted) == 0 : headings_match(NAMES(&wanted, 1), other) == 0)
            return error_at(table->rows.err, place, "two columns are called %.80s; rename one", other);
    }
    return 0;
}

static int take_headings(struct table *table, struct names headings, struct place place)
{
    /* Columns with no heading may follow. */
    headings_init(&table->headings, headings.count + table->headings.ends_empty, place);
    for (int at = 0; at < headings.count; at++)
        table->headings.columns[at].text = names_at(headings, at);
    for (int column = 0; column < table->width; column++) {
        int rc = find_column(table, column, headings, place);
        if (rc)
            return rc;
        table->headings.columns[table->cells[column]].meaning = column;
    }
    rows_take_headings(&table->rows, &table->headings);
    return 0;
}

/* The headings are the first row with every wanted name, since a title may hold some, or a comment above the first
 * numbers. If there is no such row, the error is about the one with most, or else about the last above the numbers. */
static int read_headings(struct table *table)
{
    struct csv *csv = &table->rows.csv;
    struct place place = csv->place;
    char **best = NULL;
    int best_score = 0, best_count = 0, found = 0, rc = 0;
    for (bool is_above = true; found < table->width && (rc = csv_next(csv, table->rows.err)) == 0 && csv->count;) {
        if (is_above && best_score < 2 && count_wanted(table, csv) == 0)
            csv_take_comment(csv, is_commented_header, table);
        found = count_wanted(table, csv);
        is_above = is_above && !holds_a_number(csv);
        int score = 2 * found + is_above;
        if (score == 0 || score < best_score)
            continue;
        best_score = score;
        best_count = csv->count;
        best = alloc_resize(best, (size_t)csv->count, sizeof *best);
        memcpy(best, csv->cells, (size_t)csv->count * sizeof *best);
        place = csv->place;
        table->headings.ends_empty = csv->ends_empty;
    }
    if (rc == 0 && !best)
        rc = error_at(table->rows.err, place, "the table needs a first row that names its columns, such as %.80s,%.80s",
                      table->wanted[0], table->wanted[1]);
    if (rc == 0)
        rc = take_headings(table, NAMES(best, best_count), place);
    free(best);
    return rc;
}

static int read_value(struct table *table, int column, double *value)
{
    const struct table_rows *rows = &table->rows;
    const struct distance_form *form = table->measure->observed.form;
    const struct drove_state_field field = {.name = table->wanted[column], .type = DROVE_FIELD_DOUBLE};
    int at = table->headings.first + table->cells[column],
        rc = rows_datum(rows, at, &field, &table->watches[column], value);
    if (rc == 0 && form->needs_counts && *value < 0)
        return error_at(
            rows->err, rows->csv.place,
            "%.40s in column %d is negative, and the distance %s needs counts; list it under the key missing, or "
            "choose another distance",
            rows_cell(rows, at), at + 1, form->name);
    if (rc == 0 && form == &distance_forms[DISTANCE_LOG_NORMAL] && *value <= 0)
        return error_at(rows->err, rows->csv.place,
                        "%.40s in column %d has no logarithm, which the distance log_normal needs; list it under the "
                        "key missing, or choose another distance",
                        rows_cell(rows, at), at + 1);
    *value = *value == 0 ? 0 : *value; /* -0 is the same data */
    return rc;
}

/* Only that of a value is read. */
static int read_spread(struct table *table, int column, double *row)
{
    const struct table_rows *rows = &table->rows;
    const struct distance_form *form = table->measure->observed.form;
    int spread = table->spread_columns[column - 1], at = table->headings.first + table->cells[spread];
    const struct drove_state_field field = {.name = table->wanted[spread], .type = DROVE_FIELD_DOUBLE};
    row[spread] = NAN;
    if (isnan(row[column]))
        return 0;
    int rc = rows_datum(rows, at, &field, &table->watches[spread], &row[spread]);
    if (rc == 0 && !(row[spread] > 0 && (!form->needs_counts || row[spread] <= MAX_DISPERSION)))
        return error_at(rows->err, rows->csv.place, "'%.40s' in column %d is the %s of %.80s, so it must be above 0%s",
                        rows_cell(rows, at), at + 1, form->spread_key, table->wanted[column],
                        form->needs_counts ? " and at most 1e9" : "");
    return rc;
}

static int check_sampled(const struct table *table, uint32_t tick, struct place place)
{
    const struct measure *measure = table->measure;
    struct error *err = table->rows.err;
    if (tick > measure->last_tick && table->dates)
        return error_at(
            err, place,
            "this date is tick %u, which is past the last, %u; check start and tick_length, raise steps, or "
            "delete the row",
            tick, measure->last_tick);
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

/* A row with no value may be a footnote, or data whose cells are parted in another way than the rest. */
static int check_bare_row(const struct table *table)
{
    const struct csv *csv = &table->rows.csv;
    const char *cell = csv->cells[0], *last = cell + strlen(cell);
    while (last > cell && !strchr(",;|\t ", last[-1]))
        last--;
    bool is_data = csv->width == 1 && last > cell && csv_is_number(last) &&
                   (isdigit((unsigned char)*cell) || last[-1] != ' ') && !date_formats_of(cell, ALL_DATE_FORMATS);
    return is_data
               ? error_at(
                     table->rows.err, csv->place,
                     "'%.40s' is one cell; part its values as the other rows do, or start it with '# ' if it is a note",
                     cell)
               : 0;
}

static int read_tick(struct table *table, bool has_a_value, double *row)
{
    const struct table_rows *rows = &table->rows;
    int at = table->headings.first + table->cells[0];
    const char *cell = rows_cell(rows, at);
    if (table->dates && *cell) {
        table->dates[table->rows_kept] = (struct dated_row){.date = cell, .line = rows->csv.place.line};
        return 0;
    }
    if (!csv_is_number(cell) && date_formats_of(cell, ALL_DATE_FORMATS))
        return error_at(
            rows->err, rows->csv.place,
            "'%.40s' in column %d is a date; give the date of tick 0 under [observed], as in start = 2020-02-27", cell,
            at + 1);
    uint32_t tick;
    int rc = rows_whole(rows, at, "tick", MAX_TICK, &tick);
    if (rc)
        return rc;
    row[0] = tick;
    return has_a_value ? check_sampled(table, tick, rows->csv.place) : 0;
}

/* Such as 20d and 14n, the width and type that the USGS puts under each heading. */
static bool is_column_format(const char *cell)
{
    size_t digits = strspn(cell, "0123456789");
    return digits && cell[digits] && strchr("sdn", cell[digits]) && !cell[digits + 1];
}

/* Units or tags under the headings, or sums at the foot. A word in place of the tick shows that it is no observation.
 */
static bool only_describes_columns(const struct table *table)
{
    const struct table_rows *rows = &table->rows;
    const char *tick = rows_cell(rows, table->headings.first + table->cells[0]);
    if (isalpha((unsigned char)*tick) && cell_is_total(tick))
        return true;
    if (table->headings.rows > 1 || holds_a_number(&rows->csv) || rows->csv.width == 1 || strncmp(tick, "##", 2) == 0)
        return false;
    bool are_formats = true;
    for (int at = 0; at < rows->csv.count; at++)
        are_formats &= is_column_format(rows->csv.cells[at]);
    return are_formats || !strpbrk(tick, "0123456789!");
}

static bool has_a_tick(const struct table *table)
{
    const char *cell = rows_cell(&table->rows, table->headings.first + table->cells[0]);
    return table->dates ? date_formats_of(cell, ALL_DATE_FORMATS) != 0 : csv_is_number(cell) && *cell != '-';
}

static bool is_all_gaps(const struct table *table, const double *row)
{
    for (int column = 1; column < table->width; column++)
        if (!isnan(row[column]))
            return false;
    return true;
}

/* A row of nothing but gaps says no more than a missing one, unless a change may be counted from it. */
static int read_row(struct table *table)
{
    const struct table_rows *rows = &table->rows;
    double *row = table->numbers + (size_t)table->rows_kept * (size_t)table->width;
    int rc = headings_align(&table->headings, &rows->csv, rows->err);
    if (rc || only_describes_columns(table) || (rc = rows_check_length(rows, &table->headings)))
        return rc;
    for (int column = 1; column <= table->measure->observed.column_count; column++)
        if ((rc = read_value(table, column, &row[column])) ||
            (table->spread_columns[column - 1] && (rc = read_spread(table, column, row))))
            return rc;
    bool has_a_value = !is_all_gaps(table, row);
    if (!has_a_value && !(table->has_changes && has_a_tick(table)))
        return check_bare_row(table);
    if ((rc = read_tick(table, has_a_value, row)) == 0 && ++table->rows_kept > MAX_ROWS)
        return error_at(rows->err, rows->csv.place, "the table has more than %d rows; thin it out", MAX_ROWS);
    return rc;
}

static int ticks_from_dates(struct table *table)
{
    const char *path = table->rows.csv.place.source;
    int rc = calendar_ticks(table->calendar, table->dates, table->rows_kept, path, table->rows.err);
    for (size_t row = 0; row < table->rows_kept && rc == 0; row++) {
        uint32_t tick = (uint32_t)smaller((uint64_t)table->dates[row].tick, UINT32_MAX);
        double *numbers = table->numbers + row * (size_t)table->width;
        numbers[0] = tick;
        if (!is_all_gaps(table, numbers))
            rc = check_sampled(table, tick, (struct place){path, table->dates[row].line});
    }
    return rc;
}

static int read_rows(struct table *table)
{
    struct table_rows *rows = &table->rows;
    int rc = read_headings(table);
    while (rc == 0 && (rc = csv_next(&rows->csv, rows->err)) == 0 && rows->csv.count)
        rc = read_row(table);
    if (rc || (rc = headings_finish(&table->headings, true, rows->err)))
        return rc;
    for (int column = 1; column <= table->measure->observed.column_count && rc == 0; column++)
        rc = missing_check(missing_suspect(&table->watches[column], true), &rows->options->keys, rows->csv.place.source,
                           table->wanted[column], rows->err);
    return rc || !table->dates ? rc : ticks_from_dates(table);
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
    double *ticks = arena_zeroed(arena, observed->rows, sizeof *ticks);
    for (size_t row = 0; row < observed->rows; row++)
        ticks[row] = listings[row].numbers[0];
    observed->ticks = ticks;
    for (int at = 0; at < observed->column_count; at++) {
        struct observed_column *column = &observed->columns[at];
        double *values = arena_zeroed(arena, observed->rows, sizeof *values);
        double *spreads = arena_zeroed(arena, observed->rows, sizeof *spreads);
        for (size_t row = 0; row < observed->rows; row++) {
            const double *numbers = listings[row].numbers;
            values[row] = numbers[1 + at];
            spreads[row] = table->spread_columns[at] ? numbers[table->spread_columns[at]] : column->spread;
            column->given += isnan(values[row]) ? 0U : 1U;
        }
        column->values = values;
        column->spreads = spreads;
    }
    free(listings);
}

int observed_table_read(struct study *study, const struct observed_options *options, const char *text,
                        struct place start, struct error *err)
{
    struct observed *observed = &study->measure.observed;
    struct table_options reading = {.keys = options->keys};
    struct table table = {.measure = &study->measure,
                          .calendar = &options->calendar,
                          .width = 1 + observed->column_count,
                          .wanted = {options->tick_heading},
                          .tick_is_default = !options->tick_heading};
    for (int at = 0; at < observed->column_count; at++) {
        table.wanted[1 + at] = options->headings[at];
        table.has_changes |= observed->columns[at].rule.is_change != 0;
        if (options->spread_headings[at])
            table.wanted[table.spread_columns[at] = table.width++] = options->spread_headings[at];
    }
    if (table.tick_is_default)
        table.wanted[0] = options->calendar.start_text ? "date" : "tick";
    rows_init(&table.rows, text, &reading, err);
    rows_open(&table.rows, start);
    size_t most = smaller(table.rows.most, MAX_ROWS) + 1;
    table.numbers = alloc_zeroed(most, (size_t)table.width * sizeof(double));
    table.watches = alloc_zeroed((size_t)table.width, sizeof *table.watches);
    table.dates = options->calendar.start_text ? alloc_zeroed(most, sizeof *table.dates) : NULL;
    int rc = read_rows(&table);
    if (rc == 0)
        arrange(&table, observed, &study->arena);
    for (int at = 0; at < observed->column_count && rc == 0; at++)
        if (observed->columns[at].given == 0)
            rc =
                error_at(err, table.headings.place,
                         "the column %.80s has no values; give it some, or take it out of match", table.wanted[1 + at]);
    if (rc == 0 && table.has_changes)
        rc = observed_changes_settle(study, table.headings.place, err);
    free(table.numbers);
    free(table.watches);
    free(table.dates);
    headings_free(&table.headings);
    rows_close(&table.rows);
    return rc;
}

bool observed_has_suspect(const struct observed *observed)
{
    for (int at = 0; at < observed->column_count; at++) {
        struct missing_watch watch = {0};
        for (uint32_t row = 0; row < observed->rows; row++)
            if (!isnan(observed->columns[at].values[row]))
                missing_watch(&watch, &(struct file_keys){0}, observed->columns[at].values[row], 1);
        if (missing_suspect(&watch, true))
            return true;
    }
    return false;
}
