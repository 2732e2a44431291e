/* What the automaton driver, compiled with one model, offers the engine. */
#ifndef AUTOMATON_DRIVER_H
#define AUTOMATON_DRIVER_H

#include "automaton/lattice.h"
#include "drove/tick_span.h"

/* An automaton's first parameters, and its one input. */
enum { AUTOMATON_WIDTH, AUTOMATON_HEIGHT };
enum { AUTOMATON_INITIAL };

/* Rows of scratch for the neighbours that are not a whole row of the plane. Each serves one word row, so that bands
 * can share them, and each counted state has its own. */
enum { SCRATCH_ABOVE_FIRST, SCRATCH_BELOW_FINAL, SCRATCH_BELOW_LAST_ROW, LATTICE_SCRATCH_ROWS };

/* One run's cells on the host, or a band of them. The driver writes and counts only the word rows from `first_row` up
 * to `end_row`, and reads the counted planes of those around them. */
struct lattice {
    struct lattice_shape shape;
    uint32_t first_row, end_row;
    uint64_t seed;
    uint32_t front, back; /* the sides, 0 or 1, with the counted states now and next */
    uint32_t *words;      /* every plane, aligned to ROW_MARGIN words */
    uint32_t *scratch;    /* column 0 of the first scratch row */
};

INLINE void lattice_turn_over(struct lattice *lattice)
{
    uint32_t old_front = lattice->front;
    lattice->front = lattice->back;
    lattice->back = old_front;
}

struct automaton_driver {
    uint32_t states, neighbours, boundary, update, census;
    uint32_t counted;        /* a set of states */
    const char *state_names; /* separated by |, or NULL */

    /* The model's rules, each filling one number per state or per stat. `neighbours` is by state. */
    void (*transition)(const double *values, int state, const int *neighbours, double *chances);
    void (*action)(const double *values, int action, int state, double *chances);
    void (*stats)(const double *values, uint32_t tick, const uint32_t *tally, double *stats);

    /* Draw the initial cells into zeroed planes. Returns false, with the cell in `bad`, at impossible chances. */
    bool (*populate)(struct lattice *lattice, const double *values, uint32_t bad[2]);
    /* Call after writing the planes in any other way. */
    void (*adopt)(const struct lattice *lattice);
    /* Make a tick span's steps, each from `first_pass` up to `end_pass`. A two-colour step has a pass for each colour.
     */
    void (*span)(struct lattice *lattice, const double *values, const struct move_table *table, struct tick_span *span,
                 uint32_t first_pass, uint32_t end_pass);
    void (*act)(struct lattice *lattice, const struct move_table *table, uint32_t tick, uint32_t stream);
    /* Leaves alone the counts of state 0 that are worked out from the rest. */
    void (*tally)(const struct lattice *lattice, uint32_t *tally);
};

INLINE uint32_t automaton_step_passes(const struct automaton_driver *driver)
{
    return driver->update == TWO_COLOUR ? 2 : 1;
}

/* A tick span of one step, with no sample. */
INLINE struct tick_span tick_span_to(uint32_t tick)
{
    return (struct tick_span){.tick = tick - 1, .last_tick = tick, .next_sample = UINT64_MAX};
}

#endif
