#include "tests/unit/lanes_fixture.h"

#include "base/clock.h"

void lanes_fixture_run(struct lanes_fixture *fixture, int workers, struct range runs, uint64_t awaited)
{
    struct run_queue *run_queue = run_queue_create((struct capacity){workers, workers});
    struct lane_options options = {.study = fixture->study,
                                   .run_queue = run_queue,
                                   .workers = workers,
                                   .lanes = workers,
                                   .timeout_s = fixture->timeout_s,
                                   .choose_tiles = fixture->choose_tiles};
    struct lanes *lanes = lanes_start(&options, NULL, NULL);
    run_queue_add(run_queue, runs);
    while (run_queue_state(run_queue).done < awaited && !run_queue_is_closed(run_queue)) {
        run_queue_wait_for_change(run_queue, 0.005);
        lanes_poll(lanes, clock_seconds());
    }
    CU_ASSERT(!run_queue_state(run_queue).failed);
    run_queue_close(run_queue);
    lanes_destroy(lanes);
    run_queue_collect(run_queue, &fixture->outcomes);
    run_queue_destroy(run_queue);
}
