/* Rank 0's decisions: who gets which runs, when to commit, and when the job is over.
 * A pure state machine, with no MPI and no clock. docs/internals/coordinator.md has the design. */
#ifndef COORDINATOR_COORDINATOR_H
#define COORDINATOR_COORDINATOR_H

#include "mpi/coordinator/cadence.h"
#include "mpi/coordinator/gate.h"
#include "mpi/coordinator/leases.h"
#include "run/ledger_row.h"

/* Of this job. */
struct job_progress {
    uint64_t done, not_ok; /* as of the latest beat */
    uint64_t saved, windows;
    struct mean watched, watched_lately; /* over all that is saved, and over the latest window that had any */
    uint64_t spared;                     /* pending runs that turned out not to be needed */
};

struct coordinator {
    int ranks;
    struct ranges pool;
    uint64_t awaited;
    bool pool_closed, has_begun, window_was_forced;
    struct ledger ledger;
    struct cadence cadence;
    struct gate gate;
    struct claim *claims;
    struct job_progress latest;
};

/* The pool starts empty and open. Ranks force a commit after `save_every_s`, so windows are aimed under that. */
void coordinator_init(struct coordinator *coordinator, int ranks, enum policy policy, double save_every_s);
void coordinator_free(struct coordinator *coordinator);

/* Runs may be released at any time until the pool is closed. Only a closed, empty pool can finish the job. */
void coordinator_release(struct coordinator *coordinator, struct range runs);
void coordinator_close_pool(struct coordinator *coordinator);

/* Force a commit once the ranks report that this many awaited runs have arrived; 0 for never. */
void coordinator_await(struct coordinator *coordinator, uint64_t runs);

/* Take a report from every rank, and give each a reply. A verdict that ends the job comes with a commit if any run
 * might be unsaved. The job stops if a rank asks, or if all have retired. */
void coordinator_beat(struct coordinator *coordinator, const struct report *reports, struct reply *replies);

/* A commit has ended: close the window, give a row for each rank, and arm the gate again. */
void coordinator_end_commit(struct coordinator *coordinator, const struct commit_report *committed,
                            struct ledger_row *rows);

#endif
