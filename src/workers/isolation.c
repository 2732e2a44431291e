#include "workers/isolation.h"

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
#define FORGIVEN_AFTER_S 60

struct isolation {
    struct subprocess *subprocess;
    const struct subprocess_options *options;
    struct run_queue *run_queue;
    int slots;
    bool is_occupied; /* as the run queue was last told */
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

bool isolation_note_crash(const struct subprocess *subprocess)
{
    if (!WIFSIGNALED(subprocess->status))
        return false;
    crash_marker_write(WTERMSIG(subprocess->status), subprocess->options.info->name);
    return true;
}

static void tell_occupied(struct isolation *isolation)
{
    bool is_occupied = isolation->held_count || isolation->suspects.total;
    if (is_occupied != isolation->is_occupied)
        run_queue_occupy(isolation->run_queue, is_occupied ? 1 : -1);
    isolation->is_occupied = is_occupied;
}

static void take_group(struct isolation *isolation, struct ranges *runs)
{
    uint64_t wanted = isolation->span ? larger(isolation->span / 2, 1) : isolation->next_group;
    while (runs->total < wanted && isolation->suspects.total)
        ranges_add(runs, ranges_take_low(&isolation->suspects, wanted - runs->total));
    isolation->group = runs->total;
    isolation->group_sent_at = clock_seconds();
}

/* Beyond its slots it gets as many as have just finished, so that short runs do not wait for the next exchange, and
 * long ones are not kept from other engines. */
static void take_ready(struct isolation *isolation, struct ranges *runs)
{
    uint64_t slots = (uint64_t)isolation->slots, room = slots + smaller(isolation->lately_finished, slots);
    uint64_t wanted =
        run_queue_share(isolation->run_queue, room - smaller(room, isolation->held_count), isolation->is_occupied);
    for (struct range taken;
         runs->total < wanted && (taken = run_queue_take(isolation->run_queue, wanted - runs->total)).count;)
        ranges_add(runs, taken);
}

static void hold(struct isolation *isolation, const struct ranges *runs)
{
    isolation->held = alloc_resize(isolation->held, isolation->held_count + runs->total + 1, sizeof *isolation->held);
    for (size_t at = runs->start; at < runs->end; at++)
        for (uint64_t offset = 0; offset < runs->items[at].count; offset++)
            isolation->held[isolation->held_count++] = runs->items[at].first + offset;
}

static int compare_runs(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Returns false, and changes nothing, unless each is a different run that was held. A stray write may spoil one. */
static bool release(struct isolation *isolation, const struct outcome_list *finished)
{
    if (finished->count == 0)
        return true;
    uint64_t *done = alloc_zeroed(finished->count, sizeof *done);
    uint64_t *left = alloc_zeroed(isolation->held_count + 1, sizeof *left);
    size_t done_count = 0, left_count = 0;
    for (const struct outcome *outcome = finished->first; outcome; outcome = outcome->next)
        done[done_count++] = outcome->run;
    qsort(done, done_count, sizeof *done, compare_runs);
    for (size_t at = 0; at < isolation->held_count; at++)
        if (!bsearch(&isolation->held[at], done, done_count, sizeof *done, compare_runs))
            left[left_count++] = isolation->held[at];
    bool is_sound = left_count + done_count == isolation->held_count;
    if (is_sound) {
        memcpy(isolation->held, left, left_count * sizeof *left);
        isolation->held_count = left_count;
    }
    free(done);
    free(left);
    return is_sound;
}

static void suspect_held(struct isolation *isolation)
{
    for (size_t at = 0; at < isolation->held_count; at++)
        ranges_add(&isolation->suspects, (struct range){isolation->held[at], 1});
    isolation->held_count = 0;
    isolation->group = 0;
}

/* No rule is called for this outcome, as the run's may crash here too. */
static void blame_lone_run(struct isolation *isolation)
{
    const struct study *study = isolation->options->study;
    struct outcome *outcome = alloc_zeroed(1, outcome_size(&study->measure));
    struct outcome_list blamed = {0};
    struct note note;
    uint64_t run = isolation->held[0];
    snprintf(note.text, sizeof note.text,
             "it crashed the process that drove %.80s with %.40s, as at a bad index in a rule",
             isolation->options->info->name, process_describe(isolation->subprocess->status).text);
    *outcome = (struct outcome){.note = strdup(note.text),
                                .run = run,
                                .seed = plan_run_seed(&study->plan, run),
                                .wall_ms = (clock_seconds() - isolation->group_sent_at) * 1e3,
                                .status = STATUS_GPU_ERROR,
                                .stop_reason = STOP_FAULT,
                                .backend = BACKEND_OPENCL};
    for (size_t at = 0; at < measure_number_count(&study->measure); at++)
        outcome->numbers[at] = NAN;
    outcome_list_add(&blamed, outcome);
    run_queue_deliver(isolation->run_queue, &blamed, (struct range){0});
    isolation->held_count = 0;
    isolation->blamed++;
}

/* The last that is left of several is not blamed, since work may still be in flight for a run that has ended. After a
 * run that is, the next goes alone too: a config's replicates are neighbours, and tend to crash alike. */
static void settle_crash(struct isolation *isolation)
{
    if (isolation->group == 1)
        blame_lone_run(isolation);
    isolation->span = isolation->held_count;
    isolation->next_group = 1;
    suspect_held(isolation);
    if (isolation->blamed >= MAX_BLAMED)
        error_describe(&isolation->why_given_up, NOWHERE, "%d runs of %s have crashed it", isolation->blamed,
                       isolation->options->study->entry->name);
    else if (++isolation->crashes >= MAX_CRASHES)
        error_describe(&isolation->why_given_up, NOWHERE, "it has crashed %d times", isolation->crashes);
}

/* The subprocess exits by itself only where the job would have, as when the device hangs, and has said why. */
static void settle_end(struct isolation *isolation)
{
    const struct subprocess *subprocess = isolation->subprocess;
    struct error err;
    if (run_queue_is_closed(isolation->run_queue))
        return;
    if (isolation_note_crash(subprocess)) {
        settle_crash(isolation);
        return;
    }
    error_describe(&err, NOWHERE, "the subprocess for %s ended with %s", isolation->options->info->name,
                   process_describe(subprocess->status).text);
    run_queue_fail(isolation->run_queue, &err);
}

static void acquit_group(struct isolation *isolation)
{
    isolation->next_group = isolation->span ? 1 : 2 * isolation->group;
    isolation->span -= smaller(isolation->span, isolation->group);
    isolation->group = 0;
}

static void pass_on_warnings(const struct isolation *isolation, struct text *warnings)
{
    char *rest = NULL;
    for (const char *line = warnings->length ? strtok_r(warnings->chars, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        isolation->options->interleaver->warn(line);
}

static void take_news(struct isolation *isolation, struct subprocess_news *news)
{
    pass_on_warnings(isolation, &news->warnings);
    if (!release(isolation, &news->finished)) {
        error_describe(&isolation->why_given_up, NOWHERE, "it returned a run that it was not given");
        return;
    }
    isolation->lately_finished = news->finished.count;
    if (news->finished.count && clock_seconds() - isolation->started_at >= FORGIVEN_AFTER_S)
        isolation->blamed = isolation->crashes = 0;
    if (news->finished.count)
        run_queue_deliver(isolation->run_queue, &news->finished, (struct range){0});
    if (isolation->group && isolation->held_count == 0)
        acquit_group(isolation);
    if (news->slots > 0 && news->slots != isolation->slots) {
        run_queue_resize(isolation->run_queue, (struct capacity){news->slots - isolation->slots, 0});
        isolation->slots = news->slots;
    }
    if (*news->failure.text)
        run_queue_fail(isolation->run_queue, &news->failure);
    else if (news->is_lost)
        error_describe(&isolation->why_given_up, NOWHERE, "it was lost");
}

/* Its warnings would repeat those of the first start. */
static void restart(struct isolation *isolation)
{
    struct interleaver_size size;
    struct text warnings = {0};
    struct error err;
    if (subprocess_start(isolation->subprocess, isolation->run_queue, &size, &warnings, &err) &&
        !run_queue_is_closed(isolation->run_queue))
        isolation->why_given_up = err;
    isolation->started_at = clock_seconds();
    text_free(&warnings);
}

static void exchange(struct isolation *isolation)
{
    struct ranges runs = {0};
    struct subprocess_news news = {0};
    if (isolation->group == 0 && isolation->suspects.total)
        take_group(isolation, &runs);
    else if (isolation->group == 0)
        take_ready(isolation, &runs);
    hold(isolation, &runs);
    tell_occupied(isolation);
    if (isolation->held_count && subprocess_exchange(isolation->subprocess, &runs, isolation->run_queue, &news))
        take_news(isolation, &news);
    else if (isolation->held_count)
        settle_end(isolation);
    outcome_list_free(&news.finished);
    text_free(&news.warnings);
    ranges_free(&runs);
}

static void give_up(struct isolation *isolation)
{
    struct error line;
    error_describe(&line, NOWHERE, "giving up %s, and leaving its runs to other devices or the cores: %.*s",
                   isolation->options->info->name, (int)strcspn(isolation->why_given_up.text, "\n"),
                   isolation->why_given_up.text);
    isolation->options->interleaver->warn(line.text);
    suspect_held(isolation);
    while (isolation->suspects.total)
        run_queue_deliver(isolation->run_queue, &(struct outcome_list){0},
                          ranges_take_low(&isolation->suspects, UINT64_MAX));
    tell_occupied(isolation);
}

bool isolation_work(struct subprocess *subprocess, struct run_queue *run_queue, int *slots)
{
    struct isolation isolation = {.subprocess = subprocess,
                                  .options = &subprocess->options,
                                  .run_queue = run_queue,
                                  .slots = *slots,
                                  .started_at = clock_seconds()};
    if (subprocess->child)
        process_bring_here(subprocess->child);
    while (!run_queue_is_closed(run_queue) && !*isolation.why_given_up.text) {
        tell_occupied(&isolation);
        if (!isolation.is_occupied && run_queue_ready(run_queue) == 0)
            run_queue_await_stock(run_queue);
        else if (!subprocess->child)
            restart(&isolation);
        else
            exchange(&isolation);
    }
    subprocess_stop(subprocess);
    if (*isolation.why_given_up.text)
        give_up(&isolation);
    ranges_free(&isolation.suspects);
    free(isolation.held);
    *slots = isolation.slots;
    return !*isolation.why_given_up.text;
}
