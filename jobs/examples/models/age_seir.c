/* An SEIR epidemic among agents in age groups, who meet as a contact matrix says. A tick is a day. Everybody's risk is
 * worked out before anybody moves on, so the updates are synchronous. */
#define ABOUT "SEIR in age groups that mix by a contact matrix"

#define NAMED_AXES AXIS(age, 4, "0-17|18-39|40-64|65+")
#define DATA_INPUTS                                                                  \
    VECTOR(population, age, "People in each group, of whom the agents are a sample") \
    MATRIX(contacts, age, age, "Daily contacts of a row's person with a column's group")
#define NUM_AGENTS 20000
#define FIELDS FIELD(byte, age, "Its group") FIELD(byte, health, "S, E, I or R")
#define WORLD_FIELDS ARRAY(double, risk, LENGTH(age), "Today's chance of infection in each group")
#define STAGES ONCE(mix) EACH_AGENT(progress)
#define ACTIVATION IN_ORDER
#define PARAMS                                                             \
    REAL(transmission, 0.04, 0, 1, "Chance of infection from one contact") \
    REAL(contact_level, 1, 0, 10, "Contacts, relative to the matrix's")    \
    REAL(latent_days, 3, 1, 100, "Mean time until one is infectious")      \
    REAL(infectious_days, 5, 1, 100, "Mean time for which one is")         \
    REAL(seeded, 0.002, 0, 1, "Chance of being infectious at the start")
#define STATS                                                                       \
    STAT_BY(infected, "Infected", age, "The share of the group that is infectious") \
    STAT_BY(recovered, "Recovered", age, "The share that has had it")
#include "drove/sequential.h"

enum { SUSCEPTIBLE, EXPOSED, INFECTIOUS, RECOVERED };
enum { GROUP, SEED, MOVE_ON };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me) {
        me->age = draw_weighted(run, GROUP, p->population, LENGTH(age));
        me->health = draw_bernoulli(run, SEED, p->seeded) ? INFECTIOUS : SUSCEPTIBLE;
    }
}

RULE void find_shares(Run *run, int health, double shares[LENGTH(age)])
{
    int people[LENGTH(age)] = {0}, found[LENGTH(age)] = {0};
    FOR_AGENTS (me) {
        people[me->age]++;
        found[me->age] += me->health == health;
    }
    for (int a = 0; a < LENGTH(age); a++)
        shares[a] = people[a] ? (double)found[a] / people[a] : 0;
}

RULE void mix(const Params *p, Run *run)
{
    double infectious[LENGTH(age)];
    find_shares(run, INFECTIOUS, infectious);
    for (int a = 0; a < LENGTH(age); a++) {
        double force = 0;
        for (int b = 0; b < LENGTH(age); b++)
            force += p->transmission * p->contact_level * p->contacts[a][b] * infectious[b];
        run->world->risk[a] = 1 - natural_exp(-force);
    }
}

RULE void progress(const Params *p, Agent *me, Run *run)
{
    double chance = me->health == SUSCEPTIBLE  ? run->world->risk[me->age]
                    : me->health == EXPOSED    ? 1 / p->latent_days
                    : me->health == INFECTIOUS ? 1 / p->infectious_days
                                               : 0;
    me->health += draw_bernoulli(run, MOVE_ON, chance);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    find_shares(run, INFECTIOUS, stats->infected);
    find_shares(run, RECOVERED, stats->recovered);
}
