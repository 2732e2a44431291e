#define ABOUT "A grid with every type of field, a wide and lopsided stencil, and ways to fail"

#define BOUNDARY TORUS
#define REACH 3
#define GRID_SIZE 16
#define FIELDS FIELD(int, level, "") FIELD(byte, kind, "") FIELD(double, wet, "") FIELD(float, height, "")
#define PARAMS                                                                         \
    CHOICE(fault, 0, "none|fail|overreach|divide|stray|hang|tally", "What goes wrong") \
    INTEGER(fault_tick, 5, 0, 1000, "When")
#define TABLE COLUMN(rain, 2, "") COLUMN(sun, 0, "")
#define STATS STAT(level, "Level", "Summed") STAT(wet, "Wet", "Summed")
#define READS_STATS
#define ACTIONS ACTION(stir, "Add a draw to each level") ACTION(sulk, "Is refused")

#include "drove/grid.h"

enum { LEVEL, WET, KIND };
enum { NONE, FAIL, OVERREACH, DIVIDE, STRAY, HANG, TALLY };

RULE void misbehave(const Params *p, Cell *cell, Run *run)
{
    if ((int)run->tick != p->fault_tick || run->x != p->grid_width / 2 || run->y != p->grid_height - 1)
        return;
    if (p->fault == FAIL)
        run_fail(run, "the moss has died");
    if (p->fault == OVERREACH)
        cell->level = NEAR(run, level, 4, 0);
#ifndef __OPENCL_VERSION__
    static const int few[] = {1, 2};
    if (p->fault == DIVIDE)
        cell->level /= p->fault_tick / 2000;
    if (p->fault == STRAY)
        cell->level = few[(size_t)p->grid_width << 44];
    for (volatile int spins = p->fault == HANG; spins;)
        continue;
    if (p->fault == TALLY)
        cell->level = -1;
#endif
}

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->level = draw_integer(run, LEVEL, 1000);
    cell->kind = (byte)((run->x + 2 * run->y + (int)cell->height) % 251);
    misbehave(p, cell, run);
}

RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    int far = 3 * NEAR(run, level, -3, 2) + 5 * NEAR(run, level, 3, -3) + NEAR(run, kind, 0, 1) + is_inside(run, 2, -1);
    cell->level = (far + (int)run->table->rain + (int)run->last->level % 7) % 1000;
    cell->wet = NEAR(run, wet, 1, 0) / 2 + draw_uniform(run, WET) + run->table->sun;
    misbehave(p, cell, run);
}

RULE void stir(const Params *p, Cell *cell, Run *run)
{
    cell->level += draw_integer(run, LEVEL, 10);
}

RULE void sulk(const Params *p, Cell *cell, Run *run)
{
    run_refuse(run, "not now");
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    if (p->fault == TALLY && cell->level < 0)
        sums->wet = 1000 % (p->fault_tick / 2000);
    sums->level = cell->level;
    sums->wet += cell->wet;
}
