#include "gpu/host_start.h"

#include "base/clock.h"

struct attempt {
    struct host_start *start;
    double began;
};

static bool is_pulled(void *holder)
{
    const struct attempt *attempt = holder;
    double timeout_s = attempt->start->timeout_s;
    return atomic_load(&attempt->start->job.is_withdrawn) ||
           (timeout_s > 0 && clock_seconds() - attempt->began > timeout_s);
}

void host_start_make(struct pool_job *job, struct world *world)
{
    struct host_start *start = (struct host_start *)job;
    const struct rig *rig = start->rig;
    const struct kind *kind = kind_of(rig->study->model);
    struct attempt attempt = {start, clock_seconds()};
    double values[MAX_COLUMNS];
    kind->heed(world, (struct leash){is_pulled, &attempt});
    plan_config(&rig->study->plan, start->config, values);
    start->start =
        rig->kind->start_on_host(rig, world, values, start->seed, start->planes, &start->upload, &start->note);
    start->has_timed_out = start->start == START_OK && kind->halt(world) == HALT_CUT_SHORT;
    start->seconds = clock_seconds() - attempt.began;
    kind->heed(world, (struct leash){0});
}
