/* A worker's reply as a table, whose rows get their ticks as a program's do. */
#include "runner/command/table.h"

#include "runner/worker/worker.h"

#include <strings.h>

static const struct worker_column *find(const struct worker_reply *reply, const char *name)
{
    int index = names_find(NAMES(reply->columns, reply->count), name);
    return index < 0 ? NULL : &reply->columns[index];
}

static int find_stat(const struct worker_reply *reply, const char *name, struct arena *arena,
                     const struct worker_column **found, struct error *err)
{
    int stem = (int)strlen(name) - (int)strlen(RENAMED_STAT_ENDING), unused;
    *found = find(reply, name);
    if (!*found && stem > 0 && strcmp(name + stem, RENAMED_STAT_ENDING) == 0)
        *found = find(reply, arena_printf(arena, "%.*s", stem, name));
    if (!*found) {
        names_require(NAMES(reply->columns, reply->count), name, "result", NOWHERE, &unused, err);
        return EXIT_INPUT;
    }
    if (!(*found)->values)
        return error_at(err, NOWHERE, "%.60s is not a number, or a list of numbers", name);
    return (*found)->count ? 0 : error_at(err, NOWHERE, "%.60s is an empty list", name);
}

static int find_stats(const struct command *command, const struct worker_reply *reply, struct arena *arena,
                      const struct worker_column **sources, struct output_table *table, struct error *err)
{
    const struct worker_column *list = NULL;
    for (int at = 0; at < command->column_count; at++) {
        int rc = find_stat(reply, command->columns[at], arena, &sources[at], err);
        if (rc)
            return rc;
        if (list && sources[at]->is_list && sources[at]->count != list->count)
            return error_at(err, NOWHERE, "%.50s has %zu values and %.50s has %zu, but each needs one for every tick",
                            list->name, list->count, sources[at]->name, sources[at]->count);
        list = sources[at]->is_list ? sources[at] : list;
    }
    table->count = list ? list->count : 1;
    return 0;
}

/* The header has the lists, since a single value is never the time. */
static int find_times(const struct command *command, const struct worker_reply *reply, struct arena *arena,
                      const struct worker_column **sources, struct output_table *table, struct error *err)
{
    struct header *header = &table->header;
    header->headings = arena_zeroed(arena, (size_t)reply->count + 1, sizeof *header->headings);
    header->width = reply->count;
    header->stat_count = command->column_count;
    for (int at = 0; at < reply->count; at++) {
        const struct worker_column *column = &reply->columns[at];
        bool could_be = column->is_list && column->values && (table->count > 1 || column->count == 1);
        header->headings[at] = could_be ? column->name : "";
    }
    for (int at = 0; at < header->stat_count; at++)
        header->columns[at] = (int)(sources[at] - reply->columns);
    int named = command->time ? names_find(NAMES(header->headings, header->width), command->time) : -1;
    if (command->time && named < 0)
        return error_at(err, NOWHERE, "time names %.60s, but the result has no such list of numbers", command->time);
    if (command->time)
        header->columns[header->stat_count + header->time_count++] = named;
    else if (!command->counts_rows)
        header_find_times(command, header);
    for (int at = header->stat_count; at < header->stat_count + header->time_count; at++)
        if ((sources[at] = &reply->columns[header->columns[at]])->count != table->count)
            return error_at(err, NOWHERE,
                            "%.60s has %zu values, and the stats have %zu; if it is not the time, set time",
                            sources[at]->name, sources[at]->count, table->count);
    return 0;
}

/* Of the lists that are not recorded, since one may be the time under another name. */
static void follow_trends(const struct worker_reply *reply, struct arena *arena, struct output_table *table)
{
    table->trends = arena_zeroed(arena, (size_t)reply->count + 1, sizeof *table->trends);
    for (int at = 0; at < reply->count; at++) {
        const struct worker_column *column = &reply->columns[at];
        if (column->values && column->count == table->count && !header_has_stat_at(&table->header, at))
            for (size_t row = 0; row < table->count; row++)
                trend_follow(&table->trends[at], row, column->values[row]);
    }
}

int worker_read_rows(const struct command *command, const struct worker_reply *reply, struct arena *arena,
                     struct command_rows *rows, struct error *err)
{
    const struct worker_column **sources =
        arena_zeroed(arena, (size_t)command->column_count + MAX_TIME_COLUMNS, sizeof(struct worker_column *));
    struct output_table table = {0};
    int rc = find_stats(command, reply, arena, sources, &table, err);
    if (rc || (rc = find_times(command, reply, arena, sources, &table, err)))
        return rc;
    if (!table.header.time_count && table.count > 1)
        follow_trends(reply, arena, &table);
    int width = table.header.stat_count + table.header.time_count;
    table.numbers = arena_zeroed(arena, table.count * output_table_width(&table), sizeof *table.numbers);
    for (size_t row = 0; row < table.count; row++)
        for (int at = 0; at < width; at++)
            output_table_row(&table, row)[at] = sources[at]->values[sources[at]->is_list ? row : 0];
    return output_table_sample(command, &table, rows, err);
}

bool worker_column_is_time(const struct command *command, const struct worker_column *column)
{
    if (!column->is_list || !column->values || strcmp(column->name, "T") == 0)
        return false;
    if (strcmp(column->name, command->time ? command->time : "tick") == 0)
        return true;
    struct header header = {.width = 1, .headings = (const char *[]){column->name}};
    if (!command->time && !command->counts_rows)
        header_find_times(command, &header);
    return header.time_count && column->count > 1 && column->values[column->count - 1] > column->values[0];
}
