/* What the automaton driver, compiled with one model, offers the engine. */
#ifndef AUTOMATON_DRIVER_H
#define AUTOMATON_DRIVER_H

#include "automaton/lattice.h"

/* An automaton's first parameters, and its one input. */
enum { AUTOMATON_WIDTH, AUTOMATON_HEIGHT };
enum { AUTOMATON_INITIAL };

/* Rows of scratch for the neighbours that are not a whole row of the plane. */
enum { LATTICE_SCRATCH_ROWS = 2 };

/* One run's cells on the host. */
struct lattice {
    struct lattice_shape shape;
    uint64_t seed;
    uint32_t front, back; /* the planes with the counted state now and next */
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
    uint32_t states, counted, neighbours, boundary, update, census;

    /* The model's rules, each filling one number per state or per stat. */
    void (*transition)(const double *values, int state, int count, double *chances);
    void (*action)(const double *values, int action, int state, double *chances);
    void (*stats)(const double *values, uint32_t tick, const uint32_t *tally, double *stats);

    /* Draw the initial cells into zeroed planes. Returns false, with the cell in `bad`, at impossible chances. */
    bool (*populate)(struct lattice *lattice, const double *values, uint32_t bad[2]);
    /* Call after writing the planes in any other way. */
    void (*adopt)(struct lattice *lattice);
    /* Make the step that reaches `tick`. */
    void (*step)(struct lattice *lattice, const double *values, const struct move_table *table, uint32_t tick);
    void (*act)(struct lattice *lattice, const struct move_table *table, uint32_t tick, uint32_t stream);
    void (*tally)(struct lattice *lattice, uint32_t *tally);
};

#endif
