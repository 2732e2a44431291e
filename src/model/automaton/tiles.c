/* An automaton's tiles are bands of word rows, which share the world's planes. */
#include "model/automaton/automaton.h"

#include "base/alloc.h"

#include <stdlib.h>

struct tile {
    struct automaton_world *world;
    struct drove_lattice band;
};

static uint32_t tally_words(const struct drove_automaton_driver *driver)
{
    return drove_tally_length(driver->states, driver->counted, driver->neighbours, driver->census);
}

static struct tile_plan band_tile_plan(const struct world *any)
{
    const struct automaton_world *world = (const struct automaton_world *)any;
    return (struct tile_plan){
        /* Clusters need the whole grid at one tick, and take most of the time. */
        .most_tiles = world->driver->census & DROVE_BY_CLUSTERS ? 1 : (int)world->lattice.shape.rows,
        .step_passes = (int)drove_automaton_step_passes(world->driver),
        .act_passes = 1,
        .tally_passes = 1,
        .tally_reads_neighbours = (world->driver->census & BY_NEIGHBOURS) != 0,
        .tally_bytes = tally_words(world->driver) * sizeof(uint32_t),
    };
}

static uint32_t first_row_of(struct drove_lattice_shape shape, int index, int count)
{
    return (uint32_t)index * shape.rows / (uint32_t)count;
}

static void add_neighbour(struct neighbours *neighbours, int index, int other)
{
    for (int at = 0; at < neighbours->count; at++)
        if (neighbours->tiles[at] == other)
            return;
    if (other != index)
        neighbours->tiles[neighbours->count++] = other;
}

/* Word rows form a ring whatever the boundary, and the grid's last row also faces word row 0 from wherever it lies. */
static void find_neighbours(struct drove_lattice_shape shape, int index, int count, struct neighbours *neighbours)
{
    int with_last_row = count - 1;
    while (first_row_of(shape, with_last_row, count) > shape.last_row)
        with_last_row--;
    neighbours->count = 0;
    add_neighbour(neighbours, index, (index + count - 1) % count);
    add_neighbour(neighbours, index, (index + 1) % count);
    if (index == 0 || index == with_last_row)
        add_neighbour(neighbours, index, with_last_row - index);
}

static struct tile *band_cut(struct world *any, int index, int count, struct neighbours *neighbours)
{
    struct tile *tile = alloc_lines(1, sizeof *tile);
    tile->world = automaton_of(any);
    tile->band = tile->world->lattice;
    tile->band.first_row = first_row_of(tile->band.shape, index, count);
    tile->band.end_row = first_row_of(tile->band.shape, index + 1, count);
    find_neighbours(tile->band.shape, index, count, neighbours);
    return tile;
}

static void band_step(struct tile *tile, uint32_t tick_reached, int pass)
{
    const struct automaton_world *world = tile->world;
    struct drove_tick_span span = drove_tick_span_to(tick_reached);
    const struct automaton_period *period = automaton_period_at(world, span.tick);
    world->driver->span(&tile->band, period->values, period->table, &span, (uint32_t)pass, (uint32_t)pass + 1);
}

static void band_act(struct tile *tile, const struct scheduled_action *scheduled, uint32_t tick, int pass)
{
    (void)pass;
    if (!scheduled->setting_count)
        tile->world->driver->act(&tile->band, automaton_action_table(tile->world, scheduled), tick, scheduled->stream);
}

static void band_tally(struct tile *tile, void *tally, int pass)
{
    (void)pass;
    tile->world->driver->tally(&tile->band, tally);
}

static void band_stats(struct world *any, uint32_t tick, const void *const *tallies, int count, double *stats)
{
    struct automaton_world *world = automaton_of(any);
    uint32_t total[DROVE_MAX_TALLY] = {0}, words = tally_words(world->driver);
    for (int tile = 0; tile < count; tile++)
        for (uint32_t at = 0; at < words; at++)
            total[at] += ((const uint32_t *)tallies[tile])[at];
    automaton_measure_tally(world, tick, total, stats);
}

static void band_join(struct tile *tile)
{
    tile->world->lattice.front = tile->band.front;
    tile->world->lattice.back = tile->band.back;
    free(tile);
}

/* Only its stats can halt a run in tiles, and no tile makes those. */
static enum drove_halt band_halt_by(const struct world *world, uint32_t tick)
{
    (void)tick;
    return automaton_kind.halt(world);
}

const struct tiler automaton_tiler = {band_tile_plan, band_cut,  band_step,    band_act, band_tally,
                                      band_stats,     band_join, band_halt_by, NULL};
