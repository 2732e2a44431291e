#include "cpu/tiling.h"

#include "base/number.h"
#include "cpu/team.h"
#include "trace/trace.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Below this length, moving rows between cores outweighs the gain. */
#define SHORTEST_TILE_S 10e-6

/* A timeout waits for the ticks that tiles have been let into. A lead of one would be a barrier. */
#define LEAD_S 10e-3
enum { SHORTEST_LEAD = 2 };

/* What a tile leaves for the owner at each tick. */
struct tick_report {
    double seconds;
    max_align_t tally[];
};

struct tile_task {
    /* Neighbours that have made the pass before this tile's next. They can be one pass ahead, so there are two counts,
     * for even and odd passes. */
    _Alignas(LINE_BYTES) atomic_int arrived[2];
    struct task task;
    _Alignas(LINE_BYTES) struct tiling *tiling;
    struct tile *tile;
    struct neighbours neighbours;
    struct cursor cursor;
    enum event event; /* the one that is next; EVENT_PAUSE between ticks */
    int pass, parity; /* the first is within the event */
    double seconds;   /* on this tick so far */
    char *reports;    /* a ring, by tick */
};

struct countdown {
    _Alignas(LINE_BYTES) atomic_int tiles;
};

struct tiling {
    struct countdown missing[TILING_LEAD]; /* by tick: the tiles that have yet to complete it */
    _Alignas(LINE_BYTES) _Atomic uint32_t horizon;
    atomic_bool has_blocked_tile;
    _Alignas(LINE_BYTES) struct stepper *stepper;
    const struct tiler *tiler;
    struct tile_plan tile_plan;
    size_t report_bytes;
    uint64_t run;
    struct task owner;
    struct tile_task *tiles;
    const void **tallies;
    struct team *team;  /* if all meet */
    struct task *tasks; /* the team's, or else one for each tile */
    int count, task_count, ended_tasks;
};

int tiling_choose(int present, int most, double tick_s, int workers, int runs)
{
    /* With nearly a run for each worker, tiles would cost more than the few idle ones could give. */
    if (5 * runs > 4 * workers)
        return 1;
    int for_workers = TILES_PER_WORKER * ((workers + runs - 1) / runs);
    int wanted = (int)fmax(1, fmin(fmin(most, for_workers), tick_s / SHORTEST_TILE_S));
    if (present == 1)
        return tick_s >= TILES_PER_WORKER * SHORTEST_TILE_S ? wanted : 1;
    return wanted >= 2 * present || 2 * wanted <= present ? wanted : present;
}

static struct tick_report *report_of(const struct tile_task *tile, uint32_t tick)
{
    return (struct tick_report *)(tile->reports + tick % TILING_LEAD * tile->tiling->report_bytes);
}

/* The flag and the horizon are sequentially consistent, so either the tile sees the new horizon or the owner sees
 * the flag. */
static bool may_step(struct tile_task *tile)
{
    struct tiling *tiling = tile->tiling;
    if (tile->cursor.tick < atomic_load(&tiling->horizon))
        return true;
    atomic_store(&tiling->has_blocked_tile, true);
    return tile->cursor.tick < atomic_load(&tiling->horizon);
}

static bool is_a_pass(const struct tile_task *tile)
{
    return tile->event == EVENT_STEP || tile->event == EVENT_ACTION ||
           (tile->event == EVENT_SAMPLE && tile->tiling->tile_plan.tally_reads_neighbours);
}

/* The acquires pair with tell_neighbours(), so that a pass reads what its neighbours wrote in the one before, and
 * overwrites nothing that they are still reading. */
static bool is_ready(struct tile_task *tile)
{
    if (tile->event == EVENT_PAUSE && may_step(tile))
        tile->event = stepper_next(tile->tiling->stepper, &tile->cursor, UINT64_MAX);
    return is_a_pass(tile) &&
           atomic_load_explicit(&tile->arrived[tile->parity], memory_order_acquire) == tile->neighbours.count;
}

static void do_event(struct tile_task *tile)
{
    const struct tiling *tiling = tile->tiling;
    struct cursor *cursor = &tile->cursor;
    int passes = tiling->tile_plan.tally_passes;
    if (tile->event == EVENT_STEP) {
        tiling->tiler->step(tile->tile, cursor->tick, tile->pass);
        passes = tiling->tile_plan.step_passes;
    } else if (tile->event == EVENT_ACTION) {
        tiling->tiler->act(tile->tile, cursor->scheduled, cursor->tick, tile->pass);
        passes = tiling->tile_plan.act_passes;
    } else {
        tiling->tiler->tally(tile->tile, report_of(tile, cursor->tick)->tally, tile->pass);
    }
    tile->pass = (tile->pass + 1) % passes;
    if (tile->pass == 0)
        tile->event = stepper_next(tiling->stepper, cursor, cursor->tick);
}

static void wake_all(const struct tiling *tiling)
{
    for (int index = 0; index < tiling->task_count; index++)
        task_wake(tiling->tasks[index]);
}

static void tell_neighbours(struct tile_task *tile)
{
    struct tiling *tiling = tile->tiling;
    for (int at = 0; at < tile->neighbours.count; at++) {
        struct tile_task *other = &tiling->tiles[tile->neighbours.tiles[at]];
        int arrived = atomic_fetch_add_explicit(&other->arrived[tile->parity], 1, memory_order_acq_rel) + 1;
        if (arrived == other->neighbours.count)
            task_wake(other->task);
    }
}

static void complete_tick(struct tile_task *tile)
{
    struct tiling *tiling = tile->tiling;
    report_of(tile, tile->cursor.tick)->seconds = tile->seconds;
    tile->seconds = 0;
    atomic_int *missing = &tiling->missing[tile->cursor.tick % TILING_LEAD].tiles;
    /* Releases the report to tiling_catch_up(), which acquires the count once it is 0. */
    if (atomic_fetch_sub_explicit(missing, 1, memory_order_acq_rel) == 1)
        task_wake(tiling->owner);
}

/* One pass, and the tally after it if that needs no neighbour. */
static void make_pass(struct tile_task *tile)
{
    double began = clock_seconds();
    do_event(tile);
    if (tile->event == EVENT_SAMPLE && !is_a_pass(tile))
        do_event(tile);
    tile->seconds += clock_seconds() - began;
    trace_span(TRACE_TILE, began, tile->tiling->run, (uint32_t)(tile - tile->tiling->tiles));
    if (tile->event == EVENT_PAUSE || tile->event == EVENT_END)
        complete_tick(tile);
}

static enum task_status tile_resume(void *state, struct error *err)
{
    (void)err;
    struct tile_task *tile = state;
    if (!is_ready(tile))
        return TASK_WAITS;
    /* Relaxed: no neighbour adds to this count again until it has been told of this pass. */
    atomic_store_explicit(&tile->arrived[tile->parity], 0, memory_order_relaxed);
    tile->parity ^= 1;
    make_pass(tile);
    tell_neighbours(tile);
    if (is_ready(tile))
        task_wake(tile->task);
    return TASK_WAITS;
}

static uint32_t make_pass_in_team(void *context, int index)
{
    const struct tiling *tiling = context;
    struct tile_task *tile = &tiling->tiles[index];
    if (tile->event == EVENT_PAUSE)
        tile->event = stepper_next(tiling->stepper, &tile->cursor, UINT64_MAX);
    make_pass(tile);
    return tile->event == EVENT_END ? UINT32_MAX : tile->event == EVENT_PAUSE ? tile->cursor.tick : 0;
}

static void team_name(const void *context, struct text *out)
{
    text_printf(out, "the tiles of run %s", number_as_count(((const struct tiling *)context)->run).text);
}

static void tile_name(const void *state, struct text *out)
{
    const struct tile_task *tile = state;
    text_printf(out, "tile %td of run %s at tick %u", tile - tile->tiling->tiles,
                number_as_count(tile->tiling->run).text, tile->cursor.tick);
}

static void create_tasks(struct tiling *tiling, struct executor *executor, int workers)
{
    static const struct task_type tile_type = {tile_resume, NULL, tile_name};
    tiling->task_count = tiling->tile_plan.all_meet && workers < tiling->count ? workers : tiling->count;
    tiling->tasks = alloc_zeroed((size_t)tiling->task_count, sizeof *tiling->tasks);
    if (tiling->tile_plan.all_meet) {
        struct team_work work = {.make_pass = make_pass_in_team,
                                 .name = team_name,
                                 .context = tiling,
                                 .tiles = tiling->count,
                                 .first_tick = tiling->stepper->cursor.tick,
                                 .horizon = &tiling->horizon,
                                 .has_waiting_task = &tiling->has_blocked_tile};
        tiling->team = team_create(executor, &work, tiling->tasks, tiling->task_count);
        return;
    }
    for (int index = 0; index < tiling->count; index++)
        tiling->tasks[index] = tiling->tiles[index].task = task_create(executor, &tile_type, &tiling->tiles[index]);
}

struct tiling *tiling_cut(struct executor *executor, int workers, struct stepper *stepper, int count)
{
    struct tiling *tiling = alloc_lines(1, sizeof *tiling);
    tiling->stepper = stepper;
    tiling->tiler = stepper->kind->tiler;
    tiling->tile_plan = tiling->tiler->tile_plan(stepper->world);
    tiling->report_bytes = ((sizeof(struct tick_report) + tiling->tile_plan.tally_bytes) / LINE_BYTES + 1) * LINE_BYTES;
    tiling->run = stepper->recorder.outcome->run;
    tiling->owner = task_self();
    tiling->count = count;
    tiling->tiles = alloc_lines((size_t)count, sizeof *tiling->tiles);
    tiling->tallies = alloc_zeroed((size_t)count, sizeof *tiling->tallies);
    atomic_init(&tiling->horizon, stepper->cursor.tick);
    atomic_init(&tiling->has_blocked_tile, true);
    for (int tick = 0; tick < TILING_LEAD; tick++)
        atomic_init(&tiling->missing[tick].tiles, count);
    for (int index = 0; index < count; index++) {
        struct tile_task *tile = &tiling->tiles[index];
        tile->tiling = tiling;
        tile->tile = tiling->tiler->cut(stepper->world, index, count, &tile->neighbours);
        tile->cursor = stepper->cursor;
        tile->event = EVENT_PAUSE;
        tile->reports = alloc_lines(TILING_LEAD, tiling->report_bytes);
        atomic_init(&tile->arrived[0], tile->neighbours.count);
    }
    create_tasks(tiling, executor, workers);
    return tiling;
}

/* A run that a rule has ended goes no further, wherever its tiles are. */
static enum stop_reason check_halt(struct tiling *tiling)
{
    struct stepper *stepper = tiling->stepper;
    enum drove_halt halt = tiling->tiler->halt_by(stepper->world, stepper->cursor.tick);
    stepper->cursor.ended |= halt != DROVE_HALT_NONE;
    return stop_reason_of_halt(halt);
}

static enum stop_reason take_sample(struct tiling *tiling, uint32_t tick)
{
    double stats[DROVE_MAX_STATS];
    for (int index = 0; index < tiling->count; index++)
        tiling->tallies[index] = report_of(&tiling->tiles[index], tick)->tally;
    tiling->tiler->stats(tiling->stepper->world, tick, tiling->tallies, tiling->count, stats);
    enum stop_reason reason = check_halt(tiling);
    return reason == STOP_NONE && sampler_push(&tiling->stepper->recorder.sampler, tick, stats) ? STOP_CONDITION
                                                                                                : reason;
}

enum stop_reason tiling_catch_up(struct tiling *tiling, double *tick_s)
{
    struct stepper *stepper = tiling->stepper;
    for (;;) {
        uint32_t tick = stepper->cursor.tick + 1;
        atomic_int *missing = &tiling->missing[tick % TILING_LEAD].tiles;
        if (stepper->cursor.ended || atomic_load_explicit(missing, memory_order_acquire))
            return STOP_NONE;
        /* Relaxed: no tile comes round to this count again until it has seen a later horizon. */
        atomic_store_explicit(missing, tiling->count, memory_order_relaxed);
        *tick_s = 0;
        for (int index = 0; index < tiling->count; index++)
            *tick_s += report_of(&tiling->tiles[index], tick)->seconds;
        for (enum event event; (event = stepper_next(stepper, &stepper->cursor, tick)) != EVENT_PAUSE;) {
            enum stop_reason reason = event == EVENT_END      ? STOP_STEPS
                                      : event == EVENT_SAMPLE ? take_sample(tiling, tick)
                                                              : check_halt(tiling);
            if (reason != STOP_NONE)
                return reason;
        }
    }
}

void tiling_extend_horizon(struct tiling *tiling, double tick_wall_s)
{
    const struct cursor *cursor = &tiling->stepper->cursor;
    const struct measure *measure = &tiling->stepper->study->measure;
    /* The digest is that of the tick where the run stops, so no tile may pass a sample that is yet to be judged. */
    uint64_t limit = measure->stop.set ? larger(cursor->next_sample, measure->stop.from) : UINT32_MAX;
    limit = smaller(limit, stepper_rest_tick(tiling->stepper));
    uint64_t lead = (uint64_t)fmax(SHORTEST_LEAD, fmin(LEAD_S / tick_wall_s, TILING_LEAD));
    uint32_t horizon = (uint32_t)smaller(cursor->tick + lead, limit);
    if (horizon <= atomic_load(&tiling->horizon))
        return;
    atomic_store(&tiling->horizon, horizon);
    if (atomic_exchange(&tiling->has_blocked_tile, false))
        wake_all(tiling);
}

bool tiling_is_paused(const struct tiling *tiling)
{
    return tiling->stepper->cursor.ended || tiling->stepper->cursor.tick == atomic_load(&tiling->horizon);
}

bool tiling_end_tasks(struct tiling *tiling)
{
    for (int index = tiling->ended_tasks; index < tiling->task_count; index++)
        task_cancel(tiling->tasks[index]);
    while (tiling->ended_tasks < tiling->task_count && task_await(tiling->tasks[tiling->ended_tasks]))
        tiling->ended_tasks++;
    return tiling->ended_tasks == tiling->task_count;
}

void tiling_destroy(struct tiling *tiling)
{
    if (!tiling)
        return;
    for (int index = 0; index < tiling->count; index++) {
        tiling->tiler->join(tiling->tiles[index].tile);
        free(tiling->tiles[index].reports);
    }
    team_destroy(tiling->team);
    free(tiling->tasks);
    free(tiling->tiles);
    free(tiling->tallies);
    free(tiling);
}
