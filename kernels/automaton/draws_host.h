/* Moves that are left to chance, on the host.
 * How many Philox blocks a vector needs is unpredictable, and a branch on it would stall the pipeline at each one. So
 * vectors wait in a short list, and each block is drawn for all that still need it in one loop without such a branch.
 */
#ifndef AUTOMATON_DRAWS_HOST_H
#define AUTOMATON_DRAWS_HOST_H

#include "automaton/joint_logic.h"
#include "automaton/rows_host.h"

/* Few enough to stay in the first-level cache. */
enum { DRAWS_CAPACITY = 256 / LANES };

/* With many states, unrolling over them gains little and takes the compiler tens of seconds. */
#if STATES <= 4
#define UNROLL_FEW UNROLL
#else
#define UNROLL_FEW _Pragma("GCC unroll 1")
#endif

struct waiting {
    Word in[STATES];
    struct count counts[COUNTED_STATES];
    Word unmoved, undecided, moved;
    uint32_t entity, offset;
};

struct draws {
    struct row target; /* row 0 of the planes being written */
    struct dice dice;
    struct waiting list[DRAWS_CAPACITY];
    const struct move_table *table;
    uint64_t seed;
    uint32_t length;
    bool is_keyed; /* the dice wait for their keys until a draw is needed */
};

INLINE void draws_begin(struct draws *draws, const struct lattice *lattice, uint32_t side,
                        const struct move_table *table, uint32_t tick, uint32_t stream)
{
    draws->seed = lattice->seed;
    draws->dice.tick = tick;
    draws->dice.stream = stream;
    draws->is_keyed = false;
    draws->table = table;
    draws->target = row_of(lattice, side, 0);
    draws->length = 0;
}

/* One turn's bounds, where they face one Philox block. */
struct block_bounds {
    struct nibbles at[STATES][NEIGHBOURS + 1];
    uint32_t counts[STATES]; /* those that have a bound of their own; 0 where entry 0 serves them all */
};

INLINE void block_bounds_init(struct block_bounds *block, const struct chance_move *moves, uint32_t index)
{
    UNROLL_FEW
    for (int from = 0; from < STATES; from++) {
        block->counts[from] = moves[from].is_uniform ? 0 : moves[from].counts;
        block->at[from][0] = nibbles_of(moves[from].below[0], index);
        for (int k = 1; block->counts[from] >> k; k++)
            block->at[from][k] = nibbles_of(moves[from].below[k], index);
    }
}

INLINE struct nibbles block_bounds_for(const struct block_bounds *block, const struct waiting *vector)
{
    struct nibbles bounds = {0};
    UNROLL_FEW
    for (int from = 0; from < STATES; from++) {
        Word cells = vector->in[from];
        if (!block->counts[from]) {
            nibbles_give(&bounds, cells, block->at[from][0]);
        } else if (word_any(cells)) {
            UNROLL
            for (int k = 0; k <= NEIGHBOURS; k++)
                if (block->counts[from] >> k & 1U)
                    nibbles_give(&bounds, cells & count_equals(vector->counts[0], k), block->at[from][k]);
        }
    }
    return bounds;
}

/* Decide every undecided cell of the list. */
INLINE void draws_decide(struct draws *draws, uint32_t turn)
{
    const struct chance_move *moves = draws->table->chance[turn];
    struct waiting *open[DRAWS_CAPACITY];
    uint32_t length = draws->length;
    for (uint32_t at = 0; at < length; at++)
        open[at] = &draws->list[at];
    for (uint32_t index = 0; length && index < BLOCKS_PER_DRAW; index++) {
        struct block_bounds block;
        block_bounds_init(&block, moves, index);
        for (uint32_t at = 0; at < length; at++) {
            struct waiting *vector = open[at];
            struct nibbles bounds = block_bounds_for(&block, vector);
            if (STEPS_BY_TERMS)
                joint_give_bounds(draws->table, turn, vector->in, vector->counts, vector->undecided, index, &bounds);
            vector->moved |= nibbles_compare(bounds, &draws->dice, vector->entity, index, &vector->undecided);
        }
        uint32_t kept = 0;
        for (uint32_t at = 0; at < length; at++) {
            open[kept] = open[at];
            kept += word_any(open[at]->undecided);
        }
        length = kept;
    }
}

/* Flip a plane's bit for the cells that moved out of `from`. */
INLINE void draws_flip(const struct draws *draws, uint32_t state, int from)
{
    if (!state_is_stored((int)state))
        return;
    uint32_t *plane = draws->target.plane[state];
    for (const struct waiting *vector = draws->list, *end = vector + draws->length; vector < end; vector++)
        word_store(plane + vector->offset, word_load(plane + vector->offset) ^ (vector->moved & vector->in[from]));
}

/* Make the chance moves of everything in the list, which is not empty, and empty it. */
static __attribute__((noinline)) void draws_settle(struct draws *draws)
{
    const struct move_table *table = draws->table;
    if (!draws->is_keyed)
        dice_init(&draws->dice, draws->seed, draws->dice.tick, draws->dice.stream);
    draws->is_keyed = true;
    for (uint32_t turn = 0; turn < table->turns; turn++) {
        const struct chance_move *moves = table->chance[turn];
        for (uint32_t at = 0; table->turns > 1 && at < draws->length; at++) {
            struct waiting *vector = &draws->list[at];
            vector->unmoved = turn ? vector->unmoved ^ vector->moved : vector->undecided;
            vector->undecided = vector->unmoved & states_in_turn(moves, vector->in, vector->counts[0]);
            vector->moved = word_all(0);
        }
        draws_decide(draws, turn);
        UNROLL_FEW
        for (int from = 0; from < STATES; from++) {
            if (moves[from].counts) {
                draws_flip(draws, (uint32_t)from, from);
                draws_flip(draws, moves[from].to, from);
            }
        }
    }
    draws->length = 0;
}

INLINE void draws_end(struct draws *draws)
{
    if (draws->length)
        draws_settle(draws);
}

/* Queue a vector whose certain moves are already stored. `offset` is its distance from the start of row 0. */
INLINE void draws_add(struct draws *draws, const Word in[STATES], const struct count counts[COUNTED_STATES], Word cells,
                      uint32_t entity, uint32_t offset)
{
    struct waiting *vector = &draws->list[draws->length];
    UNROLL
    for (int state = 0; state < STATES; state++)
        vector->in[state] = in[state];
    UNROLL
    for (int which = 0; which < COUNTED_STATES; which++)
        vector->counts[which] = counts[which];
    vector->undecided = cells;
    vector->moved = word_all(0);
    vector->entity = entity;
    vector->offset = offset;
    if (++draws->length == DRAWS_CAPACITY)
        draws_settle(draws);
}

#endif
