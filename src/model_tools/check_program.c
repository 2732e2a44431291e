#include "model_tools/check_program.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/number.h"
#include "job/load_study.h"
#include "job/same_model.h"
#include "job/stop.h"
#include "plan/value.h"
#include "runner/command/attempt.h"
#include "runner/command/runs_folder.h"
#include "runner/runner.h"
#include "runner/worker/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_NAMES = 20, ROWS_AT_EACH_END = 3 };

struct trial {
    struct study *study;
    struct text scratch, lines;
    double began;
};

static bool must_end(void *context)
{
    const struct trial *trial = context;
    double timeout_s = trial->study->limits.timeout_s;
    return stop_is_asked() || (timeout_s > 0 && clock_seconds() - trial->began > timeout_s);
}

/* A search has no config until it proposes one, so this takes the middle of each range. */
static void propose_middle(const struct plan *plan)
{
    for (int at = 0; plan->proposals.entries && at < plan->blocks->factor_count; at++)
        proposals_entry(&plan->proposals, 0)->values[at] = factor_at(&plan->blocks->factors[at], 0.5);
}

static void describe_run(struct trial *trial)
{
    struct study *study = trial->study;
    const struct plan *plan = &study->plan;
    struct text *lines = &trial->lines;
    double values[MAX_COLUMNS];
    plan_config(plan, 0, values);
    struct command_run run = {.values = values, .seed = plan_seed(plan, 0, 0)};
    text_printf(lines, "Run:      %s", plan->proposals.entries ? "the middle of the search" : "config 0, replicate 0");
    for (int at = 0; at < plan->param_count; at++) {
        text_printf(lines, "%s%s = ", at ? ", " : ", with ", plan->columns[at].param.id);
        value_write(&plan->columns[at].param, values[at], lines);
    }
    text_puts(lines, "\nHashed:  ");
    int count = 0;
    for (const struct dependency *item = study->depends->items; item < study->depends->items + study->depends->count;
         item++)
        if (item->role != ROLE_OUTPUT && count++ <= MOST_NAMES)
            text_printf(lines, "%s %s", count > 1 ? "," : "",
                        count > MOST_NAMES ? "..." : depends_shown_name(item->name));
    const struct command *command = command_of(study);
    text_puts(lines, command->worker ? "\nWorker:   " : "\nCommand:  ");
    command_quote_words(command_words(command, &run, &study->arena), lines);
    if (command->worker && command->worker->name)
        text_printf(lines, ", which runs %s", study->entry->name);
    if (command->worker)
        text_printf(lines, ", with seed = %" PRIu64 " and steps = %u", run.seed, study->measure.last_tick);
    text_puts(lines, "\n");
}

static bool is_kept(const struct command *command, const char *name)
{
    for (int at = 0; at < command->keep_count; at++)
        if (fnmatch(command->keep[at], name, 0) == 0)
            return true;
    return false;
}

static void describe_folder(struct trial *trial)
{
    struct arena *arena = &trial->study->arena;
    const char *folder = runs_folder_of_run(trial->scratch.chars, 0, 1, arena);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort), listed = 0;
    text_printf(&trial->lines, "Folder:   %s\n", folder);
    for (int at = 0; at < count; at++) {
        const char *name = entries[at]->d_name;
        struct stat facts;
        if (name[strspn(name, ".")] && listed++ < MOST_NAMES &&
            lstat(arena_printf(arena, "%s/%s", folder, name), &facts) == 0)
            text_printf(&trial->lines, "  %-24s %s%s\n", name,
                        S_ISLNK(facts.st_mode)   ? "a link"
                        : S_ISDIR(facts.st_mode) ? "a folder"
                                                 : number_as_size((double)facts.st_size).text,
                        is_kept(command_of(trial->study), name) ? ", kept" : "");
        free(entries[at]);
    }
    free(entries);
    if (listed > MOST_NAMES)
        text_printf(&trial->lines, "  and %d more\n", listed - MOST_NAMES);
}

static void describe_idle_patterns(struct trial *trial)
{
    const struct command *command = command_of(trial->study);
    struct arena *arena = &trial->study->arena;
    for (int at = 0; at < command->keep_count; at++) {
        const char *pattern =
            arena_printf(arena, "%s/%s", runs_folder_of_run(trial->scratch.chars, 0, 1, arena), command->keep[at]);
        glob_t matches = {0};
        if (glob(pattern, GLOB_PERIOD, NULL, &matches) == GLOB_NOMATCH)
            text_printf(&trial->lines, "  nothing matches %s, which keep names\n", command->keep[at]);
        globfree(&matches);
    }
}

static void describe_rows(const struct drove_schema *schema, const struct command_rows *rows, struct text *lines)
{
    text_printf(lines, "Read:     %s row%s\n  %8s", number_as_count(rows->count).text, text_plural(rows->count),
                "tick");
    for (int at = 0; at < schema->stat_count; at++)
        text_printf(lines, "  %14s", schema->stats[at].name);
    for (size_t row = 0; row < rows->count; row++) {
        if (row == ROWS_AT_EACH_END && rows->count > 2 * ROWS_AT_EACH_END + 1) {
            text_printf(lines, "\n  %8s", "...");
            row = rows->count - ROWS_AT_EACH_END;
        }
        text_printf(lines, "\n  %8" PRIu32, rows->ticks[row]);
        for (int at = 0; at < schema->stat_count; at++)
            text_printf(lines, "  %*.9g", (int)larger(14, strlen(schema->stats[at].name)),
                        command_rows_at(rows, row)[at]);
    }
    text_puts(lines, "\n");
}

static int try_run(struct trial *trial, struct error *err)
{
    struct runner *runner =
        runner_create(trial->study, RUNNER_IN_SUBPROCESS, (struct drove_cancellation){must_end, trial});
    struct outcome *outcome = NULL;
    runner->site = (struct run_site){.runs_folder = trial->scratch.chars, .keeps_every_log = true};
    trial->began = clock_seconds();
    int rc = runner_do_run(runner, 0, &outcome, err);
    if (rc == 0 && *runner->job_error.text)
        rc = error_of_machine(err, "%s", runner->job_error.text);
    if (rc == 0 && !stop_is_asked()) {
        describe_folder(trial);
        describe_idle_patterns(trial);
        if (status_has_values(outcome->status))
            describe_rows(&trial->study->model->schema, command_runner_rows(runner), &trial->lines);
        text_printf(&trial->lines, "Status:   %s, in %s%s%s\n", status_names[outcome->status],
                    number_as_short_time(clock_seconds() - trial->began).text, outcome->note ? ": " : "",
                    outcome->note ? outcome->note : "");
        rc = outcome->status == STATUS_OK ? 0 : EXIT_SOME_RUNS;
    }
    outcome_destroy(outcome);
    runner_destroy(runner);
    return stop_is_asked() ? EXIT_STOPPED : rc;
}

static int check(struct trial *trial, const struct spec_source *source, void (*say)(const char *lines),
                 struct error *err)
{
    int rc = load_study(source, &(struct job_options){0}, &trial->study, err);
    if (rc)
        return rc;
    if (!command_of(trial->study))
        return error_at(err, NOWHERE, "the model of %s is not an existing program; to check one in C, give its FILE.c",
                        source->path);
    if ((rc = same_model_list_files(trial->study, err)))
        return rc;
    if (!scratch_make(&trial->scratch))
        return error_of_machine(err, "cannot make a folder under $TMPDIR: %s", strerror(errno));
    propose_middle(&trial->study->plan);
    describe_run(trial);
    say(trial->lines.chars);
    text_clear(&trial->lines);
    rc = try_run(trial, err);
    say(text_string(&trial->lines));
    return rc;
}

int program_check(const struct spec_source *source, void (*say)(const char *lines), struct error *err)
{
    struct trial trial = {0};
    stop_listen();
    int rc = check(&trial, source, say, err);
    if (rc == EXIT_STOPPED)
        scratch_remove(&trial.scratch);
    text_free(&trial.scratch);
    text_free(&trial.lines);
    study_destroy(trial.study);
    return rc;
}
