#include "tests/unit/team.h"

#include "base/clock.h"

void team_run(struct team *team, int workers, struct range runs, uint64_t awaited)
{
    struct run_queue *run_queue = run_queue_create((struct capacity){workers, workers});
    struct lane_rules rules = {team->study, run_queue, NULL, workers, workers, team->timeout_s, team->choose_tiles, 0};
    struct lanes *lanes = lanes_start(&rules, NULL, NULL);
    run_queue_stock(run_queue, runs);
    while (run_queue_state(run_queue).done < awaited && !run_queue_is_closed(run_queue)) {
        run_queue_watch(run_queue, 0.005);
        lanes_sweep(lanes, clock_seconds());
    }
    CU_ASSERT(!run_queue_state(run_queue).failed);
    run_queue_close(run_queue);
    lanes_destroy(lanes);
    run_queue_collect(run_queue, &team->outcomes);
    run_queue_destroy(run_queue);
}
