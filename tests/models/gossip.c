#define ABOUT "Nodes that remember whom they heard, in order, and draw from every distribution"

#define NUM_AGENTS 30
#define FIELDS \
    FIELD(int, memory, "A hash") FIELD(float, loudness, "Weights, summed") FIELD(double, noise, "Draws, summed")
#define SENSES SENSE(int, heard) SENSE(float, loudness)
#define STATS STAT(memory, "Memory", "Summed") STAT(noise, "Noise", "Summed")
#define ACTIONS ACTION(forget, "Each memory becomes its node's place in a shuffle")

#include "drove/network.h"

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->memory = me->id;
}

RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    senses->heard = (senses->heard * 31 + other->memory + other->id) % 1000003;
    senses->loudness += run->weight;
}

RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run)
{
    double scale = 1 + me->id % 40;
    me->memory = senses->heard + run->degree;
    me->loudness = senses->loudness;
    me->noise += draw_normal(run, 0) + draw_exponential(run, 1, scale) + draw_poisson(run, 2, scale) +
                 draw_binomial(run, 31, 2 * scale, 0.6) + power(scale, sine(scale));
}

RULE void forget(const Params *p, Node *me, Run *run)
{
    me->memory = draw_place(run, 0);
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->memory = me->memory;
    sums->noise = me->noise;
}
