#include "cpu/lane.h"

#include "base/number.h"
#include "cpu/batch.h"
#include "cpu/tiling.h"
#include "runner/runner.h"
#include "trace/trace.h"

#include <math.h>
#include <stdlib.h>

/* A lane looks at the clock and the run queue, and lets other tasks in, after about this much work. */
#define SLICE_S 250e-6

/* Where a model's own code steps, any step may be far dearer than the last. */
enum { MAX_OPAQUE_STEPS = 32 };

struct lane {
    atomic_bool is_hungry;
    struct task task;
    _Alignas(LINE_BYTES) const struct lane_rules *rules;
    atomic_int *busy;
    struct batch batch;
    struct runner *runner;
    int home; /* the worker that the runner was last on */
    /* The run in progress, if there is one. */
    bool has_run, is_fresh;
    uint64_t run;
    enum stop_reason reason; /* STOP_NONE while it goes on */
    double began;
    double tick_s, latest_tick_s; /* what a tick costs one core: smoothed, and as last measured */
    struct tiling *tiling;
    int tiles, wanted_tiles;
};

/* The flag goes up before the run queue is asked, so stock that comes later is offered to this lane. */
static bool take_run(struct lane *lane, double now, uint64_t *run)
{
    while (!batch_next(&lane->batch, run)) {
        bool was_busy = lane->batch.taken.count > 0;
        atomic_store(&lane->is_hungry, true);
        bool is_busy = batch_renew(&lane->batch, now);
        if (is_busy != was_busy) {
            atomic_fetch_add_explicit(lane->busy, is_busy ? 1 : -1, memory_order_relaxed);
            run_queue_occupy(lane->rules->run_queue, is_busy ? 1 : -1);
        }
        if (!is_busy)
            return false;
        atomic_store(&lane->is_hungry, false);
    }
    return true;
}

static bool has_timed_out(const struct lane *lane, double now)
{
    return lane->rules->timeout_s > 0 && now - lane->began >= lane->rules->timeout_s;
}

static bool must_end(void *state)
{
    const struct lane *lane = state;
    return run_queue_is_closed(lane->rules->run_queue) ||
           (lane->rules->timeout_s > 0 && has_timed_out(lane, clock_seconds()));
}

/* NULL unless the lane's runs can be cut into tiles. */
static const struct tiler *tiler_of(const struct lane *lane)
{
    return lane->runner->stepper ? lane->runner->stepper->kind->tiler : NULL;
}

static int begin_run(struct lane *lane, uint64_t run, double now, struct error *err)
{
    bool started;
    if (!lane->runner)
        lane->runner = runner_create(lane->rules->study, RUNNER_FOR_JOB, (struct drove_cancellation){must_end, lane});
    else if (lane->home != task_worker())
        runner_move_here(lane->runner);
    lane->home = task_worker();
    lane->began = now;
    int rc = runner_begin(lane->runner, run, &started, err);
    if (rc)
        return rc;
    lane->has_run = lane->is_fresh = true;
    lane->run = run;
    lane->reason = started ? STOP_NONE : STOP_FAULT;
    lane->tick_s = lane->latest_tick_s = lane->runner->stepper ? stepper_step_guess_s(lane->runner->stepper) : SLICE_S;
    lane->tiles = lane->wanted_tiles = 1;
    lane->began = clock_seconds();
    return 0;
}

/* A run that a stop has cut short looks timed out, and must stay pending. So must one whose command was edited. */
static int end_run(struct lane *lane, double now, struct error *err)
{
    struct depends *depends = lane->rules->study->depends;
    bool must_repeat = false;
    lane->has_run = false;
    if (lane->reason == STOP_TIMEOUT && run_queue_is_closed(lane->rules->run_queue))
        return 0;
    int rc = depends ? depends_check(depends, lane->began, &must_repeat, err) : 0;
    if (rc)
        return rc;
    if (must_repeat)
        return begin_run(lane, lane->run, clock_seconds(), err);
    batch_finish(&lane->batch, runner_end(lane->runner, lane->reason, now - lane->began));
    return 0;
}

/* A slow reading may only mean that the thread was interrupted, so tiles follow it little by little. */
static void learn_tick_cost(struct lane *lane, double latest_s)
{
    lane->latest_tick_s = fmax(latest_s, 1e-9);
    lane->tick_s = fmin(lane->latest_tick_s, 1.5 * lane->tick_s);
}

/* Decide whether a run that has not ended goes on, and in how many tiles. */
static void review(struct lane *lane, double now)
{
    const struct lane_rules *rules = lane->rules;
    const struct tiler *tiler = tiler_of(lane);
    if (has_timed_out(lane, now))
        lane->reason = STOP_TIMEOUT;
    if (!tiler || lane->wanted_tiles != lane->tiles || rules->slowdown > 1)
        return;
    uint64_t runs =
        (uint64_t)atomic_load_explicit(lane->busy, memory_order_relaxed) + run_queue_ready(rules->run_queue);
    struct tile_plan tile_plan = tiler->tile_plan(lane->runner->stepper->world);
    double between_meetings_s =
        lane->tick_s / (tile_plan.all_meet ? tile_plan.step_passes + tile_plan.tally_passes : 1);
    lane->wanted_tiles = (rules->choose_tiles ? rules->choose_tiles : tiling_choose)(
        lane->tiles, tile_plan.most_tiles, between_meetings_s, rules->workers,
        (int)smaller(runs, (uint64_t)rules->lanes));
}

/* Keep the core, as a slower one would be kept, for longer than the work since `began` took. Returns the time. */
static double dawdle(struct lane *lane, double began, double now)
{
    for (double until = began + lane->rules->slowdown * (now - began);
         now < until && !run_queue_is_closed(lane->rules->run_queue);)
        now = clock_seconds();
    return now;
}

/* A large run's first slice has no step, so that it can be cut before it makes one. Returns the time. */
static double step_whole(struct lane *lane, double began)
{
    uint64_t steps = larger(!lane->is_fresh, (uint64_t)(SLICE_S / lane->latest_tick_s + 0.5));
    steps = tiler_of(lane) ? steps : smaller(steps, MAX_OPAQUE_STEPS);
    lane->is_fresh = false;
    lane->reason = runner_advance(lane->runner, steps);
    double now = clock_seconds();
    if (lane->reason == STOP_NONE && steps)
        learn_tick_cost(lane, (now - began) / (double)steps);
    if (lane->reason == STOP_NONE)
        review(lane, now);
    return now;
}

static void let_tiles_go(struct lane *lane)
{
    tiling_let_go(lane->tiling, lane->tick_s / fmin(lane->tiles, lane->rules->workers));
}

/* Returns true once the tiles have been joined: because the run has ended, or is to be cut differently. */
static bool conduct(struct lane *lane)
{
    double latest_s = 0;
    enum stop_reason reason = tiling_catch_up(lane->tiling, &latest_s);
    if (latest_s > 0)
        learn_tick_cost(lane, latest_s);
    if (reason != STOP_NONE)
        lane->reason = reason;
    if (lane->reason == STOP_NONE)
        review(lane, clock_seconds());
    if (lane->reason == STOP_NONE && lane->wanted_tiles == lane->tiles)
        let_tiles_go(lane);
    if (!tiling_is_at_rest(lane->tiling) || !tiling_disband(lane->tiling))
        return false;
    tiling_destroy(lane->tiling);
    run_queue_occupy(lane->rules->run_queue, 1 - lane->tiles);
    lane->tiling = NULL;
    lane->tiles = 1;
    lane->home = task_worker();
    return true;
}

static enum task_status cut(struct lane *lane)
{
    batch_hand_over(&lane->batch, INFINITY);
    lane->tiles = lane->wanted_tiles;
    lane->tiling = tiling_cut(lane->rules->executor, lane->runner->stepper, lane->tiles);
    run_queue_occupy(lane->rules->run_queue, lane->tiles - 1);
    let_tiles_go(lane);
    return TASK_WAITS;
}

static enum task_status lane_resume(void *state, struct error *err)
{
    struct lane *lane = state;
    if (run_queue_is_closed(lane->rules->run_queue) || (lane->tiling && !conduct(lane)))
        return TASK_WAITS;
    double now = clock_seconds();
    for (double resumed = now; now - resumed < SLICE_S / 2;) {
        double began = now;
        uint64_t run;
        if (!lane->has_run) {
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
        if (lane->rules->slowdown > 1)
            now = dawdle(lane, began, now);
        if (lane->reason != STOP_NONE && end_run(lane, now, err))
            return TASK_FAILS;
        if (trace_is_on) {
            struct range runs = lane->batch.taken;
            now = clock_seconds();
            trace_continue((struct trace_event){began, now, runs.first, (uint32_t)runs.count, TRACE_RUNS});
        }
    }
    batch_hand_over(&lane->batch, now);
    return TASK_YIELDS;
}

static void lane_release(void *state, enum task_end end)
{
    (void)end;
    struct lane *lane = state;
    batch_hand_over(&lane->batch, INFINITY);
    tiling_destroy(lane->tiling);
    runner_destroy(lane->runner);
}

static void lane_name(const void *state, struct text *out)
{
    const struct lane *lane = state;
    if (lane->has_run)
        text_printf(out, "the lane of run %s", number_as_count(lane->run).text);
}

struct lane *lane_create(const struct lane_rules *rules, atomic_int *busy)
{
    static const struct task_type lane_type = {lane_resume, lane_release, lane_name};
    struct lane *lane = alloc_lines(1, sizeof *lane);
    lane->rules = rules;
    lane->busy = busy;
    batch_init(&lane->batch, rules->run_queue);
    atomic_init(&lane->is_hungry, true);
    lane->task = task_create(rules->executor, &lane_type, lane);
    return lane;
}

void lane_destroy(struct lane *lane)
{
    if (lane)
        batch_free(&lane->batch);
    free(lane);
}

void lane_offer(struct lane *lane)
{
    if (atomic_load(&lane->is_hungry))
        task_wake(lane->task);
}

void lane_sweep(struct lane *lane, double now)
{
    batch_hand_over(&lane->batch, now);
}
