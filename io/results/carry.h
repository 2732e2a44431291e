/* Moving what one results file holds into a draft of another: a larger study's, or a merge. Neither is shared. */
#ifndef IO_RESULTS_CARRY_H
#define IO_RESULTS_CARRY_H

#include "io/results/results.h"

/* The finished runs among one shard's of `to`, each by its config and replicate. With `blanks_rest`, the shard's other
 * runs are made pending. `from` may be NULL, or a file that a job is still writing. */
int carry_runs(struct results *from, struct results *to, struct shard shard, bool blanks_rest, struct error *err);

/* The configs that a search has proposed, if the study is one. */
int carry_candidates(struct results *from, struct results *to, struct error *err);

/* Add its notes, ledger and jobs to those that `to` has, as far as there is room. */
int carry_records(struct results *from, struct results *to, struct error *err);

/* Only its jobs. */
int carry_jobs(struct results *from, struct results *to, struct error *err);

#endif
