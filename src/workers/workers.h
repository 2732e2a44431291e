/* A rank's working threads: an executor of pinned workers for the CPU lanes, and a thread for each OpenCL device. */
#ifndef WORKERS_WORKERS_H
#define WORKERS_WORKERS_H

#include "run/run_queue.h"
#include "workers/rank_placement.h"

struct workers;
struct outage_watch;

/* Choose lanes and devices, and build kernels. The study and the rank's placement must outlive the workers.
 * Destroy `*out` whether or not this fails. Doubts go to `warnings`, a line each. */
int workers_prepare(const struct study *study, const struct workers_options *options,
                    const struct rank_placement *share, struct workers **out, struct text *warnings, struct error *err);
void workers_destroy(struct workers *workers);

/* For an existing program, before starting: where its runs keep files, as runner/site.h says. It is not copied. */
void workers_set_runs_folder(struct workers *workers, const char *folder, bool has_old_runs);

struct capacity workers_capacity(const struct workers *workers);

/* Bytes that the rank is allowed, beyond what its runs need. */
uint64_t workers_spare_memory(const struct workers *workers);

/* Such as "cpu: 2 threads, avx2, pinned". */
void workers_describe(const struct workers *workers, struct text *out);

/* A thread that cannot start fails the run queue. Join after closing it. `warn` is called from any thread.
 * The watch may be NULL. */
void workers_start(struct workers *workers, struct run_queue *run_queue, struct outage_watch *outage_watch,
                   void (*warn)(const char *line));
void workers_join(struct workers *workers);

/* In between, now and again: put in the run queue whatever a long run is holding back by `now`, and start lanes on a
 * rank that has none if crashes have cost it every device. */
void workers_poll(struct workers *workers, double now);

#endif
