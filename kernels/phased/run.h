/* What a rule can ask of its run. A Run serves one call of one rule. */
#ifndef PHASED_RUN_H
#define PHASED_RUN_H

#include "drove/philox.h"
#include "drove/shuffle.h"
#include "phased/scene.h"

enum { NOBODY = -1 };
#define NO_PLACE 0xFFFFFFFFU

/* A model reads the first group, and leaves the rest to the functions below. */
typedef struct {
    uint32_t tick;  /* that a step reaches, or at which an action fires */
    int x, y;       /* the cell, or the one that the agent was in when the rule began */
    bool is_listed; /* whether a file gives the agents or nodes */
#ifdef READS_STATS
    const Stats *last; /* of the tick before */
#else
    struct this_needs_READS_STATS *last;
#endif
#ifdef TABLE
    const Table *table;
#else
    struct this_needs_TABLE *table;
#endif
#ifdef HAS_BINS
    drove_length dx, dy; /* in sense(): to the other agent, by the shortest way */
    drove_square distance_squared;
#endif
#ifdef HAS_LINKS
    int degree;
    float weight; /* in sense(): of the edge */
#endif
#ifdef CLAIMS
    int claimed_agent, claimed_x, claimed_y; /* in update_agent(): an id or a cell, or else NOBODY */
    bool has_won;                            /* that claim */
    int taken_by;                            /* the id of the agent that won this one, or NOBODY */
#endif

    const struct scene *scene;
    uint32_t role, entity, other, slot, count;
    uint32_t draws[DRAW_NAMES];
    uintptr_t failure, refusal;
    int reach;
    uint32_t target, births;
    bool dies;
    uint32_t deposit_cells[DEPOSIT_SORTS + 1];
    double deposit_values[DEPOSIT_SORTS + 1];
} Run;

/* For entity number `slot` of `count`. */
INLINE void run_open(Run *run, const struct scene *scene, uint32_t role, uint32_t entity, uint32_t slot, uint32_t count)
{
    run->tick = scene->cue.tick;
    run->x = run->y = run->reach = 0;
    run->is_listed = scene->is_listed;
#ifdef READS_STATS
    run->last = &scene->last;
#endif
#ifdef TABLE
    run->table = &scene->table;
#endif
#ifdef HAS_BINS
    run->dx = run->dy = 0;
    run->distance_squared = 0;
#endif
#ifdef HAS_LINKS
    run->degree = 0;
    run->weight = 0;
#endif
#ifdef CLAIMS
    run->has_won = false;
    run->taken_by = run->claimed_agent = run->claimed_x = run->claimed_y = NOBODY;
#endif
    run->scene = scene;
    run->role = role;
    run->entity = entity;
    run->slot = slot;
    run->count = count;
    run->other = run->births = 0;
    run->failure = run->refusal = 0;
    run->target = NO_PLACE;
    run->dies = false;
    UNROLL
    for (int name = 0; name < DRAW_NAMES / 2; name++)
        run->draws[name] = run->draws[name + DRAW_NAMES / 2] = 0;
    UNROLL
    for (int sort = 0; sort < DEPOSIT_SORTS; sort++) {
        run->deposit_cells[sort] = NO_PLACE;
        run->deposit_values[sort] = 0;
    }
}

INLINE void run_close(const Run *run, struct scene *scene)
{
    scene->failure = run->failure > scene->failure ? run->failure : scene->failure;
    scene->refusal = run->refusal > scene->refusal ? run->refusal : scene->refusal;
}

/* End this run alone as failed, at this tick. The message must be a literal. */
INLINE void run_fail(Run *run, Message message)
{
    run->failure = run->failure ? run->failure : message_number(message);
}

/* From an action: say that it did nothing. The run goes on, and stays ok. */
INLINE void run_refuse(Run *run, Message message)
{
    run->refusal = message_number(message);
}

INLINE uint32_t run_name_of(Run *run, int name)
{
    if ((uint32_t)name >= DRAW_NAMES)
        run_fail(run, "a draw's name must be from 0 to 31");
    return (uint32_t)name % DRAW_NAMES;
}

/* Each name's draws are numbered afresh in each call of a rule. In sense(), the other's id is part of the key.
 * Two names share a block, so that the compiler can work it out once for both. */
INLINE uint64_t draw_bits(Run *run, int name)
{
    uint32_t at = run_name_of(run, name), count = run->draws[at]++;
    struct philox block = philox_draw(run->scene->seed ^ run->other, run->entity, run->tick,
                                      run->scene->cue.stream + (at / 2 << 24) + run->role, count);
    return at % 2 ? (uint64_t)block.word[3] << 32 | block.word[2] : (uint64_t)block.word[1] << 32 | block.word[0];
}

/* This cell's or member's place, from 0, in a shuffle of them all. Exactly k of them have a place below k. */
INLINE int draw_place(Run *run, int name)
{
    const struct scene *scene = run->scene;
    uint32_t stream = scene->cue.stream + (run_name_of(run, name) << 24) + ROLE_SHUFFLE;
    struct philox block = philox_draw(scene->seed, 0, run->tick, stream, run->role >> 29);
    return (int)shuffled(run->slot, run->count, (uint64_t)block.word[1] << 32 | block.word[0]);
}

#include "drove/draws.h"

#ifdef CELL_FIELDS
/* A field of the cell at an offset, as the step found it. Beyond a BOUNDED edge it is 0. */
#define NEAR(run, field, dx, dy) (+(run)->scene->cells.field[run_near(run, dx, dy)])

INLINE int run_near(Run *run, int dx, int dy)
{
    bool is_near = dx >= -run->reach && dx <= run->reach && dy >= -run->reach && dy <= run->reach;
    if (!is_near)
        run_fail(run, "NEAR looked further than the rule may: see REACH in the manual");
    int stride = (int)run->scene->stride;
    return run->y * stride + run->x + (is_near ? dy * stride + dx : 0);
}

INLINE bool is_inside(const Run *run, int dx, int dy)
{
    return BOUNDARY == TORUS || (((uint32_t)run->x + (uint32_t)dx < (uint32_t)run->scene->width) &
                                 ((uint32_t)run->y + (uint32_t)dy < (uint32_t)run->scene->height));
}
#endif

#endif
