/* The make-believe side of a simulation: what runs cost, and ranks that do them. */
#ifndef TESTS_SIMULATOR_CLUSTER_H
#define TESTS_SIMULATOR_CLUSTER_H

#include "mpi/coordinator/member.h"
#include "tests/simulator/simulator.h"

enum { MAX_SLOTS = 8 };

struct job_slot {
    uint64_t run;
    double began, ends;
};

/* One rank. */
struct node {
    struct member member;
    struct run_queue_state state;
    struct ranges ready, unsaved;
    double clock, slowdown, retires_at, oldest_unsaved_at;
    uint64_t window_steps;
    bool ran_dry;
    struct job_slot slots[MAX_SLOTS]; /* the first state.taken are in use */
};

struct cluster {
    const struct scenario *scenario;
    struct findings *findings;
    struct node *nodes;
    float *greedy_starts;
    uint64_t dice;
};

/* Also runs the greedy scheduler. */
void cluster_init(struct cluster *cluster, const struct scenario *scenario, struct findings *findings);
void cluster_free(struct cluster *cluster);

/* Seeded, between 0 and 1. */
double cluster_draw(struct cluster *cluster);

/* Work until `time`. With `wakes`, stop sooner if a run ends with none ready, as run_queue_wait_for_change() would. */
void node_work(struct cluster *cluster, struct node *node, double time, bool wakes);

/* The main thread takes this long from one of the rank's runs. */
void node_charge(struct node *node, double cpu_s);

/* Lose every slot. The runs that were in them are ready again. */
void node_retire(struct node *node);

#endif
