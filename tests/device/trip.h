/* A study on an interleaver whose rounds the test makes, with every OpenCL call going through faulty_opencl. */
#ifndef TESTS_DEVICE_TRIP_H
#define TESTS_DEVICE_TRIP_H

#include "gpu/rounds.h"
#include "run/stepper.h"
#include "tests/support/faulty_opencl.h"
#include "tests/unit/unit.h"

/* Coins on 16 by 16 cells, with a Clock that a stop condition can go by. */
#define COINS "probe --series-every 0"

struct trip {
    struct study *study;
    struct device *device;
    struct device_study *device_study;
    struct run_queue *run_queue;
    struct interleaver *interleaver;
    struct text warnings;
    uint64_t runs;
    struct outcome_list outcomes;
};

struct trip_options {
    int tracks, pack;
    uint64_t budget; /* 0 for plenty */
    double timeout_s;
    uint64_t host_budget;
    bool by_the_tick; /* and not in local memory */
    bool as_h100;
};

/* The study is a model and options. All its runs are stocked. Mischief that is set before counts for the start-up, and
 * is then reset along with the record. */
struct trip *trip_begin(const char *study, struct trip_options options);
void trip_end(struct trip *trip);

/* Make rounds: so many, or until one moves nothing. */
void trip_go(struct trip *trip, int rounds);
void trip_finish(struct trip *trip);

/* NULL if it has not been delivered. */
const struct outcome *trip_outcome(const struct trip *trip, uint64_t run);

/* A letter for each run: '.' if it is exactly the CPU's, 'x' for gpu_error, 't' for timed_out, '-' if not delivered,
 * '2' if delivered twice and '?' for anything else. Valid until the next call. */
const char *trip_verdicts(struct trip *trip);

/* Also prints what was found, if that differs. */
#define ALL_RIGHT NULL
#define CHECK_VERDICTS(trip, expected) CU_ASSERT(trip_has_verdicts(trip, expected))
bool trip_has_verdicts(struct trip *trip, const char *expected);

#endif
