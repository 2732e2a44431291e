/* An open results file. Readers learn everything from the file itself, so they need no model. */
#ifndef IO_RESULTS_RESULTS_H
#define IO_RESULTS_RESULTS_H

#include "base/alloc.h"
#include "io/results/array.h"
#include "io/results/raw.h"
#include "plan/shard.h"
#include "run/outcome.h"

struct results {
    struct arena arena;
    const char *path, *model;
    const char *name;     /* in a job, the one that it has now: the path, or its draft's */
    const char *featured; /* reducers worth showing first, separated by | */
    int64_t file;         /* HDF5's, which a job has closed */
    int format;
    struct raw_file raw;
    uint64_t end;     /* of the bytes that HDF5 addresses */
    bool has_trailer; /* of checksums, from there on */
    bool is_compact;  /* so that the trailer is one checksum of all that */
    uint64_t stamp;   /* the last that this process wrote there, or 0 */
    bool is_remote;
    struct array *first, *last, *status;
    void *by_path; /* the same arrays, in a tree of search.h's */
    size_t array_count;
    uint64_t configs, replicates, runs; /* of the whole study */
    struct shard shard;
    /* The runs that have snapshots: see snapshots.h. The list is NULL if every config has. */
    uint64_t *snapshot_configs, snapshot_config_count, snapshot_replicates;
};

/* Call once, before MPI starts and before any other function of this folder. */
void results_start_library(void);

/* For reading, by one process and without MPI. A job may be writing the file meanwhile. A damaged file is refused,
 * though large series are checked only for a caller that reads them. Close `*out` whether or not opening fails. */
int results_open(const char *path, struct results **out, struct error *err);
int results_open_with_series(const char *path, struct results **out, struct error *err);
/* Checks only the file's structure and texts. */
int results_open_quickly(const char *path, struct results **out, struct error *err);

/* The checks alone, of a results file or a replay's, for another program that is about to read it. */
int results_vet(const char *path, struct error *err);

/* For one of a job's `ranks`, to read and write numbers and characters. None of these is collective.
 * Close `*out` whether or not opening fails. */
int results_open_for_job(const char *name, const char *path, int ranks, struct results **out, struct error *err);
/* Make this rank's writes durable. */
int results_flush(struct results *results, struct error *err);
/* Have the disk start on what has been written, so that it works while more is. Promises nothing. */
void results_write_behind(struct results *results);
void results_close(struct results *results);

/* For one process to write a file that nobody else knows of yet. Messages call it `path`. Closing gives back `rc`, or
 * else its own failure. */
int results_open_draft(const char *draft, const char *path, struct results **out, struct error *err);
int results_close_draft(struct results *results, int rc, struct error *err);

/* Such a file once closed, as a job would open it. */
int results_open_raw_draft(const char *draft, const char *path, struct results **out, struct error *err);

/* NULL if there is none. The path may name an element of a vector. */
struct array *results_find(const struct results *results, const char *path);
int results_require(const struct results *results, const char *path, struct array **array, struct error *err);

/* array_write() by path, and the value of a scalar. */
int results_write_cells(struct results *results, const char *path, uint64_t first, uint64_t count, enum cell_type as,
                        const void *from, struct error *err);
int results_read_counter(struct results *results, const char *path, uint64_t *value, struct error *err);

/* Whether `array` lies directly in `group`, which is "" or ends in a slash. */
bool results_in_group(const struct array *array, const char *group);

/* Whether it has cells for each run. */
bool results_is_by_run(const struct results *results, const struct array *array);

/* Whether it is a reducer: a number of each run, or a vector of them, that has a summary. */
bool results_is_reducer(const struct results *results, const struct array *array);

int results_read_string(struct results *results, const char *path, struct text *text, struct error *err);

/* The same, to last as long as the results are open. */
int results_keep_string(struct results *results, const char *path, const char **kept, struct error *err);

/* Have array_at() read afresh. */
void results_refresh(struct results *results);

/* Fails if any array_at() has. */
int results_check(const struct results *results, struct error *err);

/* Of its own shard's runs. */
int results_count_statuses(const struct results *results, uint64_t counts[STATUSES], struct error *err);
bool results_summary_is_done(const struct results *results);

/* A shard has no summary, so it is finished once no run of its own is pending or unsettled. */
bool results_are_finished(const struct results *results, const uint64_t counts[STATUSES]);

#endif
