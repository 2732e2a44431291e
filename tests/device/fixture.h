/* A study on an interleaver that the test polls, with every OpenCL call going through faulty_opencl. */
#ifndef TESTS_DEVICE_FIXTURE_H
#define TESTS_DEVICE_FIXTURE_H

#include "gpu/interleaver_private.h"
#include "run/stepper.h"
#include "tests/support/faulty_opencl.h"
#include "tests/unit/unit.h"

/* Coins on 16 by 16 cells, with a Clock that a stop condition can go by. */
#define COINS "probe --series-every 0"

struct fixture {
    struct study *study;
    struct device *device;
    struct device_study *device_study;
    struct run_queue *run_queue;
    struct interleaver *interleaver;
    struct text warnings;
    uint64_t runs;
    struct outcome_list outcomes;
};

struct fixture_options {
    int tracks, pack;
    uint64_t budget; /* 0 for plenty */
    double timeout_s;
    uint64_t host_budget;
    bool by_the_tick; /* and not in local memory */
    bool as_h100;
};

/* The study is a model and options. All its runs are stocked. Mischief that is set before counts for the start-up, and
 * is then reset along with the record. */
struct fixture *fixture_begin(const char *study, struct fixture_options options);
void fixture_end(struct fixture *fixture);

/* Poll so many times, or until nothing moves. */
void fixture_poll(struct fixture *fixture, int polls);
void fixture_finish(struct fixture *fixture);

/* NULL if it has not been delivered. */
const struct outcome *fixture_outcome(const struct fixture *fixture, uint64_t run);

/* A letter for each run: '.' if it is exactly the CPU's, 'x' for gpu_error, 't' for timed_out, '-' if not delivered,
 * '2' if delivered twice and '?' for anything else. Valid until the next call. */
const char *fixture_verdicts(struct fixture *fixture);

/* Also prints what was found, if that differs. */
#define ALL_RIGHT NULL
#define CHECK_VERDICTS(fixture, expected) CU_ASSERT(fixture_has_verdicts(fixture, expected))
bool fixture_has_verdicts(struct fixture *fixture, const char *expected);

#endif
