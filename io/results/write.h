/* Raw data into a shared results file. None of these is collective, and none flushes: mpi/commit.c gives the order. */
#ifndef IO_RESULTS_WRITE_H
#define IO_RESULTS_WRITE_H

#include "base/ranges.h"
#include "io/results/layout.h"
#include "io/results/results.h"

/* Everything of these runs but their status and notes, with their checksums. They are in order of id. */
int results_write_rows(struct results *results, const struct layout *layout, struct outcome *const *outcomes,
                       size_t count, struct error *err);

/* Those runs on their way to the file. Each list has an entry for each. */
struct new_rows {
    struct outcome *const *outcomes;
    size_t count;
    uint64_t *runs; /* their ids, side by side: fetching each from its outcome for each column takes twice as long */
    /* Whether all the runs between it and the one before are saved already, so that their rows can be read and written
     * back. */
    bool *follows_saved;
    uint64_t *sums; /* the checksums of the columns that have been written */
};

/* How many of them, from `first` on, one write can take. */
size_t results_stretch(const struct new_rows *rows, size_t first, size_t row_bytes);

/* Consecutive runs with one status. */
struct status_span {
    struct range runs;
    uint64_t status;
};

/* Sorts them, and writes those that lie near each other at once: thousands of ranks bring very many. */
int results_write_statuses(struct results *results, struct status_span *spans, size_t count, struct error *err);

struct run_note {
    uint64_t run, status;
    struct note note;
};

/* Add notes while there is room, and count `made` in all. */
int results_write_notes(struct results *results, const struct run_note *notes, size_t count, uint64_t made,
                        struct error *err);

/* Add the runs whose status has its bit in `statuses`. */
int results_find_runs(struct results *results, unsigned statuses, struct ranges *runs, struct error *err);

int results_set_status(struct results *results, const struct ranges *runs, enum status status, struct error *err);

/* Blank the rows of runs, and free their notes. They must be pending already, and durably. */
int results_forget_runs(struct results *results, const struct ranges *runs, struct error *err);

int results_write_job(struct results *results, const char *const facts[JOB_FACTS], struct error *err);

/* Summarise some configs from the rows in the file, all of which must be committed. Takes reducer number `first`,
 * and every `stride`th one after it. */
int results_write_summary(struct results *results, struct range configs, uint64_t first, uint64_t stride,
                          struct error *err);
int results_mark_summary(struct results *results, bool is_done, struct error *err);

#endif
