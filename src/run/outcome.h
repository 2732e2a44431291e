/* What one finished run leaves behind. The enums' values are stored in results files. */
#ifndef RUN_OUTCOME_H
#define RUN_OUTCOME_H

#include "measure/measure.h"

enum status {
    STATUS_PENDING,
    STATUS_OK,
    STATUS_NON_FINITE,
    STATUS_FAILED,
    STATUS_GPU_ERROR,
    STATUS_TIMED_OUT,
    STATUS_NOT_NEEDED,
    STATUSES
};
extern const char *const status_names[STATUSES];

/* Whether the run was made, so that its row means something. */
static inline bool status_is_of_a_run(uint64_t status)
{
    return status != STATUS_PENDING && status != STATUS_NOT_NEEDED;
}

/* Whether the run went on to its end, so that each of its reducers that is finite counts. */
static inline bool status_has_values(uint64_t status)
{
    return status == STATUS_OK || status == STATUS_NON_FINITE;
}

static inline uint64_t statuses_not_ok(const uint64_t counts[STATUSES])
{
    return counts[STATUS_NON_FINITE] + counts[STATUS_FAILED] + counts[STATUS_GPU_ERROR] + counts[STATUS_TIMED_OUT];
}

enum stop_reason { STOP_NONE, STOP_STEPS, STOP_CONDITION, STOP_FAULT, STOP_TIMEOUT, STOP_REASONS };
extern const char *const stop_reason_names[STOP_REASONS];

enum backend { BACKEND_NONE, BACKEND_CPU, BACKEND_OPENCL, BACKENDS };
extern const char *const backend_names[BACKENDS];

struct outcome {
    struct outcome *next;
    char *note, *snapshots; /* owned, or NULL */
    uint64_t run, seed, digest;
    int64_t ticks;
    double build_ms, wall_ms;
    float weight; /* what it should have cost, going by its size and ticks */
    int32_t rank;
    uint8_t status, stop_reason, backend;
    double numbers[]; /* laid out as measure.h says */
};

static inline size_t outcome_size(const struct measure *measure)
{
    return sizeof(struct outcome) + measure_number_count(measure) * sizeof(double);
}

/* With what it owns. Accepts NULL. */
void outcome_destroy(struct outcome *outcome);

/* Owns its outcomes. A zeroed one is empty. */
struct outcome_list {
    struct outcome *first, *last;
    uint64_t count, not_ok;
    double seconds, weight; /* in all */
};

void outcome_list_add(struct outcome_list *list, struct outcome *outcome);
/* Move everything in `from` to the end of `list`. */
void outcome_list_join(struct outcome_list *list, struct outcome_list *from);
void outcome_list_free(struct outcome_list *list);

#endif
