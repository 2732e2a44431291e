/* Moves that are left to chance, on the host.
 * How many Philox blocks a vector needs is unpredictable, and a branch on it would stall the pipeline at each one. So
 * vectors wait in a short list, and each block is drawn for all that still need it, in one loop without such a
 * branch. */
#ifndef DROVE_AUTOMATON_DRAWS_HOST_H
#define DROVE_AUTOMATON_DRAWS_HOST_H

#include "automaton/joint_logic.h"
#include "automaton/rows_host.h"

/* Few enough to stay in the first-level cache. */
enum { DROVE_DRAWS_CAPACITY = 256 / DROVE_LANES };

/* With many states, unrolling over them gains little and takes the compiler tens of seconds. */
#if STATES <= 4
#define DROVE_UNROLL_FEW UNROLL
#else
#define DROVE_UNROLL_FEW _Pragma("GCC unroll 1")
#endif

struct drove_pending {
    drove_word in[STATES];
    struct drove_count counts[DROVE_COUNTED_STATES];
    drove_word unmoved, undecided, moved;
    uint32_t entity, offset;
};

struct drove_draws {
    struct drove_row target; /* row 0 of the planes being written */
    struct drove_rng rng;
    struct drove_pending list[DROVE_DRAWS_CAPACITY];
    const struct drove_move_table *table;
    uint64_t seed;
    uint32_t length;
    bool is_keyed; /* the round keys are not made until a draw is needed */
};

DROVE_INLINE void drove_draws_begin(struct drove_draws *draws, const struct drove_lattice *lattice, uint32_t side,
                                    const struct drove_move_table *table, uint32_t tick, uint32_t stream)
{
    draws->seed = lattice->seed;
    draws->rng.tick = tick;
    draws->rng.stream = stream;
    draws->is_keyed = false;
    draws->table = table;
    draws->target = drove_row_of(lattice, side, 0);
    draws->length = 0;
}

/* One attempt's bounds, where they face one Philox block. */
struct drove_block_bounds {
    struct drove_nibbles at[STATES][NEIGHBOURS + 1];
    uint32_t counts[STATES]; /* those that have a bound of their own; 0 where entry 0 serves them all */
};

DROVE_INLINE void drove_block_bounds_init(struct drove_block_bounds *block, const struct drove_chance_move *moves,
                                          uint32_t index)
{
    DROVE_UNROLL_FEW
    for (int from = 0; from < STATES; from++) {
        block->counts[from] = moves[from].is_uniform ? 0 : moves[from].counts;
        block->at[from][0] = drove_nibbles_of(moves[from].below[0], index);
        for (int k = 1; block->counts[from] >> k; k++)
            block->at[from][k] = drove_nibbles_of(moves[from].below[k], index);
    }
}

DROVE_INLINE struct drove_nibbles drove_block_bounds_for(const struct drove_block_bounds *block,
                                                         const struct drove_pending *vector)
{
    struct drove_nibbles bounds = {0};
    DROVE_UNROLL_FEW
    for (int from = 0; from < STATES; from++) {
        drove_word cells = vector->in[from];
        if (!block->counts[from]) {
            drove_nibbles_give(&bounds, cells, block->at[from][0]);
        } else if (drove_word_any(cells)) {
            UNROLL
            for (int k = 0; k <= NEIGHBOURS; k++)
                if (block->counts[from] >> k & 1U)
                    drove_nibbles_give(&bounds, cells & drove_count_equals(vector->counts[0], k), block->at[from][k]);
        }
    }
    return bounds;
}

/* Decide every undecided cell of the list. */
DROVE_INLINE void drove_draws_decide(struct drove_draws *draws, uint32_t attempt)
{
    const struct drove_chance_move *moves = draws->table->chance[attempt];
    struct drove_pending *open[DROVE_DRAWS_CAPACITY];
    uint32_t length = draws->length;
    for (uint32_t at = 0; at < length; at++)
        open[at] = &draws->list[at];
    for (uint32_t index = 0; length && index < DROVE_BLOCKS_PER_DRAW; index++) {
        struct drove_block_bounds block;
        drove_block_bounds_init(&block, moves, index);
        drove_word drawn[DROVE_DRAWS_CAPACITY][4];
        for (uint32_t at = 0; at + 1 < length; at += 2)
            drove_rng_draw_two(&draws->rng,
                               (drove_word[]){drove_word_counting_from(open[at]->entity),
                                              /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): set above */
                                              drove_word_counting_from(open[at + 1]->entity)},
                               index, &drawn[at]);
        if (length % 2)
            drove_rng_draw(&draws->rng, open[length - 1]->entity, index, drawn[length - 1]);
        for (uint32_t at = 0; at < length; at++) {
            struct drove_pending *vector = open[at];
            struct drove_nibbles bounds = drove_block_bounds_for(&block, vector);
            if (DROVE_STEPS_BY_TERMS)
                drove_joint_give_bounds(draws->table, attempt, vector->in, vector->counts, vector->undecided, index,
                                        &bounds);
            vector->moved |= drove_nibbles_decide(bounds, drawn[at], &vector->undecided);
        }
        uint32_t kept = 0;
        for (uint32_t at = 0; at < length; at++) {
            open[kept] = open[at];
            kept += drove_word_any(open[at]->undecided);
        }
        length = kept;
    }
}

/* Flip a plane's bit for the cells that moved out of `from`. */
DROVE_INLINE void drove_draws_flip(const struct drove_draws *draws, uint32_t state, int from)
{
    if (!drove_state_is_stored((int)state))
        return;
    uint32_t *plane = draws->target.plane[state];
    for (const struct drove_pending *vector = draws->list, *end = vector + draws->length; vector < end; vector++)
        drove_word_store(plane + vector->offset,
                         drove_word_load(plane + vector->offset) ^ (vector->moved & vector->in[from]));
}

/* Make the chance moves of everything in the list, which is not empty, and empty it. */
static __attribute__((noinline)) void drove_draws_flush(struct drove_draws *draws)
{
    const struct drove_move_table *table = draws->table;
    if (!draws->is_keyed)
        drove_rng_init(&draws->rng, draws->seed, draws->rng.tick, draws->rng.stream);
    draws->is_keyed = true;
    for (uint32_t attempt = 0; attempt < table->attempts; attempt++) {
        const struct drove_chance_move *moves = table->chance[attempt];
        for (uint32_t at = 0; table->attempts > 1 && at < draws->length; at++) {
            struct drove_pending *vector = &draws->list[at];
            vector->unmoved = attempt ? vector->unmoved ^ vector->moved : vector->undecided;
            vector->undecided = vector->unmoved & drove_states_in_attempt(moves, vector->in, vector->counts[0]);
            vector->moved = drove_word_all(0);
        }
        drove_draws_decide(draws, attempt);
        DROVE_UNROLL_FEW
        for (int from = 0; from < STATES; from++) {
            if (moves[from].counts) {
                drove_draws_flip(draws, (uint32_t)from, from);
                drove_draws_flip(draws, moves[from].to, from);
            }
        }
    }
    draws->length = 0;
}

DROVE_INLINE void drove_draws_end(struct drove_draws *draws)
{
    if (draws->length)
        drove_draws_flush(draws);
}

/* Queue a vector whose certain moves are already stored. `offset` is its distance from the start of row 0. */
DROVE_INLINE void drove_draws_add(struct drove_draws *draws, const drove_word in[STATES],
                                  const struct drove_count counts[DROVE_COUNTED_STATES], drove_word cells,
                                  uint32_t entity, uint32_t offset)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a step that draws has begun its list */
    struct drove_pending *vector = &draws->list[draws->length];
    UNROLL
    for (int state = 0; state < STATES; state++)
        vector->in[state] = in[state];
    UNROLL
    for (int which = 0; which < DROVE_COUNTED_STATES; which++)
        vector->counts[which] = counts[which];
    vector->undecided = cells;
    vector->moved = drove_word_all(0);
    vector->entity = entity;
    vector->offset = offset;
    if (++draws->length == DROVE_DRAWS_CAPACITY)
        drove_draws_flush(draws);
}

#endif
