/* The group snapshots/ of a results file. Its datasets have a row for each chosen run. A row is written with the rest
 * of that run, before its status, and is covered by the same checksum. */
#ifndef IO_RESULTS_SNAPSHOTS_H
#define IO_RESULTS_SNAPSHOTS_H

#include "base/ranges.h"
#include "io/results/layout.h"
#include "io/results/results.h"

#define SNAPSHOTS_GROUP "snapshots/"
#define SNAPSHOTS_CONFIG SNAPSHOTS_GROUP "config"
#define SNAPSHOTS_TICK SNAPSHOTS_GROUP "tick"
#define SNAPSHOTS_TAKEN SNAPSHOTS_GROUP "taken"

/* Adds nothing unless the study takes any. */
void snapshots_add_to_layout(struct layout *layout);

/* Learn which runs a file that is being opened has rows for. */
int snapshots_survey(struct results *results, struct error *err);

bool results_is_snapshot(const struct results *results, const struct array *array);

/* How many rows there are, the run of a row, and the row of a run or -1. */
uint64_t snapshots_rows(const struct results *results);
uint64_t snapshots_run_of_row(const struct results *results, uint64_t row);
int64_t snapshots_row_of_run(const struct results *results, uint64_t run);

/* A chosen run that ended without any is given a blank block here. */
int snapshots_write(struct results *results, const struct layout *layout, struct outcome *const *outcomes, size_t count,
                    struct error *err);

int snapshots_blank(struct results *results, struct range runs, struct error *err);

/* Copy those of the shard's runs that `to` has as made. `from` may be NULL. */
int snapshots_carry(struct results *from, struct results *to, struct shard shard, struct error *err);

int snapshots_copy_row(struct results *from, uint64_t from_row, struct results *to, uint64_t to_row, struct error *err);

#endif
