#include "workers/device_supervisor.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/process.h"
#include "gpu/crash_marker.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

/* Each crash costs a start-up, so a device is given up after this many, unless it has worked for a while in between.
 * Runs that are blamed are counted apart from the crashes that it takes to find them. */
enum { MAX_BLAMED = 16, MAX_CRASHES = 256 };
#define COUNTS_RESET_AFTER_S 60

struct supervisor {
    struct device_subprocess *subprocess;
    const struct device_subprocess_options *options;
    struct run_queue *run_queue;
    int slots;
    bool is_busy; /* as the run queue was last told */
    /* The runs that the subprocess has. */
    uint64_t *held;
    size_t held_count;
    uint64_t lately_finished;
    /* Bisection. Suspects go a group at a time, lowest first, with nothing beside them. */
    struct ranges suspects;
    uint64_t group;      /* how many the subprocess was given, or 0 if it has ordinary runs */
    uint64_t span;       /* the lowest suspects, among which one is known to crash, or 0 */
    uint64_t next_group; /* while no span is known */
    int blamed, crashes;
    double started_at, group_sent_at;
    struct error why_given_up; /* or empty */
};

bool device_supervisor_note_crash(const struct device_subprocess *subprocess)
{
    if (!WIFSIGNALED(subprocess->status))
        return false;
    crash_marker_write(WTERMSIG(subprocess->status), subprocess->options.info->name);
    return true;
}

static void update_busy(struct supervisor *supervisor)
{
    bool is_busy = supervisor->held_count || supervisor->suspects.total;
    if (is_busy != supervisor->is_busy)
        run_queue_count_busy(supervisor->run_queue, is_busy ? 1 : -1);
    supervisor->is_busy = is_busy;
}

static void take_group(struct supervisor *supervisor, struct ranges *runs)
{
    uint64_t wanted = supervisor->span ? larger(supervisor->span / 2, 1) : supervisor->next_group;
    while (runs->total < wanted && supervisor->suspects.total)
        ranges_add(runs, ranges_take_low(&supervisor->suspects, wanted - runs->total));
    supervisor->group = runs->total;
    supervisor->group_sent_at = clock_seconds();
}

/* Beyond its slots it gets as many as have just finished, so that short runs do not wait for the next exchange, and
 * long ones are not kept from other engines. */
static void take_ready(struct supervisor *supervisor, struct ranges *runs)
{
    uint64_t slots = (uint64_t)supervisor->slots, room = slots + smaller(supervisor->lately_finished, slots);
    uint64_t wanted =
        run_queue_share(supervisor->run_queue, room - smaller(room, supervisor->held_count), supervisor->is_busy);
    for (struct range taken;
         runs->total < wanted && (taken = run_queue_take(supervisor->run_queue, wanted - runs->total)).count;)
        ranges_add(runs, taken);
}

static void record_sent(struct supervisor *supervisor, const struct ranges *runs)
{
    supervisor->held =
        alloc_resize(supervisor->held, supervisor->held_count + runs->total + 1, sizeof *supervisor->held);
    for (size_t at = runs->start; at < runs->end; at++)
        for (uint64_t offset = 0; offset < runs->items[at].count; offset++)
            supervisor->held[supervisor->held_count++] = runs->items[at].first + offset;
}

/* Returns false, and changes nothing, unless each is a different run that was held. A stray write may spoil one. */
static bool record_finished(struct supervisor *supervisor, const struct outcome_list *finished)
{
    if (finished->count == 0)
        return true;
    uint64_t *done = alloc_zeroed(finished->count, sizeof *done);
    uint64_t *left = alloc_zeroed(supervisor->held_count + 1, sizeof *left);
    size_t done_count = 0, left_count = 0;
    for (const struct outcome *outcome = finished->first; outcome; outcome = outcome->next)
        done[done_count++] = outcome->run;
    qsort(done, done_count, sizeof *done, number_order_counts);
    for (size_t at = 0; at < supervisor->held_count; at++)
        if (!bsearch(&supervisor->held[at], done, done_count, sizeof *done, number_order_counts))
            left[left_count++] = supervisor->held[at];
    bool is_sound = left_count + done_count == supervisor->held_count;
    if (is_sound) {
        memcpy(supervisor->held, left, left_count * sizeof *left);
        supervisor->held_count = left_count;
    }
    free(done);
    free(left);
    return is_sound;
}

static void suspect_held(struct supervisor *supervisor)
{
    for (size_t at = 0; at < supervisor->held_count; at++)
        ranges_add(&supervisor->suspects, (struct range){supervisor->held[at], 1});
    supervisor->held_count = 0;
    supervisor->group = 0;
}

/* No rule is called for this outcome, as the run's may crash here too. */
static void blame_lone_run(struct supervisor *supervisor)
{
    const struct study *study = supervisor->options->study;
    struct outcome *outcome = alloc_zeroed(1, outcome_size(&study->measure));
    struct outcome_list blamed = {0};
    struct note note;
    uint64_t run = supervisor->held[0];
    snprintf(note.text, sizeof note.text,
             "it crashed the process that drove %.80s with %.40s, as at a bad index in a rule",
             supervisor->options->info->name, process_describe(supervisor->subprocess->status).text);
    *outcome = (struct outcome){.note = strdup(note.text),
                                .run = run,
                                .seed = plan_run_seed(&study->plan, run),
                                .wall_ms = (clock_seconds() - supervisor->group_sent_at) * 1e3,
                                .status = STATUS_GPU_ERROR,
                                .stop_reason = STOP_FAULT,
                                .backend = BACKEND_OPENCL};
    for (size_t at = 0; at < measure_number_count(&study->measure); at++)
        outcome->numbers[at] = NAN;
    outcome_list_add(&blamed, outcome);
    run_queue_deliver(supervisor->run_queue, &blamed, (struct range){0});
    supervisor->held_count = 0;
    supervisor->blamed++;
}

/* The last that is left of several is not blamed, since work may still be in flight for a run that has ended. After a
 * run that is, the next goes alone too: a config's replicates are neighbours, and tend to crash alike. */
static void handle_crash(struct supervisor *supervisor)
{
    if (supervisor->group == 1)
        blame_lone_run(supervisor);
    supervisor->span = supervisor->held_count;
    supervisor->next_group = 1;
    suspect_held(supervisor);
    if (supervisor->blamed >= MAX_BLAMED)
        error_describe(&supervisor->why_given_up, NOWHERE, "%d runs of %s have crashed it", supervisor->blamed,
                       supervisor->options->study->entry->name);
    else if (++supervisor->crashes >= MAX_CRASHES)
        error_describe(&supervisor->why_given_up, NOWHERE, "it has crashed %d times", supervisor->crashes);
}

/* The subprocess exits by itself only where the job would have, as when the device hangs, and has said why. */
static void handle_end(struct supervisor *supervisor)
{
    const struct device_subprocess *subprocess = supervisor->subprocess;
    struct error err;
    if (run_queue_is_closed(supervisor->run_queue))
        return;
    if (device_supervisor_note_crash(subprocess)) {
        handle_crash(supervisor);
        return;
    }
    error_describe(&err, NOWHERE, "the subprocess for %s ended with %s", supervisor->options->info->name,
                   process_describe(subprocess->status).text);
    run_queue_fail(supervisor->run_queue, &err);
}

static void clear_group(struct supervisor *supervisor)
{
    supervisor->next_group = supervisor->span ? 1 : 2 * supervisor->group;
    supervisor->span -= smaller(supervisor->span, supervisor->group);
    supervisor->group = 0;
}

static void pass_on_warnings(const struct supervisor *supervisor, struct text *warnings)
{
    char *rest = NULL;
    for (const char *line = warnings->length ? strtok_r(warnings->chars, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        supervisor->options->interleaver->warn(line);
}

static void take_report(struct supervisor *supervisor, struct device_report *report)
{
    pass_on_warnings(supervisor, &report->warnings);
    if (!record_finished(supervisor, &report->finished)) {
        error_describe(&supervisor->why_given_up, NOWHERE, "it returned a run that it was not given");
        return;
    }
    supervisor->lately_finished = report->finished.count;
    if (report->finished.count && clock_seconds() - supervisor->started_at >= COUNTS_RESET_AFTER_S)
        supervisor->blamed = supervisor->crashes = 0;
    if (report->finished.count)
        run_queue_deliver(supervisor->run_queue, &report->finished, (struct range){0});
    if (supervisor->group && supervisor->held_count == 0)
        clear_group(supervisor);
    if (report->slots > 0 && report->slots != supervisor->slots) {
        run_queue_resize(supervisor->run_queue, (struct capacity){report->slots - supervisor->slots, 0});
        supervisor->slots = report->slots;
    }
    if (*report->failure.text)
        run_queue_fail(supervisor->run_queue, &report->failure);
    else if (report->is_lost)
        error_describe(&supervisor->why_given_up, NOWHERE, "it was lost");
}

/* Its warnings would repeat those of the first start. */
static void restart(struct supervisor *supervisor)
{
    struct interleaver_size size;
    struct text warnings = {0};
    struct error err;
    if (device_subprocess_start(supervisor->subprocess, supervisor->run_queue, &size, &warnings, &err) &&
        !run_queue_is_closed(supervisor->run_queue))
        supervisor->why_given_up = err;
    supervisor->started_at = clock_seconds();
    text_free(&warnings);
}

static void exchange(struct supervisor *supervisor)
{
    struct ranges runs = {0};
    struct device_report report = {0};
    if (supervisor->group == 0 && supervisor->suspects.total)
        take_group(supervisor, &runs);
    else if (supervisor->group == 0)
        take_ready(supervisor, &runs);
    record_sent(supervisor, &runs);
    update_busy(supervisor);
    if (supervisor->held_count &&
        device_subprocess_exchange(supervisor->subprocess, &runs, supervisor->run_queue, &report))
        take_report(supervisor, &report);
    else if (supervisor->held_count)
        handle_end(supervisor);
    outcome_list_free(&report.finished);
    text_free(&report.warnings);
    ranges_free(&runs);
}

static void give_up(struct supervisor *supervisor)
{
    struct error line;
    error_describe(&line, NOWHERE, "giving up %s, and leaving its runs to other devices or the cores: %.*s",
                   supervisor->options->info->name, (int)strcspn(supervisor->why_given_up.text, "\n"),
                   supervisor->why_given_up.text);
    supervisor->options->interleaver->warn(line.text);
    suspect_held(supervisor);
    while (supervisor->suspects.total)
        run_queue_deliver(supervisor->run_queue, &(struct outcome_list){0},
                          ranges_take_low(&supervisor->suspects, UINT64_MAX));
    update_busy(supervisor);
}

bool device_supervisor_work(struct device_subprocess *subprocess, struct run_queue *run_queue, int *slots)
{
    struct supervisor supervisor = {.subprocess = subprocess,
                                    .options = &subprocess->options,
                                    .run_queue = run_queue,
                                    .slots = *slots,
                                    .started_at = clock_seconds()};
    if (subprocess->child)
        process_bring_here(subprocess->child);
    while (!run_queue_is_closed(run_queue) && !*supervisor.why_given_up.text) {
        update_busy(&supervisor);
        if (!supervisor.is_busy && run_queue_ready(run_queue) == 0)
            run_queue_wait_for_runs(run_queue);
        else if (!subprocess->child)
            restart(&supervisor);
        else
            exchange(&supervisor);
    }
    device_subprocess_stop(subprocess);
    if (*supervisor.why_given_up.text)
        give_up(&supervisor);
    ranges_free(&supervisor.suspects);
    free(supervisor.held);
    *slots = supervisor.slots;
    return !*supervisor.why_given_up.text;
}
