/* Checksums over every byte of a results file, kept in a trailer past the end of what HDF5 addresses. HDF5 cuts such
 * bytes off when any program opens the file for writing, so an edit that is meant is never taken for damage.
 * On a file with no trailer, these functions do nothing. */
#ifndef IO_RESULTS_CHECKSUMS_H
#define IO_RESULTS_CHECKSUMS_H

#include "io/results/layout.h"
#include "io/results/results.h"

/* Set `has_trailer`, and check what no job changes: HDF5's own structures, the texts and a sweep's configs. */
int checksums_check_fixed(struct results *results, struct error *err);

/* Check the rest. Series are read only if they are small, unless `reads_series`. A job may be writing meanwhile. */
int checksums_check_data(struct results *results, bool reads_series, struct error *err);

/* Give a closed draft its trailer. Messages call it `path`. The tables of one that a job is about to write are left
 * unsealed. */
int checksums_append(const char *draft, const char *path, bool seals, struct error *err);

/* The same for one that has been compressed. Every command then checks all its bytes. */
int checksums_append_to_compact(const char *draft, const char *path, struct error *err);

/* The rest are a job's. None is collective, and none flushes. */

/* For results_write_rows(). The first takes a stretch of each column as it is about to be written, from the row of the
 * stretch's first run on. The second adds the statuses and snapshots, and writes the sums. */
struct new_rows;
void checksums_add_column(const struct results *results, const struct array *array, const struct new_rows *rows,
                          struct range stretch, const char *cells);
int checksums_write_runs(struct results *results, const struct layout *layout, const struct new_rows *rows,
                         struct error *err);

/* The tables, such as the summary and the ledger, have a checksum only between jobs. The shares of all ranks add up to
 * it, and UNSEALED stands for none. */
enum { UNSEALED = 0 };
int checksums_share_of_tables(struct results *results, int rank, int ranks, uint64_t *share, struct error *err);
int checksums_seal(struct results *results, uint64_t sum, struct error *err);

/* Rank 0 leaves a new stamp at each commit. If the last one is gone, something else has written over the file. */
int checksums_stamp(struct results *results, struct error *err);
int checksums_check_stamp(struct results *results, struct error *err);

#endif
