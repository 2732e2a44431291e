/* Giving each row of a program's table its tick. Where that is in doubt the run fails, and names the key to set. */
#include "runner/command/table.h"

#include "base/number.h"
#include "formats/headings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In ticks, and as a part of the time. Programs add up their time steps in floats, and print few digits. */
#define NEAR_TICK 1e-3
#define NEAR_TIME 1e-6

/* In place of a time's index in a row, where rows are counted from tick 0. */
enum { NO_TIME = -1 };

struct timing {
    const struct command *command;
    const struct measure *measure;
    const struct output_table *table;
    int time;
};

static const char *heading_of(const struct output_table *table, int at)
{
    return table->header.headings[table->header.columns[at]];
}

static struct place place_of(const struct output_table *table, size_t row)
{
    return (struct place){table->header.line.place.source,
                          (int)output_table_row(table, row)[output_table_width(table) - 1]};
}

/* Then no row is missing, and none is out of place. */
static bool has_row_for_each_tick(const struct timing *timing)
{
    return timing->table->count == (size_t)timing->measure->last_tick + 1;
}

static bool rises(const struct output_table *table, int at)
{
    for (size_t row = 1; row < table->count; row++)
        if (!(output_table_row(table, row)[at] >= output_table_row(table, row - 1)[at]))
            return false;
    return table->count == 1 || output_table_row(table, table->count - 1)[at] > output_table_row(table, 0)[at];
}

/* With NO_TIME as `other`, whether it counts the rows. */
static bool agrees(const struct output_table *table, int at, int other)
{
    for (size_t row = 0; row < table->count; row++)
        if (output_table_row(table, row)[at] != (other == NO_TIME ? (double)row : output_table_row(table, row)[other]))
            return false;
    return true;
}

/* In a lone row, a column called time is more often how long the program took. */
static bool may_time_a_lone_row(const struct timing *timing, int at)
{
    const char *heading = heading_of(timing->table, at);
    double time = output_table_row(timing->table, 0)[at], last = timing->measure->last_tick;
    if (timing->measure->observed.form || timing->command->tick_length > 0)
        return !isnan(time);
    if (header_means(heading, "time") || header_means(heading, "t"))
        return time == last;
    return time >= 0 && time <= last && time == floor(time);
}

/* A column under some other name may be the time, and numbering the rows would then misplace them. */
static int check_no_hidden_time(const struct timing *timing, struct error *err)
{
    const struct output_table *table = timing->table;
    bool is_whole = has_row_for_each_tick(timing);
    if (table->break_at.line && !is_whole)
        return error_at(err, table->break_at, "rows go on after other text, and have no time; print a tick column");
    if (timing->command->counts_rows || table->count == 1 || (is_whole && !timing->measure->observed.form))
        return 0;
    for (int column = 0; table->trends && column < table->header.width; column++) {
        const struct trend *trend = &table->trends[column];
        const char *heading = table->header.headings[column];
        bool is_even = trend->is_even && table->count > 2;
        bool is_suspect = is_whole ? column == 0 && is_even : column == 0 || is_even;
        bool counts_rows = trend->is_even && trend->first == 0 && trend->gap == 1;
        if (trend->rises && is_suspect && !counts_rows && !header_has_stat_at(&table->header, column) &&
            !headings_is_index(heading))
            return error_at(err, table->header.line.place,
                            "%.30s may be the time; set time = \"%.30s\", or time = false for a row each tick from 0",
                            heading, heading);
    }
    return 0;
}

static int choose_time(struct timing *timing, struct error *err)
{
    const struct output_table *table = timing->table;
    const struct header *header = &table->header;
    int first = header->stat_count, end = first + header->time_count, rival = NO_TIME, idle = NO_TIME;
    if (header->time_count == 1 && (timing->command->time || strcasecmp(heading_of(table, first), "tick") == 0)) {
        timing->time = first;
        return 0;
    }
    timing->time = NO_TIME;
    for (int at = first; at < end; at++) {
        if (!(table->count == 1 ? may_time_a_lone_row(timing, at) : rises(table, at)))
            idle = header_has_stat_at(header, header->columns[at]) ? idle : at;
        else if (has_row_for_each_tick(timing) && !timing->measure->observed.form && agrees(table, at, NO_TIME) &&
                 timing->command->tick_length == 0)
            return 0;
        else if (timing->time == NO_TIME)
            timing->time = at;
        else if (!agrees(table, at, timing->time))
            rival = at;
    }
    if (rival != NO_TIME)
        return error_at(err, header->line.place, "both %.30s and %.30s may be the time; name one with time = \"...\"",
                        heading_of(table, timing->time), heading_of(table, rival));
    if (timing->time != NO_TIME)
        return 0;
    if (idle != NO_TIME && table->count > 1 && !has_row_for_each_tick(timing))
        return error_at(err, header->line.place,
                        "%.30s is no number that rises from row to row; set time to another column, or to false",
                        heading_of(table, idle));
    if (timing->command->tick_length > 0)
        return error_at(err, header->line.place, "tick_length needs a time column; name it with time = \"...\"");
    return check_no_hidden_time(timing, err);
}

/* A row that is not sampled is kept only until the next shows that it was not the last. */
static void keep(const struct timing *timing, uint32_t tick, const double *stats, struct command_rows *rows)
{
    uint32_t last = rows->count ? rows->ticks[rows->count - 1] : 0;
    if (rows->count && last < tick)
        rows->gap = tick - last;
    if (rows->count && (last == tick || !measure_is_sampled(timing->measure, last)))
        rows->count--;
    double *row = command_rows_add(rows, tick);
    for (int at = 0; at < timing->command->column_count; at++)
        row[timing->command->column_stats[at]] = stats[at];
}

static double time_of(const struct timing *timing, size_t row)
{
    return timing->time == NO_TIME ? (double)row : output_table_row(timing->table, row)[timing->time];
}

/* A row may be printed twice, as where one stage of a run ends and the next begins. */
static int check_order(const struct timing *timing, size_t row, struct error *err)
{
    const struct output_table *table = timing->table;
    double time = time_of(timing, row), before = row ? time_of(timing, row - 1) : -1;
    if (time >= 0 && time > before)
        return 0;
    if (row && time == before &&
        memcmp(output_table_row(table, row), output_table_row(table, row - 1),
               (size_t)table->header.stat_count * sizeof(double)) == 0)
        return 0;
    return error_at(err, place_of(table, row), "ticks must be numbers from 0 up that rise from row to row; %.30s is %s",
                    heading_of(table, timing->time), number_text(time).text);
}

static int refuse_late(const struct timing *timing, size_t row, double tick, struct error *err)
{
    bool is_in_ticks = timing->time == NO_TIME || strcasecmp(heading_of(timing->table, timing->time), "tick") == 0;
    return error_at(err, place_of(timing->table, row), "tick %.9g is past the last, which is %u; raise steps%s", tick,
                    timing->measure->last_tick, is_in_ticks ? "" : ", or set tick_length or time");
}

/* With a tick_length, rows between ticks are passed over, so long as the tick before had one. The last must count. */
static int take_rows(const struct timing *timing, struct command_rows *rows, struct error *err)
{
    const struct output_table *table = timing->table;
    double length = timing->command->tick_length, taken = -1, taken_miss = 0;
    for (size_t row = 0; row < table->count; row++) {
        int rc = check_order(timing, row, err);
        if (rc)
            return rc;
        double exact = time_of(timing, row) / (length > 0 ? length : 1), tick = round(exact), miss = fabs(exact - tick);
        bool is_on_tick = miss <= fmin(NEAR_TICK + NEAR_TIME * tick, 0.1);
        if (is_on_tick ? tick > timing->measure->last_tick : !(exact < timing->measure->last_tick))
            return refuse_late(timing, row, is_on_tick ? tick : exact, err);
        bool is_spare = is_on_tick ? tick == taken && time_of(timing, row) > time_of(timing, row - 1)
                                   : floor(exact) == fmax(taken, 0) && row + 1 < table->count;
        if (length > 0 ? !is_on_tick && !is_spare : !is_on_tick || is_spare)
            return error_at(err, place_of(table, row),
                            "%.30s is %s, between ticks; set tick_length to the time from one row to the next",
                            heading_of(table, timing->time), number_text(time_of(timing, row)).text);
        if (is_on_tick && (tick != taken || miss < taken_miss)) {
            keep(timing, (uint32_t)tick, output_table_row(table, row), rows);
            taken = tick;
            taken_miss = miss;
        }
    }
    return 0;
}

/* Reducers cover the rows that there are, as after a stop condition. One that names later ticks cannot. */
static int check_end(const struct timing *timing, const struct command_rows *rows, struct error *err)
{
    const struct measure *measure = timing->measure;
    uint32_t end = rows->ticks[rows->count - 1];
    if (timing->command->ends_early || measure->stop.set)
        return 0;
    if (end < measure->warmup && timing->table->count > 1)
        return error_at(err, NOWHERE, "the rows end at tick %u, in the warmup; set ends_early if the last one holds",
                        end);
    for (int at = measure_first_fold(measure); at < measure->reducer_count; at++) {
        const struct reducer *reducer = &measure->reducers[at];
        if (reducer->rule.to != UINT32_MAX && reducer->rule.from <= end &&
            (uint64_t)end + rows->gap <= smaller(reducer->rule.to, measure->last_tick))
            return error_at(err, NOWHERE, "the rows end at tick %u, within %.60s; set ends_early if the last one holds",
                            end, reducer->name);
    }
    return 0;
}

int output_table_sample(const struct command *command, const struct output_table *table, struct command_rows *rows,
                        struct error *err)
{
    struct timing timing = {command, &command->study->measure, table, NO_TIME};
    int rc = choose_time(&timing, err);
    if (rc || (rc = take_rows(&timing, rows, err)))
        return rc;
    return check_end(&timing, rows, err);
}

/* A program that goes back to its checkpoint prints again the rows that came after it. */
static void drop_replaced_rows(struct output_table *table)
{
    int time = table->header.stat_count;
    size_t kept = 0;
    for (size_t row = 0; row < table->count; row++) {
        while (kept && output_table_row(table, kept - 1)[time] >= output_table_row(table, row)[time])
            kept--;
        memmove(output_table_row(table, kept++), output_table_row(table, row),
                output_table_width(table) * sizeof(double));
    }
    table->count = kept;
}

int command_read_output(const struct command *command, const char *output, struct command_rows *rows, struct error *err)
{
    struct arena arena = {0};
    struct output_table table = {0};
    command_rows_clear(rows, command);
    int rc = output_table_read(command, output, &arena, &table, err);
    if (rc == 0 && rows->may_go_back && table.header.time_count == 1)
        drop_replaced_rows(&table);
    if (rc == 0)
        rc = output_table_sample(command, &table, rows, err);
    free(table.numbers);
    arena_free(&arena);
    return rc;
}
