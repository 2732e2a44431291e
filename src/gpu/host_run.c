#include "gpu/host_run.h"

#include "base/clock.h"
#include "run/checkpoint.h"

static enum stop_reason step_to_end(struct stepper *stepper, struct pool_attempt *attempt)
{
    enum stop_reason reason = stepper_advance(stepper, 0);
    while (reason == STOP_NONE && !pool_attempt_must_end(attempt)) {
        if (checkpoint_is_due(stepper, clock_seconds()))
            checkpoint_save(stepper);
        reason = stepper_advance(stepper, 1);
    }
    if (reason == STOP_NONE && atomic_load(&attempt->job->is_withdrawn))
        checkpoint_save_at_stop(stepper);
    return reason == STOP_NONE ? STOP_TIMEOUT : reason;
}

void host_run_make(struct pool_job *job, struct pool_world *unused)
{
    (void)unused;
    struct host_run *asked = (struct host_run *)job;
    struct pool_attempt attempt = {job, clock_seconds(), asked->timeout_s};
    struct stepper *stepper = stepper_create(asked->study);
    struct error err;
    bool started;
    stepper_set_cancellation(stepper, (struct drove_cancellation){pool_attempt_must_end, &attempt});
    if (stepper_resume(stepper, asked->run, &started, &err) == 0) {
        attempt.began -= stepper->earlier_s;
        enum stop_reason reason = started ? step_to_end(stepper, &attempt) : STOP_FAULT;
        asked->outcome = stepper_end(stepper, reason, clock_seconds() - attempt.began);
    }
    stepper_destroy(stepper);
}
