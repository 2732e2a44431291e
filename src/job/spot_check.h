/* A mended driver or another compiler can give a user's unchanged model other results. So before runs are added to a
 * file that another version of Drove or another $DROVE_CC made, one of its runs is made again. Built-in models have
 * their golden digests instead. */
#ifndef JOB_SPOT_CHECK_H
#define JOB_SPOT_CHECK_H

#include "io/results/results.h"
#include "run/study.h"

int spot_check(struct results *results, const struct study *study, struct text *warnings, struct error *err);

/* The same for a file of another study, whose run `kept` is this one's `run`. If they differ, `disagreement` says so.
 */
int spot_check_pair(struct results *results, uint64_t kept, const struct study *study, uint64_t run,
                    struct error *disagreement, struct text *warnings, struct error *err);

/* Add what goes before a job's command line in the file, so that a later job can tell that its compiler is another. */
void spot_check_write_compiler(const struct study *study, struct text *out);

#endif
