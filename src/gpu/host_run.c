#include "gpu/host_run.h"

#include "base/clock.h"
#include "run/stepper.h"

void host_run_make(struct pool_job *job, struct pool_world *unused)
{
    (void)unused;
    struct host_run *asked = (struct host_run *)job;
    struct pool_attempt attempt = {job, clock_seconds(), asked->timeout_s};
    struct stepper *stepper = stepper_create(asked->study);
    struct error err;
    bool started;
    stepper_set_cancellation(stepper, (struct drove_cancellation){pool_attempt_must_end, &attempt});
    if (stepper_begin(stepper, asked->run, &started, &err) == 0) {
        enum stop_reason reason = started ? STOP_NONE : STOP_FAULT;
        while (reason == STOP_NONE)
            reason = pool_attempt_must_end(&attempt) ? STOP_TIMEOUT : stepper_advance(stepper, 1);
        asked->outcome = stepper_end(stepper, reason, clock_seconds() - attempt.began);
    }
    stepper_destroy(stepper);
}
