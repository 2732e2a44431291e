/* A whole job on a virtual clock. The coordinator and each rank's member are the real ones; the runs, the run queues
 * and the collectives are make-believe, and follow mpi/main_loop.c. */
#ifndef TESTS_SIMULATOR_H
#define TESTS_SIMULATOR_H

#include "mpi/coordinator/coordinator.h"

/* In seconds. A doubling is one in the number of ranks. */
struct costs {
    double beat, beat_per_doubling, beat_per_rank; /* once the last rank has come */
    double beat_cpu, polling_share;                /* of a core on each rank: for a beat, and while it waits in one */
    double commit, commit_per_doubling, commit_per_rank;
    double write_per_range, write_per_run; /* each rank's, at the same time; this is also taken from a core */
    double delay;                          /* a rank comes to a beat up to this much late */
};

/* What the benchmarks assume. docs/reference/benchmarks.md gives them in words. */
extern const struct costs stated_costs;

struct scenario {
    uint64_t seed, runs;
    int ranks, most_slots; /* each has from 1 to that many */
    enum policy policy;
    double mean_s, sigma; /* of a run's lognormal cost, on the fastest rank there could be */
    double slowest;       /* each rank takes from 1 to this many times as long */
    double save_every_s;
    struct costs costs;
    /* Mishaps. */
    bool has_straggler;   /* one run takes a thousand times the mean */
    double slows_at_s;    /* if above 0, when the last rank slows tenfold */
    double retire_chance; /* that a rank retires, at some time in the job */
    bool lies;            /* a tenth of the timings that ranks give are wild */
    bool corrupts;        /* now and again an entry of the ledger is overwritten */
    bool trickles;        /* runs are released in batches, with the pool empty in between */
};

struct findings {
    enum verdict verdict;         /* VERDICT_CARRY_ON if the job got stuck */
    uint64_t committed, repeated; /* runs, and commits of a run beyond its first */
    uint64_t pooled;              /* runs in the pool at the end */
    uint64_t missed_actions;      /* beats at which every live rank had really done its count, and no commit came */
    uint64_t beats, most_unsaved;
    int retired;
    struct job_progress latest;
    double job_s, last_start_s, commit_s, longest_unsaved_s;
    double coordinator_s, worst_beat_s; /* real CPU time in coordinator_beat(): in all, and at the worst beat */
    /* A greedy scheduler with no overhead, given the runs in order. Its luck is which rank gets a very long run, so
     * the last of these has each run last as long as it did in the job. */
    double greedy_s, greedy_last_start_s, greedy_with_same_luck_s;
};

struct findings simulate(const struct scenario *scenario);

#endif
