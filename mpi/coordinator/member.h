/* Each rank's side of the protocol: what it reports, how many runs it asks for, and when it asks for a commit.
 * Like the coordinator it is pure, and is told the time. */
#ifndef COORDINATOR_MEMBER_H
#define COORDINATOR_MEMBER_H

#include "mpi/coordinator/messages.h"
#include "run/run_queue.h"

struct member {
    uint64_t room; /* for unsaved runs, which is what bounds memory */
    double save_every_s;
    struct run_queue_state seen; /* when steps were last taken from it */
    double waiting_s;            /* for work, since the last step */
    double recent_runs, recent_s;
    double moved_at, reported_at, commit_began, window_began, window_idle_s;
    double beat_s, commit_s; /* how long these have been taking */
    uint64_t give_back;
    bool is_held, ran_dry;
    struct steps closing; /* those that came between the last report and the commit */
};

struct member member_for(struct capacity capacity, size_t outcome_bytes, double save_every_s, double now);

/* A beat is these three in turn. The caller recalls the surplus from its run queue, and lists it in the report. */
uint64_t member_surplus(struct member *member, const struct run_queue_state *state, double now);
struct report member_report(struct member *member, const struct run_queue_state *state, double now);
void member_receive(struct member *member, const struct reply *reply, double now);

/* On either side of a commit, which took `cpu_s` of the rank's cores. The caller adds the mass and the watched mean. */
void member_begin_commit(struct member *member, const struct run_queue_state *state, double now);
struct commit_report member_end_commit(struct member *member, const struct run_queue_state *state, double cpu_s,
                                       double now);

#endif
