/* A rank's CPU back end with no MPI around it. */
#ifndef TESTS_UNIT_LANES_FIXTURE_H
#define TESTS_UNIT_LANES_FIXTURE_H

#include "cpu/lanes.h"
#include "tests/unit/unit.h"

struct lanes_fixture {
    struct study *study;
    double timeout_s;
    int (*choose_tiles)(int present, int most, double tick_s, int workers, int runs);
    struct outcome_list outcomes;
};

/* Lease `runs`, and close the run queue once `awaited` of them are done. */
void lanes_fixture_run(struct lanes_fixture *fixture, int workers, struct range runs, uint64_t awaited);

#endif
