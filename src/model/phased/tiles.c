/* The tiles of a grid, agent or network run each take a share of every phase, and all meet between passes. A pass is
 * one phase, or a series of those in DROVE_PHASES_OF_ONE_THREAD, which the first tile does alone. */
#include "model/phased/phased.h"

#include "base/alloc.h"
#include "base/number.h"
#include "phased/counters.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_MEMBERS_IN_A_TILE = 16 };

struct tile {
    struct phased_world *world;
    uint32_t index, count, tick;
    bool is_measured;
    uint32_t stage; /* of the step in hand, and the pass at which that stage began */
    int stage_began;
};

/* Tiles need a route before each phase in which several members may write to one place. */
static drove_phase_set with_routes(drove_phase_set phases)
{
    if (phases & DROVE_PHASES_OF_BINNING)
        phases ^= DROVE_PHASES_OF_BINNING | DROVE_PHASES_FROM(DROVE_PHASE_ROUTE_BINS, DROVE_PHASE_SORT_BINS);
    if (phases & DROVE_PHASE_BIT(DROVE_PHASE_RESOLVE))
        phases |= DROVE_PHASE_BIT(DROVE_PHASE_ROUTE_CLAIMS);
    if (phases & DROVE_PHASE_BIT(DROVE_PHASE_ADD_DEPOSITS))
        phases |= DROVE_PHASE_BIT(DROVE_PHASE_ROUTE_DEPOSITS);
    if (phases & DROVE_PHASE_BIT(DROVE_PHASE_COUNT_OCCUPANTS))
        phases |= DROVE_PHASE_BIT(DROVE_PHASE_ROUTE_OCCUPANTS);
    return phases;
}

/* The phases of one pass, or none if it is past the last. */
static drove_phase_set phases_of_pass(drove_phase_set phases, int pass)
{
    drove_phase_set found = 0;
    phases = with_routes(phases);
    for (int at = 0; at <= pass; at++) {
        drove_phase_set shared = phases & ~DROVE_PHASES_OF_ONE_THREAD, first_shared = shared & -shared;
        found = phases & (first_shared - 1) ? phases & (first_shared - 1) : first_shared;
        phases &= ~found;
    }
    return found;
}

static int passes_in(drove_phase_set phases)
{
    int passes = 0;
    while (phases_of_pass(phases, passes))
        passes++;
    return passes;
}

static size_t stats_bytes(const struct phased_world *world)
{
    return (size_t)world->model->schema.sample_length * sizeof(double);
}

/* A step starts by measuring the tick before, if its rules read that and it was not sampled. */
static int passes_before_step(const struct phased_world *world)
{
    return world->driver->reads_stats ? passes_in(DROVE_PHASES_OF_STATS) : 0;
}

static int passes_of_stages(const struct phased_world *world)
{
    int passes = 0;
    for (uint32_t stage = 0; stage < world->driver->stages; stage++)
        passes += passes_in(phased_step_phases(world, stage));
    return passes;
}

static struct tile_plan share_tile_plan(const struct world *any)
{
    const struct phased_world *world = (const struct phased_world *)any;
    const struct drove_store *store = world->store;
    return (struct tile_plan){
        .most_tiles = (int)larger(larger(store->capacity / FEWEST_MEMBERS_IN_A_TILE, store->height), 1),
        .step_passes = passes_before_step(world) + passes_of_stages(world),
        .act_passes = (int)larger((uint64_t)passes_in(world->driver->action_phases),
                                  (uint64_t)passes_in(phased_action_phases(world, DROVE_RULE_REWIRE))),
        .tally_passes = passes_in(DROVE_PHASES_OF_STATS),
        .all_meet = true,
        .tally_reads_neighbours = true,
        .tally_bytes = stats_bytes(world),
    };
}

static struct tile *share_cut(struct world *any, int index, int count, struct neighbours *neighbours)
{
    struct phased_world *world = phased_of(any);
    struct tile *tile = alloc_lines(1, sizeof *tile);
    *tile = (struct tile){world, (uint32_t)index, (uint32_t)count, world->tick, world->is_measured, 0, 0};
    neighbours->count = 0;
    if (index == 0 && world->model->kind == DROVE_KIND_AGENTS) {
        size_t units = drove_store_member_units(world->store->capacity) * larger(world->driver->accumulators, 1);
        world->routes = alloc_zeroed(units, sizeof *world->routes);
    }
    return tile;
}

/* In a network with SENSED_IF, each share of sensing may go through all the sensed nodes, so a worker gets only one. */
static uint32_t shares_of(const struct tile *tile, drove_phase_set phases)
{
    const struct drove_phased_driver *driver = tile->world->driver;
    if (phases == DROVE_PHASE_BIT(DROVE_PHASE_SENSE) && driver->edge_layers && driver->hides_members)
        return (uint32_t)larger(2, tile->count / TILES_PER_WORKER);
    return phases & DROVE_PHASES_OF_ONE_THREAD ? 1 : tile->count;
}

/* If there are fewer shares than tiles, they go to tiles that are evenly spaced. */
static void make_pass(const struct tile *tile, drove_phase_set all_phases, int pass, int rule, uint32_t stream)
{
    drove_phase_set phases = phases_of_pass(all_phases, pass);
    uint64_t shares = shares_of(tile, phases), share = (tile->index * shares + tile->count - 1) / tile->count;
    if (share * tile->count / shares == tile->index)
        phased_execute(tile->world, phases,
                       (struct drove_phase_args){tile->tick, stream, rule, (uint32_t)share, (uint32_t)shares,
                                                 tile->world->routes});
}

static void share_step(struct tile *tile, uint32_t tick_reached, int pass)
{
    int before = passes_before_step(tile->world);
    if (pass < before && !tile->is_measured)
        make_pass(tile, DROVE_PHASES_OF_STATS, pass, DROVE_RULE_NONE, DROVE_STREAM_STEP);
    if (pass < before)
        return;
    tile->tick = tick_reached;
    tile->is_measured = false;
    if (pass == before) {
        tile->stage = 0;
        tile->stage_began = pass;
    } else if (tile->stage + 1 < tile->world->driver->stages &&
               !phases_of_pass(phased_step_phases(tile->world, tile->stage), pass - tile->stage_began)) {
        tile->stage++;
        tile->stage_began = pass;
    }
    make_pass(tile, phased_step_phases(tile->world, tile->stage), pass - tile->stage_began, DROVE_RULE_STEP,
              drove_event_of_stage(tile->stage));
}

static void share_act(struct tile *tile, const struct scheduled_action *scheduled, uint32_t tick, int pass)
{
    (void)tick;
    if (pass == 0 && tile->index == 0)
        tile->world->store->keeps_partials = false;
    if (scheduled->setting_count && pass == 0 && tile->index == 0)
        plan_apply_settings(scheduled, tile->world->config, tile->world->store->values);
    if (scheduled->setting_count)
        return;
    make_pass(tile, phased_action_phases(tile->world, scheduled->action), pass, scheduled->action, scheduled->stream);
}

static void share_tally(struct tile *tile, void *tally, int pass)
{
    make_pass(tile, DROVE_PHASES_OF_STATS, pass, DROVE_RULE_NONE, DROVE_STREAM_STEP);
    tile->is_measured = true;
    if (tile->index == 0)
        memcpy(tally, drove_store_stats(tile->world->store), stats_bytes(tile->world));
}

static void share_stats(struct world *any, uint32_t tick, const void *const *tallies, int count, double *stats)
{
    (void)tick, (void)count;
    memcpy(stats, tallies[0], stats_bytes(phased_of(any)));
}

static void share_join(struct tile *tile)
{
    tile->world->tick = tile->tick;
    tile->world->is_measured = tile->is_measured;
    phased_write_note(tile->world);
    free(tile->world->routes);
    tile->world->routes = NULL;
    free(tile);
}

static enum drove_halt share_halt_by(const struct world *any, uint32_t tick)
{
    return phased_halt_by((const struct phased_world *)any, tick);
}

static void set_parallel_loop(struct world *world, struct parallel_loop loop)
{
    phased_of(world)->loop = loop;
}

const struct tiler phased_tiler = {share_tile_plan, share_cut,  share_step,    share_act,        share_tally,
                                   share_stats,     share_join, share_halt_by, set_parallel_loop};
