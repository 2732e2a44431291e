#include "gpu/host_start.h"

#include "base/clock.h"

void host_start_make(struct pool_job *job, struct pool_world *own)
{
    struct world *world = own->world;
    struct host_start *start = (struct host_start *)job;
    const struct device_study *device_study = start->device_study;
    const struct kind *kind = kind_of(device_study->study->model);
    struct pool_attempt attempt = {job, clock_seconds(), start->timeout_s};
    double values[MAX_COLUMNS];
    kind->set_cancellation(world, (struct drove_cancellation){pool_attempt_must_end, &attempt});
    plan_config(&device_study->study->plan, start->config, values);
    inputs_choose(device_study->study->inputs, values, own->inputs);
    start->start = device_study->kind->start_on_host(device_study, world, values, start->seed, start->planes,
                                                     &start->upload, &start->note);
    start->has_timed_out = start->start == START_OK && kind->halt(world) == DROVE_HALT_CUT_SHORT;
    start->seconds = clock_seconds() - attempt.began;
    kind->set_cancellation(world, (struct drove_cancellation){0});
}
