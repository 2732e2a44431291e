/* What the engine asks of a model kind whose runs can be cut into tiles. No cut changes a result.
 *
 * Every tile goes through the same passes: the parts of a step, of an action, and of a tally that reads neighbours. A
 * tile makes a pass only once its neighbours have made the one before, so a pass may read whatever they wrote then. */
#ifndef MODEL_TILER_H
#define MODEL_TILER_H

#include "plan/plan.h"

enum { MAX_TILE_NEIGHBOURS = 8 };

/* A few tiles for each worker even out their costs. */
enum { TILES_PER_WORKER = 4 };

struct world;
struct tile;

struct tile_plan {
    int most_tiles;
    int step_passes, act_passes, tally_passes;
    bool all_meet; /* so that every tile is a neighbour, and none is listed */
    bool tally_reads_neighbours;
    size_t tally_bytes;
};

/* The other tiles that one reads or is read by, each listed once. */
struct neighbours {
    int count, tiles[MAX_TILE_NEIGHBOURS];
};

typedef void loop_body(void *argument, uint32_t share, uint32_t shares);

/* How a world that is whole borrows idle workers. `run` calls `body` for each share of work that would take one core
 * about `work_s`, and returns when all are done. */
struct parallel_loop {
    void (*run)(void *context, double work_s, loop_body *body, void *argument);
    void *context;
};

struct tiler {
    struct tile_plan (*tile_plan)(const struct world *world);
    /* Tile `index` of `count`. Until they are joined, the world may be used only for stats. */
    struct tile *(*cut)(struct world *world, int index, int count, struct neighbours *neighbours);
    void (*step)(struct tile *tile, uint32_t tick_reached, int pass);
    void (*act)(struct tile *tile, const struct scheduled_action *scheduled, uint32_t tick, int pass);
    void (*tally)(struct tile *tile, void *tally, int pass);
    /* From the tally of each tile, in order. */
    void (*stats)(struct world *world, uint32_t tick, const void *const *tallies, int count, double *stats);
    /* Free a tile. If all had made the same passes, the world is then whole, and in their state. */
    void (*join)(struct tile *tile);
    /* Whether a rule had ended the run by a tick that every tile has completed. */
    enum drove_halt (*halt_by)(const struct world *world, uint32_t tick);
    /* For starts and digests. May be NULL. */
    void (*set_parallel_loop)(struct world *world, struct parallel_loop loop);
};

#endif
