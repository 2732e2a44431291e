/* The API of an automaton: a grid of cells, each in one of a few states, that move by chance according to their own
 * state and counts of their neighbours. docs/reference/cellular-automata.md is the guide.
 *
 * A model defines these, includes this header, and then writes its rules:
 *
 *   ABOUT       one line of description
 *   STATES      how many states there are, 2 to 16, numbered from 0
 *   STATE_NAMES what replays call them, as "first|second" (optional)
 *   COUNTED     the state that is counted among a cell's neighbours, or up to 4 with commas between them
 *   NEIGHBOURS  4 or 8
 *   BOUNDARY    TORUS, or BOUNDED: nothing beyond the edge is counted
 *   UPDATE      SYNCHRONOUS (the default), or TWO_COLOUR: cells with even x + y move first, then the rest
 *   CENSUS      what measure() needs besides counts by state: BY_NEIGHBOURS, BY_EDGE, or both joined with |
 *   CLUSTERED_STATE  the state whose clusters measure() needs (optional)
 *   GRID_SIZE   the default of grid_width and grid_height (1024)
 *   PARAMS      REAL, INTEGER, BOOL and CHOICE entries
 *   STATS       STAT entries
 *   ACTIONS     ACTION entries, each naming a rule of the form (const Params *, int state, Chances *)
 */
#ifndef DROVE_AUTOMATON_H
#define DROVE_AUTOMATON_H

#include "automaton/lattice.h"

#if !defined(STATES) || !defined(COUNTED) || !defined(NEIGHBOURS) || !defined(BOUNDARY)
#error "define STATES, COUNTED, NEIGHBOURS and BOUNDARY before including drove/automaton.h"
#endif
#ifndef UPDATE
#define UPDATE SYNCHRONOUS
#endif
#ifndef CENSUS
#define CENSUS 0
#endif
#ifndef GRID_SIZE
#define GRID_SIZE 1024
#endif

/* DROVE_COUNTED_STATES is how many are counted, and DROVE_COUNTED_SET has a bit for each. OpenCL C 1.2 has no variadic
 * macros, so a device is given both by the host. */
#ifndef __OPENCL_VERSION__
#define DROVE_COUNTED_APPLY(macro, ...) macro(__VA_ARGS__)
#define DROVE_COUNTED_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, ...) q
#define DROVE_COUNTED_BITS(a, b, c, d, ...) (1U << (a) | 1U << (b) | 1U << (c) | 1U << (d))
#define DROVE_COUNTED_SUM(n, a, b, c, d, ...) \
    ((1U << (a)) + (((n) > 1) << (b)) + (((n) > 2) << (c)) + (((n) > 3) << (d)))
#define DROVE_COUNTED_STATES \
    DROVE_COUNTED_APPLY(DROVE_COUNTED_17TH, COUNTED, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
/* Not a macro, or a local of the driver could hide a state's name. */
enum { DROVE_COUNTED_SET = DROVE_COUNTED_APPLY(DROVE_COUNTED_BITS, COUNTED, COUNTED, COUNTED, COUNTED, 0) };

_Static_assert(STATES >= 2 && STATES <= DROVE_MAX_STATES, "an automaton has 2 to 16 states");
_Static_assert(DROVE_COUNTED_STATES <= DROVE_MAX_COUNTED, "COUNTED may name at most 4 states");
_Static_assert(DROVE_COUNTED_SET >> STATES == 0, "COUNTED may name only states from 0 to STATES - 1");
_Static_assert(DROVE_COUNTED_SET == DROVE_COUNTED_APPLY(DROVE_COUNTED_SUM, DROVE_COUNTED_STATES, COUNTED, 0, 0, 0, 0),
               "COUNTED may name a state only once");
_Static_assert(NEIGHBOURS == 4 || NEIGHBOURS == 8, "NEIGHBOURS must be 4 or 8");
_Static_assert((BOUNDARY) == TORUS || (BOUNDARY) == BOUNDED, "BOUNDARY must be TORUS or BOUNDED");
_Static_assert((UPDATE) == SYNCHRONOUS || (UPDATE) == TWO_COLOUR, "UPDATE must be SYNCHRONOUS or TWO_COLOUR");
_Static_assert(((CENSUS) & ~(BY_NEIGHBOURS | BY_EDGE)) == 0, "CENSUS must be BY_NEIGHBOURS, BY_EDGE or both");
#ifdef CLUSTERED_STATE
_Static_assert((unsigned)(CLUSTERED_STATE) < STATES, "CLUSTERED_STATE must be from 0 to STATES - 1");
#endif
#endif

#ifdef CLUSTERED_STATE
#include "automaton/clusters.h"
#endif

#define DROVE_KIND_PARAMS                                                  \
    INTEGER(grid_width, GRID_SIZE, 1, DROVE_MAX_GRID_SIZE, "Cells across") \
    INTEGER(grid_height, GRID_SIZE, 1, DROVE_MAX_GRID_SIZE, "Cells down")

#include "drove/declare.h"

/* The chance of moving to each state. All start at 0, and whatever is left of 1 is the chance of staying.
 * A chance that is negative or NaN, or a total above 1, fails the run. */
typedef struct {
    double to[STATES];
} Chances;

/* Exact counts of cells. They are doubles so that dividing them does what it seems to. */
typedef struct {
    double tick, cells;
    double in_state[STATES];
#if (CENSUS) & BY_NEIGHBOURS && DROVE_COUNTED_STATES > 1
    double with_neighbours[STATES][STATES][NEIGHBOURS + 1]; /* [own state][counted state][neighbours in that state] */
#elif (CENSUS) & BY_NEIGHBOURS
    double with_neighbours[STATES][NEIGHBOURS + 1]; /* [own state][counted neighbours] */
#endif
#if (CENSUS) & BY_EDGE
    double on_edge[EDGES][STATES]; /* [LEFT_EDGE, RIGHT_EDGE, TOP_EDGE or BOTTOM_EDGE][state] */
#endif
#ifdef CLUSTERED_STATE
    Clusters clusters;
#endif
} Census;

/* Every cell starts in state 0 and makes this one move. An `initial` input takes its place. */
RULE void initial(const Params *p, int x, int y, Chances *first);

#if DROVE_COUNTED_STATES > 1
/* neighbours[s] is how many are in state s if that is counted, and otherwise 0. */
RULE void transition(const Params *p, int state, const int neighbours[STATES], Chances *next);
#else
RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next);
#endif

RULE void measure(const Params *p, const Census *census, Stats *stats);

#endif
