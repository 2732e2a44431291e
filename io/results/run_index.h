/* Finding a study's runs in the file of another study of the same model. Two runs are the same if they have the same
 * parameters, actions, input files, replicate and seed, whatever their ids. */
#ifndef IO_RESULTS_RUN_INDEX_H
#define IO_RESULTS_RUN_INDEX_H

#include "io/results/results.h"
#include "run/study.h"

#define NO_RUN UINT64_MAX

struct run_index;

/* With `by_config`, a run is the same only in a config of the same id. The file and the study must outlive the index.
 * Destroy `*out` whether or not this fails. */
int run_index_create(struct results *file, const struct study *study, bool by_config, struct run_index **out,
                     struct error *err);
void run_index_destroy(struct run_index *index);

/* Add the file's runs in order of id, and then close the index. results_check() tells of any that could not be read. */
void run_index_add(struct run_index *index, uint64_t run);
void run_index_close(struct run_index *index);

uint64_t run_index_count(const struct run_index *index);

/* The file's id for a run of the study, or NO_RUN. Quickest in order of id. */
uint64_t run_index_find(struct run_index *index, uint64_t run);

#endif
