/* The automaton kind: everything about it that is the same for every model and is not a hot loop. */
#ifndef MODEL_AUTOMATON_AUTOMATON_H
#define MODEL_AUTOMATON_AUTOMATON_H

#include "automaton/driver.h"
#include "model/guard.h"
#include "model/kind.h"

/* An automaton's first parameters, and its one input. */
enum { AUTOMATON_WIDTH, AUTOMATON_HEIGHT };
enum { AUTOMATON_INITIAL };

extern const struct tiler automaton_tiler;

/* What holds from tick 0, or from an action that sets parameters, until the next such action. */
struct automaton_period {
    uint32_t first_tick;
    const struct drove_move_table *table; /* of its steps */
    double values[DROVE_MAX_VALUES];
};

struct automaton_world {
    const struct drove_schema *schema;
    const struct input *inputs;
    const struct drove_automaton_driver *driver;
    const struct plan *plan;
    const struct raster *initial; /* or NULL */
    struct drove_lattice lattice;
    size_t capacity;                  /* of lattice.words, in bytes */
    struct automaton_period *periods; /* in order */
    int period_count;
    double config[MAX_COLUMNS]; /* that those and the tables are for */
    bool tabulated;
    size_t table_bytes;              /* from one table to the next */
    struct drove_move_table *tables; /* the first period's, and then as automaton_table_index() says */
    struct drove_cancellation cancellation;
    enum drove_halt halt;
    struct note *note;
};

/* The first part of a start, which is all that a device needs of the host. Returns false if the world has halted. */
bool automaton_tabulate(struct automaton_world *world, const double *values, struct note *note);

/* For a cell whose initial chances are impossible. */
void automaton_describe_bad_cell(uint32_t x, uint32_t y, struct note *note);

/* Call the model's measure(), and survive it. */
struct guard_verdict automaton_stats(const struct drove_automaton_driver *driver, const double *values, uint32_t tick,
                                     const uint32_t *tally, double *stats, struct drove_cancellation cancellation);
/* The same for a world, which halts if the rule does not return. */
void automaton_measure_tally(struct automaton_world *world, uint32_t tick, const uint32_t *tally, double *stats);

/* Give each cell's state, row y = 0 first. */
void automaton_read_cells(struct world *world, uint8_t *cells);

/* Lay the cells out as one side of a device's planes. Returns the words written. */
size_t automaton_copy_side(const struct automaton_world *world, uint32_t *side);

/* The room in which a run's clusters are found. */
static inline size_t automaton_tree_words(const struct drove_automaton_driver *driver, struct drove_lattice_shape shape)
{
    return driver->census & DROVE_BY_CLUSTERS ? (size_t)shape.stride * shape.height : 0;
}

static inline struct automaton_world *automaton_of(struct world *world)
{
    return (struct automaton_world *)world;
}

/* The scheduled actions of one rule share a table, unless parameters may change between them. One that sets parameters
 * has the table of the steps that follow it. */
static inline uint32_t automaton_table_index(const struct plan *plan, const struct scheduled_action *scheduled)
{
    return 1 + (uint32_t)(plan->setting_count ? scheduled - plan->schedule : scheduled->action);
}

static inline uint32_t automaton_table_count(const struct drove_schema *schema, const struct plan *plan)
{
    return 1 + (uint32_t)(plan->setting_count     ? plan->scheduled_count
                          : plan->scheduled_count ? schema->action_count
                                                  : 0);
}

static inline struct drove_move_table *automaton_action_table(const struct automaton_world *world,
                                                              const struct scheduled_action *scheduled)
{
    return (struct drove_move_table *)((char *)world->tables +
                                       automaton_table_index(world->plan, scheduled) * world->table_bytes);
}

/* Of a tick's sample, and of the step from it. Tiles may be at different ticks, so no period is the present one. */
static inline const struct automaton_period *automaton_period_at(const struct automaton_world *world, uint32_t tick)
{
    const struct automaton_period *period = world->periods + world->period_count - 1;
    while (period->first_tick > tick)
        period--;
    return period;
}

#endif
