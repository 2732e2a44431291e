#include "cpu/team.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/spin.h"

#include <stdlib.h>

/* A task yields at the barrier for this long before it waits, since a worker that has slept can take longer to wake
 * than a pass lasts. */
#define SPIN_S 500e-6
enum { SPINS_PER_YIELD = 32 };

struct team_task {
    _Alignas(LINE_BYTES) _Atomic uint64_t taken; /* of its own tiles, by any task, over all the passes */
    _Atomic uint64_t next_pass;                  /* the first that it has not joined */
    int first_tile, tiles;
    _Alignas(LINE_BYTES) struct team *team;
    double idle_since; /* or 0 */
};

struct team {
    _Alignas(LINE_BYTES) _Atomic uint64_t tiles_done; /* over all the passes */
    _Alignas(LINE_BYTES) _Atomic uint64_t pass;
    _Atomic uint32_t tick; /* that the horizon must be beyond */
    _Alignas(LINE_BYTES) struct team_work work;
    struct team_task *states;
    const struct task *tasks;
    int count;
};

/* The tick may be of a later pass than the one that was read, but then that one has no tiles left. */
static bool find_open_pass(struct team_task *self, uint64_t *pass)
{
    struct team *team = self->team;
    *pass = atomic_load(&team->pass);
    return *pass >= atomic_load_explicit(&self->next_pass, memory_order_relaxed) &&
           atomic_load(&team->tick) < atomic_load(team->work.horizon);
}

/* A task that has joined the pass is left its last tile, since moving a tile's memory to another core and back can cost
 * more than the wait. All is relaxed, because it is the number of the pass that hands a tile over. */
static bool take_tile(struct team_task *from, bool is_own, uint64_t pass, int *tile)
{
    int left_to_it = !is_own && atomic_load_explicit(&from->next_pass, memory_order_relaxed) > pass;
    uint64_t before = pass * (uint64_t)from->tiles, taken = atomic_load_explicit(&from->taken, memory_order_relaxed);
    do {
        if (taken >= before + (uint64_t)(from->tiles - left_to_it))
            return false;
    } while (!atomic_compare_exchange_weak_explicit(&from->taken, &taken, taken + 1, memory_order_relaxed,
                                                    memory_order_relaxed));
    *tile = from->first_tile + (int)(taken - before);
    return true;
}

/* The pass and the flag are sequentially consistent, so either a task sees the new pass or its flag is seen here. */
static void open_pass(struct team *team, uint64_t pass, uint32_t tick)
{
    atomic_store_explicit(&team->tick, tick, memory_order_relaxed);
    atomic_store(&team->pass, pass);
    if (atomic_load(team->work.has_waiting_task) && atomic_exchange(team->work.has_waiting_task, false))
        for (int index = 0; index < team->count; index++)
            task_wake(team->tasks[index]);
}

static void share_in_pass(struct team_task *self, uint64_t pass)
{
    struct team *team = self->team;
    uint64_t done = 0;
    uint32_t tick = 0;
    atomic_store_explicit(&self->next_pass, pass + 1, memory_order_relaxed);
    for (int away = 0, own = (int)(self - team->states); away < team->count; away++)
        for (int tile; take_tile(&team->states[(own + away) % team->count], away == 0, pass, &tile); done++)
            tick = team->work.make_pass(team->work.context, tile);
    /* The last to add has acquired what every tile wrote, and releases that with the next pass. */
    if (done && atomic_fetch_add_explicit(&team->tiles_done, done, memory_order_acq_rel) + done ==
                    (pass + 1) * (uint64_t)team->work.tiles)
        open_pass(team, pass + 1, tick);
    self->idle_since = 0;
}

static enum task_status team_task_resume(void *state, struct error *err)
{
    (void)err;
    struct team_task *self = state;
    uint64_t pass;
    for (int spin = 0; spin < SPINS_PER_YIELD; spin++) {
        if (find_open_pass(self, &pass)) {
            share_in_pass(self, pass);
            return TASK_YIELDS;
        }
        spin_pause();
    }
    double now = clock_seconds();
    self->idle_since = self->idle_since > 0 ? self->idle_since : now;
    if (now - self->idle_since < SPIN_S)
        return TASK_YIELDS;
    atomic_store(self->team->work.has_waiting_task, true);
    return find_open_pass(self, &pass) ? TASK_YIELDS : TASK_WAITS;
}

static void team_task_name(const void *state, struct text *out)
{
    const struct team_work *work = &((const struct team_task *)state)->team->work;
    work->name(work->context, out);
}

struct team *team_create(struct executor *executor, const struct team_work *work, struct task *tasks, int count)
{
    static const struct task_type task_type = {team_task_resume, NULL, team_task_name};
    struct team *team = alloc_lines(1, sizeof *team);
    team->work = *work;
    team->states = alloc_lines((size_t)count, sizeof *team->states);
    team->tasks = tasks;
    team->count = count;
    atomic_init(&team->tick, work->first_tick);
    for (int index = 0; index < count; index++) {
        struct team_task *state = &team->states[index];
        state->team = team;
        state->first_tile = work->tiles * index / count;
        state->tiles = work->tiles * (index + 1) / count - state->first_tile;
        tasks[index] = task_create(executor, &task_type, state);
    }
    return team;
}

void team_destroy(struct team *team)
{
    if (team)
        free(team->states);
    free(team);
}
