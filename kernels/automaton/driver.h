/* What the automaton driver, compiled with one model, offers the engine. */
#ifndef DROVE_AUTOMATON_DRIVER_H
#define DROVE_AUTOMATON_DRIVER_H

#include "automaton/lattice.h"
#include "common/tick_span.h"

/* Rows of scratch for the neighbours that are not a whole row of the plane. Each serves one word row, so that bands
 * can share them, and each counted state has its own. */
enum { DROVE_SCRATCH_ABOVE_FIRST, DROVE_SCRATCH_BELOW_FINAL, DROVE_SCRATCH_BELOW_LAST_ROW, DROVE_LATTICE_SCRATCH_ROWS };

/* One run's cells on the host, or a band of them. The driver writes and counts only the word rows from `first_row` up
 * to `end_row`, and reads the counted planes of those around them. */
struct drove_lattice {
    struct drove_lattice_shape shape;
    uint32_t first_row, end_row;
    uint64_t seed;
    uint32_t front, back; /* the sides, 0 or 1, with the counted states now and next */
    uint32_t *words;      /* every plane, aligned to DROVE_ROW_MARGIN words */
    uint32_t *scratch;    /* column 0 of the first scratch row */
    uint32_t *trees;      /* a word for each cell, if the model has clusters */
};

DROVE_INLINE void drove_lattice_swap_sides(struct drove_lattice *lattice)
{
    uint32_t old_front = lattice->front;
    lattice->front = lattice->back;
    lattice->back = old_front;
}

struct drove_automaton_driver {
    uint32_t states, neighbours, boundary, update, census;
    uint32_t clustered;      /* a state, if `census` has DROVE_BY_CLUSTERS */
    uint32_t counted;        /* a set of states */
    const char *state_names; /* separated by |, or NULL */

    /* The model's rules, each filling one number per state or per stat. `neighbours` is by state. */
    void (*transition)(const double *values, int state, const int *neighbours, double *chances);
    void (*action)(const double *values, int action, int state, double *chances);
    void (*stats)(const double *values, uint32_t tick, const uint32_t *tally, double *stats);

    /* Draw the initial cells into zeroed planes. Returns false, with the cell in `bad`, at impossible chances. */
    bool (*populate)(struct drove_lattice *lattice, const double *values, uint32_t bad[2]);
    /* Call after writing the planes in any other way. */
    void (*adopt)(const struct drove_lattice *lattice);
    /* Make a tick span's steps, each from `first_pass` up to `end_pass`. A two-colour step has a pass for each colour.
     */
    void (*span)(struct drove_lattice *lattice, const double *values, const struct drove_move_table *table,
                 struct drove_tick_span *span, uint32_t first_pass, uint32_t end_pass);
    void (*act)(struct drove_lattice *lattice, const struct drove_move_table *table, uint32_t tick, uint32_t stream);
    /* Leaves alone the counts of state 0 that are worked out from the rest. */
    void (*tally)(const struct drove_lattice *lattice, uint32_t *tally);
};

DROVE_INLINE uint32_t drove_automaton_step_passes(const struct drove_automaton_driver *driver)
{
    return driver->update == TWO_COLOUR ? 2 : 1;
}

/* A tick span of one step, with no sample. */
DROVE_INLINE struct drove_tick_span drove_tick_span_to(uint32_t tick)
{
    return (struct drove_tick_span){.tick = tick - 1, .last_tick = tick, .next_sample = UINT64_MAX};
}

#endif
