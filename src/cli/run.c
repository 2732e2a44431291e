/* `drove run`. */
#include "base/clock.h"
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/given_spec.h"
#include "cli/job_options.h"
#include "cli/progress.h"
#include "cli/say.h"
#include "job/job.h"
#include "mpi/launcher.h"

#include <inttypes.h>
#include <stdlib.h>

struct printer {
    const struct comm *comm;
    struct arguments *arguments;
    struct job_options options;
    bool is_quiet;
    struct progress progress;
    struct events events;
};

static void print_start(void *context, const struct job_start *start)
{
    struct printer *printer = context;
    const struct job_options *options = &printer->options;
    struct text line = {0};
    printer->progress = (struct progress){.out = printer->is_quiet ? NULL : stderr,
                                          .is_terminal = launcher_shows_terminal(),
                                          .watched = start->watched,
                                          .may_end_early = start->study->precision.reducer != NULL,
                                          .runs = start->runs};
    say_study(start->study, &line);
    if (options->policy != POLICY_ASYNC)
        text_printf(&line, "; policy %s", policy_names[options->policy]);
    if (options->shard.count > 1)
        text_printf(&line, "; shard %" PRIu64 "/%" PRIu64 " has %s", options->shard.index, options->shard.count,
                    number_as_count(start->runs).text);
    if (start->slurm_stop_at > 0)
        text_printf(&line, "; stopping in %s, ahead of Slurm's limit",
                    number_as_time(start->slurm_stop_at - clock_seconds()).text);
    if (start->resumes)
        text_printf(&line, "; resuming with %s to do", number_as_count(start->pending).text);
    text_printf(&line, "\n%s", start->workers);
    if (!printer->is_quiet)
        terminal_write(stderr, line.chars);
    say_warnings(&start->study->warnings);
    say_warnings(start->warnings);
    text_free(&line);
    events_start(&printer->events, start, options->out, printer->comm->size);
}

static void print_reuse(void *context, const char *path, uint64_t runs)
{
    struct printer *printer = context;
    if (!printer->is_quiet)
        terminal_printf(stderr, "reused %s run%s of %s\n", number_as_count(runs).text, text_plural(runs), path);
    events_reuse(&printer->events, path, runs);
}

static void begin_pass(void *context, uint64_t done_before, uint64_t not_ok_before)
{
    struct printer *printer = context;
    printer->progress.done_before = done_before;
    printer->progress.not_ok_before = not_ok_before;
    progress_begin(&printer->progress, clock_seconds());
}

static void advance(void *context, const struct job_progress *latest)
{
    struct printer *printer = context;
    progress_update(&printer->progress, latest, clock_seconds());
    events_progress(&printer->events, &printer->progress);
}

static void end_pass(void *context)
{
    struct printer *printer = context;
    progress_end(&printer->progress, clock_seconds());
}

static void print_start_again(void *context)
{
    const struct printer *printer = context;
    if (!printer->is_quiet)
        fputs("the program prints ticks, so the job starts again with series; give run.steps to skip this\n", stderr);
}

static void print_stop(const struct printer *printer, const struct job_end *end)
{
    const struct job_options *options = &printer->options;
    if (end->checkpoints && !printer->is_quiet)
        terminal_printf(stderr, "%s run%s in progress will carry on from %s\n", number_as_count(end->checkpoints).text,
                        text_plural(end->checkpoints), end->checkpoints == 1 ? "its checkpoint" : "their checkpoints");
    terminal_printf(stderr, "stopped early with %s of %s runs saved in %s; to carry on",
                    number_as_count(end->done).text, number_as_count(end->runs).text, options->out);
    if (options->resume && getenv("SLURM_JOB_ID"))
        fputs(", submit the same job again\n", stderr);
    else
        terminal_printf(stderr, "%s:\n  %s%s\n", printer->comm->size > 1 ? ", give mpirun or srun" : "",
                        arguments_as_command(printer->arguments, OPTION_OVERWRITE), options->resume ? "" : " --resume");
}

static void print_finish(const struct printer *printer, const struct job_end *end)
{
    const char *out = printer->options.out;
    uint64_t spared = end->not_needed;
    if (!printer->is_quiet && end->how == JOB_ALREADY_FINISHED)
        terminal_printf(stderr, "finished: %s already holds all %s run%s\n", out, number_as_count(end->done).text,
                        text_plural(end->done));
    else if (!printer->is_quiet)
        terminal_printf(stderr, "finished %s run%s in %s%s%s%s; see 'drove show %s'\n",
                        number_as_count(end->done_now).text, text_plural(end->done_now),
                        number_as_time(end->seconds).text, spared ? ", with " : "",
                        spared ? number_as_count(spared).text : "", spared ? " not needed" : "", out);
    say_not_ok(end->not_ok, end->runs, out);
}

static void print_end(void *context, const struct job_end *end)
{
    struct printer *printer = context;
    events_keep_end(&printer->events, end);
    if (end->how == JOB_FINISHED || end->how == JOB_ALREADY_FINISHED)
        print_finish(printer, end);
    else if (end->how == JOB_STOPPED)
        print_stop(printer, end);
    else
        terminal_printf(stderr, "stopped before %s was %s; the same command starts again\n", printer->options.out,
                        end->how == JOB_STOPPED_ENLARGING ? "enlarged" : "created");
}

static void list_reused(struct job_options *options, struct arguments *arguments)
{
    const char **paths = arena_zeroed(&arguments->arena, (size_t)arguments->option_count + 1, sizeof *paths);
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (at->id == OPTION_REUSE)
            paths[options->reused_count++] = at->value;
    options->reused = paths;
}

static int run(struct printer *printer, struct error *err)
{
    const struct comm *comm = printer->comm;
    struct arguments *arguments = printer->arguments;
    struct job_options *options = &printer->options;
    struct spec_source source = {0};
    int rc = events_open(&printer->events, arguments_find(arguments, OPTION_PROGRESS), comm->rank, err);
    if (rc == 0 && (rc = job_options_read(options, arguments, comm->rank, comm->size, err)) == 0 && !options->out)
        rc = error_at(err, NOWHERE, "say where the results go, with --out FILE.h5");
    if ((rc = comm_agree(comm, rc, err)) || (rc = given_spec_read_once(comm, arguments, &source, err)))
        return rc;
    options->command_line = arguments_as_command(arguments, OPTIONS);
    list_reused(options, arguments);
    const struct job_listener listener = {.context = printer,
                                          .start = print_start,
                                          .reuse = print_reuse,
                                          .begin_pass = begin_pass,
                                          .advance = advance,
                                          .end_pass = end_pass,
                                          .start_again = print_start_again,
                                          .end = print_end,
                                          .warn = say_warnings,
                                          .warn_of_rank = say_warning_of_rank};
    return job_run(comm, &source, options, &listener, err);
}

int command_run(const struct comm *comm, struct arguments *arguments, struct error *err)
{
    struct printer printer = {
        .comm = comm, .arguments = arguments, .is_quiet = arguments_find(arguments, OPTION_QUIET) != NULL};
    int rc = run(&printer, err);
    events_close(&printer.events, rc, err);
    return rc;
}
