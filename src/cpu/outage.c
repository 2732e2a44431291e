#include "cpu/outage.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "runner/command/command.h"
#include "runner/command/runs_folder.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A program may fail at random, so one failed check is not enough. While MOST_HELD wait, no run starts. */
enum { FEWEST_CHECKS = 3, MOST_HELD = 16384 };

struct held_run {
    struct outcome *outcome;
    double ended;
};

/* Which run a check makes. The entry is NULL unless the study is a search. */
struct chosen_run {
    uint64_t run;
    struct proposals_entry *entry;
};

struct outage_watch {
    const struct study *study;
    struct run_queue *run_queue;
    const char *runs_folder;
    uint64_t limit;
    /* These spare a run that succeeds the lock. */
    _Atomic size_t held_count;
    _Atomic double good_ms; /* what the good run took, or infinity if that is not known */
    atomic_bool wants_check;
    pthread_mutex_t lock;
    struct held_run *held; /* the oldest first */
    struct chosen_run good;
    bool has_good, is_checking, is_needed, has_given_up;
    bool a_check_has_failed, has_redone; /* since failures were last released */
    uint64_t threshold;                  /* of held runs, for a check. It doubles through a region that truly fails */
    uint64_t failed_checks, probes, held_by_all;
    _Atomic uint64_t unchecked; /* failures that a sweep has saved since its last success */
    double last_start;
};

static struct proposals_entry *new_entry(const struct study *study)
{
    return study->plan.proposals.entries ? alloc_zeroed(1, study->plan.proposals.entry_bytes) : NULL;
}

struct outage_watch *outage_watch_create(const struct study *study, struct run_queue *run_queue,
                                         const char *runs_folder)
{
    const struct command *command = command_of(study);
    if (!command || command->stop_after_failures == 0)
        return NULL;
    struct outage_watch *watch = alloc_lines(1, sizeof *watch);
    watch->study = study;
    watch->run_queue = run_queue;
    watch->runs_folder = runs_folder;
    watch->limit = watch->threshold = command->stop_after_failures;
    watch->good.entry = new_entry(study);
    atomic_init(&watch->good_ms, INFINITY);
    pthread_mutex_init(&watch->lock, NULL);
    return watch;
}

void outage_watch_destroy(struct outage_watch *watch)
{
    if (!watch)
        return;
    for (size_t at = 0; at < watch->held_count; at++)
        outcome_destroy(watch->held[at].outcome);
    pthread_mutex_destroy(&watch->lock);
    free(watch->held);
    free(watch->good.entry);
    free(watch);
}

/* The caller holds the lock, in all the static functions from here on but the two that make a check. */

static uint64_t failures_in_a_row(const struct outage_watch *watch)
{
    return watch->unchecked + larger(watch->held_count, watch->held_by_all) + watch->failed_checks;
}

static void unlock(struct outage_watch *watch)
{
    bool is_due = watch->is_needed || watch->failed_checks || watch->held_count >= watch->threshold;
    watch->wants_check = watch->held_count && is_due && !watch->is_checking && !watch->has_given_up;
    run_queue_pause(watch->run_queue, watch->has_given_up || watch->held_count >= MOST_HELD);
    pthread_mutex_unlock(&watch->lock);
}

/* Let go of the runs that failed before a time. If a check has failed too, an outage may have come and gone, so they
 * are done again and not saved. That is not done twice running, or the job might never end. */
static void release(struct outage_watch *watch, double before)
{
    bool redoes = watch->a_check_has_failed && !watch->has_redone;
    struct outcome_list failed = {0};
    struct arena arena = {0};
    size_t count = 0;
    for (; count < watch->held_count && watch->held[count].ended <= before; count++)
        outcome_list_add(&failed, watch->held[count].outcome);
    if (count == 0)
        return;
    watch->held_count -= count;
    memmove(watch->held, watch->held + count, watch->held_count * sizeof *watch->held);
    watch->failed_checks = 0;
    watch->is_needed = watch->has_given_up = watch->a_check_has_failed = false;
    watch->has_redone = redoes;
    run_queue_hold(watch->run_queue, -(int64_t)count);
    for (const struct outcome *outcome = failed.first; outcome && redoes; outcome = outcome->next) {
        if (watch->runs_folder)
            runs_folder_forget_run(
                runs_folder_of_run(watch->runs_folder, outcome->run, watch->study->plan.replicates, &arena));
        run_queue_deliver(watch->run_queue, &(struct outcome_list){0}, (struct range){outcome->run, 1});
    }
    if (redoes)
        outcome_list_free(&failed);
    else
        run_queue_deliver(watch->run_queue, &failed, (struct range){0});
    arena_free(&arena);
}

/* Checks that failed before there was one say nothing. */
static void set_good_run(struct outage_watch *watch, uint64_t run, const void *entry, double wall_ms)
{
    if (!watch->has_good) {
        watch->is_needed |= watch->failed_checks > 0;
        watch->failed_checks = 0;
        watch->has_given_up = false;
    }
    watch->has_good = true;
    watch->good_ms = wall_ms;
    watch->good.run = run;
    if (entry && watch->good.entry)
        memcpy(watch->good.entry, entry, watch->study->plan.proposals.entry_bytes);
}

void outage_watch_note_start(struct outage_watch *watch, double now)
{
    if (watch->held_count == 0)
        return;
    pthread_mutex_lock(&watch->lock);
    watch->last_start = now;
    pthread_mutex_unlock(&watch->lock);
}

bool outage_watch_take(struct outage_watch *watch, struct outcome *outcome, double began)
{
    const struct plan *plan = &watch->study->plan;
    bool has_failed = !status_has_values(outcome->status), is_quicker = outcome->wall_ms < watch->good_ms / 2;
    if (!has_failed && !is_quicker && watch->held_count == 0 && watch->unchecked == 0)
        return false;
    pthread_mutex_lock(&watch->lock);
    if (has_failed) {
        watch->held = alloc_resize(watch->held, round_up(watch->held_count + 1, 256), sizeof *watch->held);
        watch->held[watch->held_count++] = (struct held_run){outcome, clock_seconds()};
        run_queue_hold(watch->run_queue, 1);
    } else {
        if (is_quicker)
            set_good_run(watch, outcome->run,
                         watch->good.entry ? proposals_entry(&plan->proposals, outcome->run / plan->replicates) : NULL,
                         outcome->wall_ms);
        watch->threshold = watch->limit;
        watch->unchecked = 0;
        release(watch, began);
    }
    unlock(watch);
    return has_failed;
}

bool outage_watch_claim_check(struct outage_watch *watch)
{
    if (!watch->wants_check)
        return false;
    pthread_mutex_lock(&watch->lock);
    bool is_claimed = watch->wants_check;
    watch->is_checking |= is_claimed;
    unlock(watch);
    return is_claimed;
}

/* Multiples of the golden ratio spread evenly, however many are taken. The first is the study's last run. */
static void choose_probe(struct outage_watch *watch, struct chosen_run *chosen)
{
    const struct plan *plan = &watch->study->plan;
    uint64_t probe = watch->probes++, runs = plan_runs(plan);
    double fraction = fmod((double)probe * 0.6180339887498949, 1);
    chosen->run = runs - 1 - smaller((uint64_t)(fraction * (double)runs), runs - 1);
    if (!chosen->entry)
        return;
    chosen->entry->config = chosen->run / plan->replicates;
    for (int at = 0; at < plan->blocks->factor_count; at++) {
        uint64_t bits = drove_hash_mix(drove_hash_mix(probe + 1) + (uint64_t)at);
        chosen->entry->values[at] = factor_at(&plan->blocks->factors[at], (double)(bits >> 11) * 0x1p-53);
    }
}

/* Probes take turns with the good run, since a program may refuse to make one run twice. */
static void choose_check(struct outage_watch *watch, struct chosen_run *chosen)
{
    if (!watch->has_good || watch->failed_checks % 2) {
        choose_probe(watch, chosen);
        return;
    }
    chosen->run = watch->good.run;
    if (chosen->entry)
        memcpy(chosen->entry, watch->good.entry, watch->study->plan.proposals.entry_bytes);
}

static void learn_from_check(struct outage_watch *watch, bool has_passed, double began)
{
    if (has_passed) {
        watch->unchecked = 0;
        if (watch->held_count >= watch->threshold)
            watch->threshold = smaller(2 * watch->threshold, MOST_HELD);
        release(watch, began);
    } else if (watch->held_count && watch->held[0].ended <= began) {
        uint64_t failed = ++watch->failed_checks, in_a_row = failures_in_a_row(watch);
        watch->a_check_has_failed = true;
        watch->has_given_up = failed >= FEWEST_CHECKS && (watch->has_good ? in_a_row : failed) >= watch->limit;
    }
}

struct check {
    struct outage_watch *watch;
    const struct runner *like;
    double timeout_s, began;
};

static bool check_is_pointless(void *context)
{
    const struct check *check = context;
    return check->watch->held_count == 0 || runner_job_is_stopping(check->like);
}

static bool check_must_end(void *context)
{
    const struct check *check = context;
    return (check->timeout_s > 0 && clock_seconds() - check->began >= check->timeout_s) || check_is_pointless(context);
}

/* On a copy of the study, since a search's own proposals belong to the runs in flight. It leaves no file. */
static int do_check(struct check *check, struct chosen_run chosen, struct outcome **outcome, struct error *err)
{
    struct study study = *check->watch->study;
    study.checkpoints = NULL;
    study.plan.proposals.entries = (char *)chosen.entry;
    study.plan.proposals.length = 1;
    struct runner *runner = runner_create(&study, RUNNER_FOR_JOB, (struct drove_cancellation){check_must_end, check});
    runner->site = check->like->site;
    runner->site.runs_folder = NULL;
    runner->job_is_stopping = check_is_pointless;
    bool started;
    int rc = runner_begin(runner, chosen.run, &started, err);
    /* Only now, since a worker's start counts against no run's timeout. */
    check->began = clock_seconds();
    if (rc == 0)
        *outcome = runner_end(runner, started ? runner_advance(runner, study.measure.last_tick + 1ULL) : STOP_FAULT, 0);
    runner_destroy(runner);
    return rc;
}

int outage_watch_check(struct outage_watch *watch, const struct runner *like, double timeout_s, struct error *err)
{
    struct check check = {watch, like, timeout_s, 0};
    struct chosen_run chosen = {.entry = new_entry(watch->study)};
    struct outcome *outcome = NULL;
    pthread_mutex_lock(&watch->lock);
    choose_check(watch, &chosen);
    pthread_mutex_unlock(&watch->lock);
    run_queue_occupy(watch->run_queue, 1);
    double began = clock_seconds();
    int rc = do_check(&check, chosen, &outcome, err);
    pthread_mutex_lock(&watch->lock);
    if (rc == 0 && !check_is_pointless(&check)) {
        learn_from_check(watch, status_has_values(outcome->status), began);
        if (status_has_values(outcome->status))
            set_good_run(watch, chosen.run, chosen.entry, 1e3 * (clock_seconds() - check.began));
    }
    watch->is_checking = false;
    unlock(watch);
    run_queue_occupy(watch->run_queue, -1);
    outcome_destroy(outcome);
    free(chosen.entry);
    return rc;
}

void outage_watch_poll(struct outage_watch *watch, bool is_dry, uint64_t held_by_all)
{
    pthread_mutex_lock(&watch->lock);
    watch->held_by_all = held_by_all;
    /* A run that started after the last failure will settle the matter. */
    if (is_dry && watch->held_count && watch->last_start <= watch->held[watch->held_count - 1].ended) {
        const struct study *study = watch->study;
        watch->is_needed |= study->search.method || study->precision.reducer || watch->failed_checks ||
                            watch->is_checking || failures_in_a_row(watch) >= watch->limit;
        if (!watch->is_needed) {
            watch->unchecked += watch->held_count;
            release(watch, INFINITY);
        }
    }
    unlock(watch);
    if (watch->wants_check)
        run_queue_wake_lanes(watch->run_queue);
}

bool outage_watch_knows_good_run(struct outage_watch *watch)
{
    pthread_mutex_lock(&watch->lock);
    bool has_good = watch->has_good;
    pthread_mutex_unlock(&watch->lock);
    return has_good;
}

void outage_watch_write_good_run(struct outage_watch *watch, struct text *bytes)
{
    pthread_mutex_lock(&watch->lock);
    if (watch->has_good)
        text_add(bytes, (const char *)&watch->good.run, sizeof watch->good.run);
    if (watch->has_good && watch->good.entry)
        text_add(bytes, (const char *)watch->good.entry, watch->study->plan.proposals.entry_bytes);
    pthread_mutex_unlock(&watch->lock);
}

void outage_watch_learn_good_run(struct outage_watch *watch, const char *bytes)
{
    uint64_t run;
    memcpy(&run, bytes, sizeof run);
    pthread_mutex_lock(&watch->lock);
    if (!watch->has_good)
        set_good_run(watch, run, bytes + sizeof run, INFINITY);
    unlock(watch);
}

bool outage_watch_wants_stop(struct outage_watch *watch, bool is_any_running)
{
    pthread_mutex_lock(&watch->lock);
    bool wants_stop = watch->has_given_up && (watch->has_good || !is_any_running);
    pthread_mutex_unlock(&watch->lock);
    return wants_stop;
}

void outage_watch_explain(struct outage_watch *watch, struct text *line)
{
    pthread_mutex_lock(&watch->lock);
    if (watch->has_given_up) {
        const struct outcome *last = watch->held[watch->held_count - 1].outcome;
        uint64_t failures = larger(watch->held_count, watch->held_by_all);
        text_printf(line, "%s run%s in a row failed, and so did %s, so the job stops and saves none of them. ",
                    number_as_count(failures).text, text_plural(failures),
                    watch->has_good ? "a run that had succeeded before" : "others from all over the study");
        text_printf(line, "The last: %s. ", last->note ? last->note : "");
        if (watch->runs_folder)
            text_printf(line, "Logs are in %s. ", watch->runs_folder);
        text_printf(line, "If these failures are real results, set stop_after_failures = 0 in [%s]",
                    command_of(watch->study)->table);
    }
    pthread_mutex_unlock(&watch->lock);
}
