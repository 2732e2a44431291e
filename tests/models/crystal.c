/* A grid of three dimensions, with an odd number of stages. test_three_dimensions.py has the same rules. */
#define ABOUT "Cells that mix in what lies at awkward offsets"
#define THREE_DIMENSIONS
#ifndef BOUNDARY
#define BOUNDARY TORUS
#endif
#ifndef REACH
#define REACH 2
#endif
#define GRID_SIZE 5
#define FIELDS FIELD(int, value, "") FIELD(byte, luck, "")
#define TICK_STAGES ROUNDS(2, EACH_CELL(mix_in)) EACH_CELL(stir)
#define STATS STAT(total, "Total", "")
#define ACTIONS ACTION(lift, "")
#include "drove/grid.h"

enum { LUCK };

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->value = run->x + 10 * run->y + 100 * run->z;
}

RULE void mix_in(const Params *p, Cell *cell, Run *run)
{
    int around =
        NEAR(run, value, 1, 0, -REACH) + 2 * NEAR(run, value, -REACH, REACH, 1) + 3 * NEAR(run, value, 0, -1, 0);
    cell->value = (cell->value + around + is_inside(run, -1, 1, REACH) + run->round) % 10007;
}

RULE void stir(const Params *p, Cell *cell, Run *run)
{
    cell->luck = (byte)draw_integer(run, LUCK, 256);
    cell->value += cell->luck;
}

RULE void lift(const Params *p, Cell *cell, Run *run)
{
    cell->value += run->z;
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->total = cell->value;
}
