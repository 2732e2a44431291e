/* Keeping the runs of two models out of one file. */
#ifndef JOB_SAME_MODEL_H
#define JOB_SAME_MODEL_H

#include "io/results/results.h"
#include "mpi/comm.h"
#include "run/study.h"

/* Give a study the list of its command's files or its model's shared libraries, and hash them. */
int same_model_list_files(struct study *study, struct error *err);

/* Collective. Every rank gets rank 0's list. */
void same_model_share_files(const struct comm *comm, struct study *study);

/* Fail unless the study has the rule and build dependencies, or the command's files, that the results were begun with.
 * `has_values` is whether any of their runs has. */
int same_model_for_resume(struct results *results, const struct study *study, bool has_values, struct text *warnings,
                          struct error *err);

/* The same for a file of another study. `refusal` starts empty, and says why its runs may be another model's. */
int same_model_for_reuse(struct results *results, const struct study *study, struct error *refusal, struct error *err);

/* The first release let a run stop before the observed data ended, and such runs must not be mixed with today's. */
int same_model_check_stops(struct results *results, const struct stop_rule *stop, struct error *err);

/* As for resuming, with a study that was read from the results. */
int same_model_for_replay(struct results *results, struct study *study, struct error *err);

/* Rank 0's, at a job's start and as it goes. `*outputs` starts at -1, and spares writing the same list again. */
int same_model_record_files(struct results *results, const struct study *study, int *outputs, struct error *err);

/* Collective. Give rank 0 what the others have learnt of which files are output. */
void same_model_gather_outputs(const struct study *study);

#endif
