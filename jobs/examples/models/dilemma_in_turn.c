/* Huberman and Glance (1993), Evolutionary games and computer simulations: the spatial prisoner's dilemma of Nowak and
 * May (1992), with one player updated at a time. */
#define ABOUT "The spatial prisoner's dilemma, where cooperation dies out once players take turns"

#define SPACE CELLS
#define BOUNDARY TORUS
#define GRID_SIZE 30
#define CELL_FIELDS FIELD(byte, cooperates, "1 for a cooperator, and 0 for a defector")
#define STAGES EACH_CELL(imitate)
#define ACTIVATION RANDOM_PICKS
#define PARAMS REAL(temptation, 1.85, 0, 10, "What a defector gains from a cooperator, where two cooperators gain 1")
#define STATS STAT(cooperators, "Cooperators", "Share of players that cooperate")
#include "drove/sequential.h"

enum { START };

RULE void setup(const Params *p, Run *run)
{
    FOR_CELLS (cell)
        cell->cooperates = !draw_bernoulli(run, START, 0.1);
}

/* Against the eight neighbours and oneself. */
RULE double score(const Params *p, const Cell *me, Run *run)
{
    int cooperators = me->cooperates;
    FOR_CELLS_NEAR (other, me, 1)
        cooperators += other->cooperates;
    return cooperators * (me->cooperates ? 1 : p->temptation);
}

RULE void imitate(const Params *p, Cell *me, Run *run)
{
    const Cell *best = me;
    double best_score = score(p, me, run);
    FOR_CELLS_NEAR (other, me, 1) {
        double its_score = score(p, other, run);
        if (its_score > best_score) {
            best = other;
            best_score = its_score;
        }
    }
    me->cooperates = best->cooperates;
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    FOR_CELLS (cell)
        stats->cooperators += cell->cooperates;
    stats->cooperators /= p->grid_width * p->grid_height;
}
