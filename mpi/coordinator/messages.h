/* What the ranks and the coordinator tell each other. A step is one run. */
#ifndef COORDINATOR_MESSAGES_H
#define COORDINATOR_MESSAGES_H

#include "base/mean.h"
#include "base/ranges.h"

#include <stdbool.h>

/* Where saved runs lie between the pending ones, as after more replicates are added, a lease is a run or two. */
enum { RANGES_PER_BEAT = 8, LEASES_PER_BEAT = 32 };

/* The bounds of a pause between beats. The longest is also how late a stop may be noticed. */
#define SHORTEST_PAUSE_S 250e-6
#define LONGEST_PAUSE_S 64e-3

/* The steps that a rank has finished since it last spoke of any. Times are means over its lanes and devices, so a rank
 * with more of those reads as faster. */
struct steps {
    uint64_t count;
    double weight; /* what they should have cost, by size and ticks */
    double compute_s, waiting_s;
};

/* From each rank, at each beat. */
struct report {
    uint64_t slots; /* 0 once it has retired */
    uint64_t idle;  /* slots with nothing to do */
    uint64_t running, ready, unsaved;
    uint64_t held;           /* of the running, those that have failed and wait to be confirmed; see cpu/outage.h */
    uint64_t arrived;        /* of the unsaved, those that rank 0 awaits */
    uint64_t done, not_ok;   /* since the job began */
    uint64_t prefetch;       /* ready runs that it would like to hold */
    uint64_t least_prefetch; /* those that would last it to the next beat */
    uint64_t room;           /* for unsaved runs */
    double gap_s;            /* that it expects between one run's end and the next */
    struct steps steps;
    struct range returned[RANGES_PER_BEAT];
    bool wants_commit, wants_stop, knows_good_run, has_run_in_hand;
};

enum verdict { VERDICT_CARRY_ON, VERDICT_FINISHED, VERDICT_STOPPED };

/* Over all ranks. The coordinator only adds these up. */
struct failure_tally {
    uint64_t held, knowing_ranks;
    bool is_any_running;
};

/* To each rank. The verdict and `commit` are the same for all. */
struct reply {
    struct range leases[LEASES_PER_BEAT];
    uint64_t give_back; /* unstarted runs to return in the next report */
    double pause_s;     /* until the next beat, unless the rank runs dry first */
    struct failure_tally failures;
    enum verdict verdict;
    bool commit;
    bool is_held; /* it has been leased its whole count, so any idleness is the policy's */
};

/* From each rank, once a commit has ended. */
struct commit_report {
    uint64_t mass; /* the runs that it really wrote, whatever the ledger believes */
    struct mean watched;
    struct steps steps;
    double excluded_s; /* that the commit took from its runs */
    double wall_s, idle_s, commit_s;
};

#endif
