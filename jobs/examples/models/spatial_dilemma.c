/* Nowak and May (1992), Evolutionary games and spatial chaos: the prisoner's dilemma on a grid, where all players
 * change at once. */
#define ABOUT "The spatial prisoner's dilemma, where cooperators live on in shifting clusters"

#define BOUNDARY TORUS
#define GRID_SIZE 200
#define FIELDS                                                         \
    FIELD(int, cooperates, "1 for a cooperator, and 0 for a defector") \
    FIELD(float, score, "From this tick's games")
#define TICK_STAGES EACH_CELL(play) EACH_CELL(imitate)
#define PARAMS FLOAT(temptation, 1.85, 0, 10, "What a defector gains from a cooperator, where two cooperators gain 1")
#define SUMS SUM(cooperators)
#define STATS STAT(cooperators, "Cooperators", "Share of players that cooperate")
#include "drove/grid.h"

enum { START };

RULE void initial_cell(const Params *p, Cell *me, Run *run)
{
    me->cooperates = !draw_bernoulli(run, START, 0.1);
}

/* Against the eight neighbours and oneself. */
RULE void play(const Params *p, Cell *me, Run *run)
{
    int cooperators = 0;
    UNROLL
    for (int k = 0; k < 9; k++)
        cooperators += NEAR(run, cooperates, k % 3 - 1, k / 3 - 1);
    me->score = (float)cooperators * (me->cooperates ? 1 : p->temptation);
}

/* The best of those nine. */
RULE void imitate(const Params *p, Cell *me, Run *run)
{
    float best = me->score;
    UNROLL
    for (int k = 0; k < 9; k++) {
        float score = NEAR(run, score, k % 3 - 1, k / 3 - 1);
        int cooperates = NEAR(run, cooperates, k % 3 - 1, k / 3 - 1);
        if (score > best) {
            best = score;
            me->cooperates = cooperates;
        }
    }
}

RULE void tally_cell(const Params *p, const Cell *me, Sums *sums)
{
    sums->cooperators = me->cooperates;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->cooperators = census->sum.cooperators / census->cells;
}
