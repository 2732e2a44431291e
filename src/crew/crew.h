/* A rank's working threads: an executor of pinned workers for the CPU lanes, and a thread for each OpenCL device. */
#ifndef CREW_CREW_H
#define CREW_CREW_H

#include "crew/allotment.h"
#include "run/depot.h"

struct crew;

/* Choose lanes and devices, and build kernels. The study and the allotment must outlive the crew.
 * Destroy `*out` whether or not this fails. Doubts go to `warnings`, a line each. */
int crew_prepare(const struct study *study, const struct crew_orders *orders, const struct allotment *allotment,
                 struct crew **out, struct text *warnings, struct error *err);
void crew_destroy(struct crew *crew);

struct capacity crew_capacity(const struct crew *crew);

/* Such as "cpu: 2 threads, avx2, pinned". */
void crew_describe(const struct crew *crew, struct text *out);

/* A thread that cannot start fails the depot. Join after closing it. `warn` is called from any thread. */
void crew_start(struct crew *crew, struct depot *depot, void (*warn)(const char *line));
void crew_join(struct crew *crew);

/* In between, now and again: put in the depot whatever a long run is holding back by `now`, and start lanes on a
 * rank that has none if crashes have cost it every device. */
void crew_sweep(struct crew *crew, double now);

#endif
