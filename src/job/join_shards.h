/* Making one results file of those that shards wrote. */
#ifndef JOB_JOIN_SHARDS_H
#define JOB_JOIN_SHARDS_H

#include "io/results/merge.h"

/* Fill in the merge, whose `by_index` the caller frees, and count the statuses of the new file. */
int join_shards(struct merge *merge, const char *out, bool replaces, uint64_t statuses[STATUSES], struct text *warnings,
                struct error *err);

#endif
