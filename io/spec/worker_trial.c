/* Finding a worker's stats by a trial run, whose results are not kept. */
#include "io/spec/worker.h"

#include "base/clock.h"
#include "base/number.h"
#include "plan/value.h"

#include <math.h>
#include <strings.h>

/* A study may have configs that fail, so there are trials of the first values, the last and the defaults. */
enum { FIRST_VALUES, LAST_VALUES, DEFAULTS, TRIALS };
#define LONG_TRIAL_S 60

/* What is wrong with these keys is said when they are read. */
static double timeout_of(const struct spec_source *source)
{
    const struct node *timeout = node_child(node_child(source->root, "run"), "timeout_s");
    double seconds = 0;
    if (source->timeout_s > 0)
        return source->timeout_s;
    return timeout && number_parse_time(timeout->text, &seconds) && seconds > 0 ? seconds : INFINITY;
}

static void choose_values(const struct spec_source *source, struct study *study, int trial, double *values)
{
    const struct drove_schema *schema = &study->model->schema;
    struct given_values given[DROVE_MAX_PARAMS] = {0};
    struct arena arena = {0};
    struct error unused;
    for (int at = 0; at < schema->param_count; at++)
        given[at].name = schema->params[at].id;
    worker_find_values(source, &arena, given, schema->param_count);
    for (int at = 0; at < schema->param_count; at++) {
        const struct node *set = node_child(node_child(source->root, "set"), given[at].name);
        const char *text = trial == FIRST_VALUES  ? given[at].first
                           : trial == LAST_VALUES ? given[at].last
                           : set                  ? set->text
                                                  : NULL;
        if (!text || value_parse(&schema->params[at], text, NOWHERE, &values[at], &unused))
            values[at] = schema->params[at].preset;
    }
    arena_free(&arena);
}

static void take_names(const struct spec_source *source, const struct worker_reply *reply, struct study *study,
                       struct node *stats)
{
    const struct command *command = command_of(study);
    const struct drove_schema *schema = &study->model->schema;
    const struct node *read = node_child(node_child(source->root, WORKER_MODEL), "read");
    command->worker->series = SERIES_NOT_RETURNED;
    command->worker->data[1] = reply->data ? node_copy(&study->arena, NULL, reply->data) : NULL;
    for (const struct worker_column *column = reply->columns; column < reply->columns + reply->count; column++) {
        const char *name = column->name;
        command->worker->series = column->is_list && column->values ? SERIES_RETURNED : command->worker->series;
        if (!column->values)
            text_printf(&study->warnings, "%.100s is not a number or a list of numbers, so it is not recorded\n", name);
        if (!column->values || worker_column_is_time(command, column) || node_child(read, name))
            continue;
        if (names_find(NAMES(schema->params, schema->param_count), name) >= 0 || spec_name_is_taken(name, source->root))
            name = arena_printf(&study->arena, "%s" RENAMED_STAT_ENDING, name);
        node_add(&study->arena, stats, NODE_VALUE, NULL, name, stats->place);
    }
    for (const struct node *reading = read ? read->first : NULL; reading; reading = reading->next)
        node_add(&study->arena, stats, NODE_VALUE, NULL, reading->key, stats->place);
}

static int check_lengths(const struct worker_reply *reply, struct place place, struct error *err)
{
    const struct worker_column *list = NULL;
    for (const struct worker_column *column = reply->columns; column < reply->columns + reply->count; column++) {
        if (list && column->is_list && column->values && column->count != list->count)
            return error_at(
                err, place,
                "%.100s has %zu values and %.100s has %zu, but a list needs one for every tick; return lists "
                "of one length, or say which to record with stats = [...] under [worker]",
                list->name, list->count, column->name, column->count);
        list = column->is_list && column->values ? column : list;
    }
    return 0;
}

/* Every list becomes a stat, so only its name shows that one such as `year` says when the others were measured. */
static int check_no_hidden_time(const struct spec_source *source, const struct worker_reply *reply,
                                const struct study *study, struct place place, struct error *err)
{
    static const char *const names[] = {"times", "steps",   "ticks",   "timestep",   "time_step", "ts",    "days",
                                        "year",  "years",   "month",   "months",     "week",      "weeks", "hour",
                                        "hours", "minutes", "seconds", "generation", "iteration", "epoch"};
    const struct command *command = command_of(study);
    const struct worker_column *suspect = NULL;
    for (const struct worker_column *column = reply->columns; column < reply->columns + reply->count; column++) {
        if (command->time || command->counts_rows || worker_column_is_time(command, column))
            return 0;
        bool rises = column->values && column->count > 1, counts_rows = true, has_name = false;
        for (size_t row = 0; rises && row < column->count; row++) {
            rises = row == 0 || column->values[row] > column->values[row - 1];
            counts_rows &= column->values[row] == (double)row;
        }
        for (int at = 0; at < COUNT_OF(names); at++)
            has_name |= strcasecmp(column->name, names[at]) == 0;
        bool is_whole = column->count == (size_t)study->measure.last_tick + 1 && !node_child(source->root, "observed");
        suspect = !suspect && has_name && rises && !counts_rows && !is_whole ? column : suspect;
    }
    return suspect ? error_at(err, place,
                              "%s may be the time; under [worker], set time = \"%s\", or time = false for a value each "
                              "tick from 0",
                              suspect->name, suspect->name)
                   : 0;
}

/* The worker's start does not count towards the timeout. */
static enum drove_halt run_trial(struct worker_process *process, struct attempt *attempt, double timeout_s,
                                 struct worker_reply *reply)
{
    struct node *greeting;
    double deadline = INFINITY;
    attempt->cancellation = (struct drove_cancellation){command_is_past, &deadline};
    enum drove_halt halt = process->child ? DROVE_HALT_NONE : worker_start(process, attempt, &greeting);
    deadline = clock_seconds() + timeout_s;
    if (halt == DROVE_HALT_NONE && (halt = worker_ask(process, attempt, true, reply)) == DROVE_HALT_CUT_SHORT)
        attempt_fail(attempt, "it timed out", "");
    attempt->cancellation = (struct drove_cancellation){0};
    return halt;
}

int worker_find_stats(const struct spec_source *source, struct worker_process *process, struct study *study,
                      struct node *table, struct error *err)
{
    struct node *stats = node_add(&study->arena, table, NODE_ARRAY, "stats", NULL, table->place);
    double began = clock_seconds();
    bool has_run = false;
    int rc = spec_read_length(source->root, study, err);
    for (int trial = 0; trial < TRIALS && rc == 0 && !has_run; trial++) {
        double values[DROVE_MAX_PARAMS];
        struct worker_reply reply = {0};
        struct attempt attempt = {.command = command_of(study),
                                  .site = &(struct run_site){0},
                                  .run = {.values = values, .seed = 1 + (uint64_t)trial}};
        choose_values(source, study, trial, values);
        has_run = run_trial(process, &attempt, timeout_of(source), &reply) == DROVE_HALT_NONE;
        if (has_run && (rc = check_lengths(&reply, table->place, err)) == 0 &&
            (rc = check_no_hidden_time(source, &reply, study, table->place, err)) == 0)
            take_names(source, &reply, study, stats);
        if (!has_run && trial == TRIALS - 1)
            rc = worker_refuse(&attempt, "the trial runs that look for the model's stats failed", table->place, err);
        attempt_end(&attempt);
    }
    if (rc == 0 && stats->count == 0)
        return error_at(err, table->place, "the model returned no number and no list of numbers, so it has no stats");
    if (rc == 0 && stats->count > MAX_COMMAND_STATS)
        return error_at(err, table->place,
                        "the model returned %d stats, and at most %d can be recorded; say which with stats = [...] "
                        "under [worker]",
                        stats->count, MAX_COMMAND_STATS);
    if (rc == 0 && clock_seconds() - began > LONG_TRIAL_S)
        text_printf(&study->warnings, "a trial run took %s to find the stats; list them in [worker] to save that\n",
                    number_as_time(clock_seconds() - began).text);
    return rc;
}
