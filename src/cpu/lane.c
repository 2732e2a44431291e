#include "cpu/lane.h"

#include "base/number.h"
#include "cpu/batch.h"
#include "cpu/outage.h"
#include "cpu/parallel_loop.h"
#include "cpu/tiling.h"
#include "run/checkpoint.h"
#include "run/checkpoint_folder.h"
#include "runner/runner.h"
#include "trace/trace.h"

#include <math.h>
#include <stdlib.h>

/* A lane looks at the clock and the run queue, and lets other tasks in, after about this much work. */
#define SLICE_S 250e-6

/* Below this, the work would be done before a sleeping worker had woken to help. */
#define SHORTEST_SHARED_LOOP_S 200e-6

/* Where a model's own code steps, any step may be far dearer than the last. */
enum { MAX_OPAQUE_STEPS = 32 };

struct lane {
    atomic_bool is_idle;
    struct task task;
    _Alignas(LINE_BYTES) const struct lane_options *options;
    int index; /* among the rank's lanes */
    atomic_int *busy;
    struct batch batch;
    struct runner *runner;
    int last_worker; /* that the runner was on */
    /* The run in progress, if there is one. */
    bool has_run, is_first_slice;
    uint64_t run;
    enum stop_reason reason; /* STOP_NONE while it goes on */
    double began;
    double tick_s, latest_tick_s; /* what a tick costs one core: smoothed, and as last measured */
    struct tiling *tiling;
    int tiles, wanted_tiles;
    bool must_join; /* the tiles, so that the run can be saved */
};

/* The flag goes up before the run queue is asked, and the queue's lock orders the two. So runs that are added later
 * find it up, and wake this lane. */
static bool take_run(struct lane *lane, double now, uint64_t *run)
{
    while (!batch_next(&lane->batch, run)) {
        bool was_busy = lane->batch.taken.count > 0;
        atomic_store(&lane->is_idle, true);
        bool is_busy = batch_renew(&lane->batch, now);
        if (is_busy != was_busy) {
            atomic_fetch_add_explicit(lane->busy, is_busy ? 1 : -1, memory_order_relaxed);
            run_queue_count_busy(lane->options->run_queue, is_busy ? 1 : -1);
        }
        if (!is_busy)
            return false;
        atomic_store(&lane->is_idle, false);
    }
    return true;
}

static double worked_s(const struct lane *lane, double now)
{
    return lane->runner->earlier_s + now - lane->began;
}

static bool has_timed_out(const struct lane *lane, double now)
{
    return lane->options->timeout_s > 0 && worked_s(lane, now) >= lane->options->timeout_s;
}

static bool must_end(void *state)
{
    const struct lane *lane = state;
    return (run_queue_is_closed(lane->options->run_queue) && !checkpoint_has_grace(lane->options->study)) ||
           (lane->options->timeout_s > 0 && has_timed_out(lane, clock_seconds()));
}

static bool job_is_stopping(void *state)
{
    return run_queue_is_closed(((const struct lane *)state)->options->run_queue);
}

/* NULL unless the lane's runs can be cut into tiles. */
static const struct tiler *tiler_of(const struct lane *lane)
{
    return lane->runner->stepper ? lane->runner->stepper->kind->tiler : NULL;
}

static int choose_tiles(const struct lane *lane, int present, int most, double tick_s)
{
    const struct lane_options *options = lane->options;
    uint64_t runs =
        (uint64_t)atomic_load_explicit(lane->busy, memory_order_relaxed) + run_queue_ready(options->run_queue);
    return (options->choose_tiles ? options->choose_tiles : tiling_choose)(
        present, most, tick_s, options->workers, (int)smaller(larger(runs, 1), (uint64_t)options->lanes));
}

static void share_with_idle_workers(void *state, double work_s, loop_body *body, void *argument)
{
    const struct lane *lane = state;
    const struct lane_options *options = lane->options;
    bool may_pay = options->choose_tiles || (work_s >= SHORTEST_SHARED_LOOP_S && options->slowdown <= 1);
    int shares = may_pay ? choose_tiles(lane, 0, TILES_PER_WORKER * options->workers, work_s) : 1;
    if (shares > 1)
        parallel_loop_run(options->executor, options->workers, (uint32_t)shares, body, argument);
    else
        body(argument, 0, 1);
}

static void create_runner(struct lane *lane)
{
    lane->runner = runner_create(lane->options->study, RUNNER_FOR_JOB, (struct drove_cancellation){must_end, lane});
    lane->runner->job_is_stopping = job_is_stopping;
    if (lane->options->sites)
        lane->runner->site = lane->options->sites[lane->index];
    if (tiler_of(lane) && tiler_of(lane)->set_parallel_loop)
        tiler_of(lane)->set_parallel_loop(lane->runner->stepper->world,
                                          (struct parallel_loop){share_with_idle_workers, lane});
}

static int begin_run(struct lane *lane, uint64_t run, double now, struct error *err)
{
    bool started;
    if (!lane->runner)
        create_runner(lane);
    else if (lane->last_worker != task_worker())
        runner_move_here(lane->runner);
    lane->last_worker = task_worker();
    lane->began = now;
    int rc = runner_begin(lane->runner, run, &started, err);
    if (rc)
        return rc;
    lane->has_run = lane->is_first_slice = true;
    lane->run = run;
    lane->reason = started ? STOP_NONE : STOP_FAULT;
    lane->tick_s = lane->latest_tick_s = lane->runner->stepper ? stepper_step_guess_s(lane->runner->stepper) : SLICE_S;
    lane->tiles = lane->wanted_tiles = 1;
    lane->began = lane->runner->stepper ? lane->runner->stepper->started_at : clock_seconds();
    if (lane->options->outage_watch)
        outage_watch_note_start(lane->options->outage_watch, lane->began);
    return 0;
}

/* The runner is a new one, so that no process of the old one shares the lane's cores and GPUs with the check. */
static int check_for_outage(struct lane *lane, struct error *err)
{
    batch_flush(&lane->batch, INFINITY);
    runner_destroy(lane->runner);
    create_runner(lane);
    return outage_watch_check(lane->options->outage_watch, lane->runner, lane->options->timeout_s, err);
}

/* It stays pending. A runner with no stepper has saved what it could already. */
static void leave_run(struct lane *lane)
{
    const struct study *study = lane->options->study;
    lane->has_run = false;
    if (lane->reason == STOP_NONE && lane->runner->stepper)
        checkpoint_save_at_stop(lane->runner->stepper);
    if (study->checkpoints && study->model->kind == DROVE_KIND_SERIAL && !kind_can_save(study->model))
        atomic_store(&study->checkpoints->has_dropped_a_run, true);
}

/* A run that a stop has cut short looks timed out, and must stay pending. So must one whose command was edited. */
static int end_run(struct lane *lane, double now, struct error *err)
{
    struct depends *depends = lane->options->study->depends;
    bool must_repeat = false;
    lane->has_run = false;
    if (lane->reason == STOP_TIMEOUT &&
        (run_queue_is_closed(lane->options->run_queue) || checkpoint_job_is_stopping(lane->options->study))) {
        leave_run(lane);
        return 0;
    }
    if (*lane->runner->job_error.text)
        return error_of_machine(err, "%s", lane->runner->job_error.text);
    int rc = depends ? depends_check(depends, lane->began, &must_repeat, err) : 0;
    if (rc)
        return rc;
    if (must_repeat)
        return begin_run(lane, lane->run, clock_seconds(), err);
    struct outcome *outcome = runner_end(lane->runner, lane->reason, worked_s(lane, now));
    if (!lane->options->outage_watch || !outage_watch_take(lane->options->outage_watch, outcome, lane->began))
        batch_finish(&lane->batch, outcome);
    return 0;
}

/* A slow reading may only mean that the thread was interrupted, so tiles follow it little by little. */
static void learn_tick_cost(struct lane *lane, double latest_s)
{
    lane->latest_tick_s = fmax(latest_s, 1e-9);
    lane->tick_s = fmin(lane->latest_tick_s, 1.5 * lane->tick_s);
}

/* Decide whether a run that has not ended goes on, and in how many tiles. */
static void check_timeout_and_tiles(struct lane *lane, double now)
{
    const struct lane_options *options = lane->options;
    const struct tiler *tiler = tiler_of(lane);
    if (has_timed_out(lane, now))
        lane->reason = STOP_TIMEOUT;
    if (!tiler || lane->wanted_tiles != lane->tiles || options->slowdown > 1)
        return;
    struct tile_plan tile_plan = tiler->tile_plan(lane->runner->stepper->world);
    double between_barriers_s =
        lane->tick_s / (tile_plan.all_meet ? tile_plan.step_passes + tile_plan.tally_passes : 1);
    lane->wanted_tiles = choose_tiles(lane, lane->tiles, tile_plan.most_tiles, between_barriers_s);
}

/* Keep the core, as a slower one would be kept, for longer than the work since `began` took. Returns the time. */
static double slow_down(struct lane *lane, double began, double now)
{
    for (double until = began + lane->options->slowdown * (now - began);
         now < until && !run_queue_is_closed(lane->options->run_queue);)
        now = clock_seconds();
    return now;
}

/* A large run's first slice has no step, so that it can be cut before it makes one. Returns the time. */
static double step_whole(struct lane *lane, double began)
{
    uint64_t steps = larger(!lane->is_first_slice, (uint64_t)(SLICE_S / lane->latest_tick_s + 0.5));
    steps = tiler_of(lane) ? steps : smaller(steps, MAX_OPAQUE_STEPS);
    lane->is_first_slice = false;
    lane->reason = runner_advance(lane->runner, steps);
    double now = clock_seconds();
    if (lane->reason == STOP_NONE && steps)
        learn_tick_cost(lane, (now - began) / (double)steps);
    if (lane->reason == STOP_NONE)
        check_timeout_and_tiles(lane, now);
    return now;
}

static bool is_due_for_checkpoint(const struct lane *lane, double now)
{
    return lane->reason == STOP_NONE && lane->runner->stepper && checkpoint_is_due(lane->runner->stepper, now);
}

static void extend_horizon(struct lane *lane)
{
    tiling_extend_horizon(lane->tiling, lane->tick_s / fmin(lane->tiles, lane->options->workers));
}

/* Returns true once the tiles have been joined: because the run has ended, has a snapshot due, is to be saved, or is to
 * be cut differently. */
static bool supervise_tiles(struct lane *lane)
{
    double latest_s = 0;
    enum stop_reason reason = tiling_catch_up(lane->tiling, &latest_s);
    if (latest_s > 0)
        learn_tick_cost(lane, latest_s);
    if (reason != STOP_NONE)
        lane->reason = reason;
    double now = clock_seconds();
    if (lane->reason == STOP_NONE)
        check_timeout_and_tiles(lane, now);
    lane->must_join |= run_queue_is_closed(lane->options->run_queue) || is_due_for_checkpoint(lane, now);
    if (lane->reason == STOP_NONE && lane->wanted_tiles == lane->tiles && !lane->must_join)
        extend_horizon(lane);
    if (!tiling_is_paused(lane->tiling) || !tiling_end_tasks(lane->tiling))
        return false;
    tiling_destroy(lane->tiling);
    stepper_rest(lane->runner->stepper, lane->reason);
    run_queue_count_busy(lane->options->run_queue, 1 - lane->tiles);
    lane->tiling = NULL;
    lane->must_join = false;
    lane->tiles = 1;
    lane->last_worker = task_worker();
    return true;
}

static enum task_status cut(struct lane *lane)
{
    batch_flush(&lane->batch, INFINITY);
    lane->tiles = lane->wanted_tiles;
    lane->tiling = tiling_cut(lane->options->executor, lane->options->workers, lane->runner->stepper, lane->tiles);
    run_queue_count_busy(lane->options->run_queue, lane->tiles - 1);
    extend_horizon(lane);
    return TASK_WAITS;
}

static enum task_status lane_resume(void *state, struct error *err)
{
    struct lane *lane = state;
    if (lane->tiling && !supervise_tiles(lane))
        return TASK_WAITS;
    double now = clock_seconds();
    if (run_queue_is_closed(lane->options->run_queue)) {
        if (lane->has_run && lane->reason == STOP_NONE)
            leave_run(lane);
        return lane->has_run && end_run(lane, now, err) ? TASK_FAILS : TASK_WAITS;
    }
    if (lane->has_run && is_due_for_checkpoint(lane, now)) {
        checkpoint_save(lane->runner->stepper);
        now = clock_seconds();
    }
    for (double resumed = now; now - resumed < SLICE_S / 2;) {
        double began = now;
        uint64_t run;
        if (!lane->has_run) {
            if (lane->options->outage_watch && outage_watch_claim_check(lane->options->outage_watch))
                return check_for_outage(lane, err) ? TASK_FAILS : TASK_YIELDS;
            if (!take_run(lane, now, &run))
                return TASK_WAITS;
            if (begin_run(lane, run, now, err))
                return TASK_FAILS;
            now = lane->began;
        }
        if (lane->reason == STOP_NONE && lane->wanted_tiles > 1)
            return cut(lane);
        if (lane->reason == STOP_NONE)
            now = step_whole(lane, now);
        if (lane->options->slowdown > 1)
            now = slow_down(lane, began, now);
        if (lane->reason != STOP_NONE && end_run(lane, now, err))
            return TASK_FAILS;
        if (trace_is_on) {
            struct range runs = lane->batch.taken;
            now = clock_seconds();
            trace_continue((struct trace_event){began, now, runs.first, (uint32_t)runs.count, TRACE_RUNS});
        }
    }
    batch_flush(&lane->batch, now);
    return TASK_YIELDS;
}

static void lane_release(void *state, enum task_end end)
{
    (void)end;
    struct lane *lane = state;
    batch_flush(&lane->batch, INFINITY);
    tiling_destroy(lane->tiling);
    runner_destroy(lane->runner);
}

static void lane_name(const void *state, struct text *out)
{
    const struct lane *lane = state;
    if (lane->has_run)
        text_printf(out, "the lane of run %s", number_as_count(lane->run).text);
}

struct lane *lane_create(const struct lane_options *options, int index, atomic_int *busy)
{
    static const struct task_type lane_type = {lane_resume, lane_release, lane_name};
    struct lane *lane = alloc_lines(1, sizeof *lane);
    lane->options = options;
    lane->index = index;
    lane->busy = busy;
    batch_init(&lane->batch, options->run_queue);
    atomic_init(&lane->is_idle, true);
    lane->task = task_create(options->executor, &lane_type, lane);
    return lane;
}

void lane_destroy(struct lane *lane)
{
    if (lane)
        batch_free(&lane->batch);
    free(lane);
}

void lane_wake_if_idle(struct lane *lane)
{
    if (atomic_load(&lane->is_idle))
        task_wake(lane->task);
}

void lane_flush_if_late(struct lane *lane, double now)
{
    batch_flush(&lane->batch, now);
}
