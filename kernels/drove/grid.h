/* The API of a grid: cells with typed fields, each of which takes its next value from those around it.
 * docs/reference/grids-agents-networks.md is the guide.
 *
 * A model defines ABOUT, STATS and these, includes this header, and then writes its rules:
 *
 *   FIELDS      FIELD(type, name, help) entries, of float, double, int or byte
 *   BOUNDARY    TORUS or BOUNDED
 *   REACH       how far update_cell may look, up to 16 cells (1)
 *   GRID_SIZE   the default of grid_width and grid_height (1024)
 *   TICK_STAGES EACH_CELL(rule) entries, in place of update_cell
 *   THREE_DIMENSIONS  if it has grid_depth slices too. GRID_SIZE is then 64
 *
 * PARAMS, ACTIONS, SUMS, CENSUS_MEASURES, TABLE and READS_STATS are optional.
 * An action is a rule of the same form as update_cell. */
#ifndef DROVE_GRID_H
#define DROVE_GRID_H

#if !defined(FIELDS) || !defined(BOUNDARY)
#error "define FIELDS and BOUNDARY before including drove/grid.h"
#endif
#ifndef REACH
#define REACH 1
#endif
#ifdef THREE_DIMENSIONS
#define DROVE_HAS_SLICES
#define DROVE_DEPTH_PARAM INTEGER(grid_depth, GRID_SIZE, 1, DROVE_MAX_GRID_SIZE, "Slices of cells")
#ifndef GRID_SIZE
#define GRID_SIZE 64
#endif
#else
#define DROVE_DEPTH_PARAM
#endif
#ifndef GRID_SIZE
#define GRID_SIZE 1024
#endif

#define DROVE_MODEL_KIND DROVE_KIND_GRID
#define DROVE_CELL_FIELDS FIELDS
#define DROVE_CELL_REACH REACH
#define DROVE_HAS_CELL_RULES
#define DROVE_KIND_PARAMS                                                  \
    INTEGER(grid_width, GRID_SIZE, 1, DROVE_MAX_GRID_SIZE, "Cells across") \
    INTEGER(grid_height, GRID_SIZE, 1, DROVE_MAX_GRID_SIZE, "Cells down") DROVE_DEPTH_PARAM

#include "phased/run.h"

/* `cell` starts as zeros, but for the fields that input files give, which it cannot change. */
RULE void initial_cell(const Params *p, Cell *cell, Run *run);

#ifndef TICK_STAGES
/* `cell` starts as it was, and becomes the next tick's. */
RULE void update_cell(const Params *p, Cell *cell, Run *run);
#endif

/* `sums` starts as zeros, and becomes this cell's share of each. */
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums);

#ifdef SUMS
RULE void measure(const Params *p, const Census *census, Stats *stats);
#endif

#ifndef __OPENCL_VERSION__
#include "phased/hints_host.h"
#endif

#endif
