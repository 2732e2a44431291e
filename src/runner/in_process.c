/* The runner that steps a model's world on the calling thread. */
#include "runner/runner.h"

static void in_process_init(struct runner *runner)
{
    runner->stepper = stepper_create(runner->study);
    stepper_set_cancellation(runner->stepper, runner->cancellation);
}

static void in_process_release(struct runner *runner)
{
    stepper_destroy(runner->stepper);
}

static int in_process_begin(struct runner *runner, uint64_t run, bool *started, struct error *err)
{
    int rc = stepper_resume(runner->stepper, run, started, err);
    runner->earlier_s = runner->stepper->earlier_s;
    return rc;
}

static enum stop_reason in_process_advance(struct runner *runner, uint64_t steps)
{
    return stepper_advance(runner->stepper, steps);
}

static struct outcome *in_process_end(struct runner *runner, enum stop_reason reason, double wall_s)
{
    return stepper_end(runner->stepper, reason, wall_s);
}

/* Memory lies on the NUMA node of the thread that first touched it, so the world is made anew. */
static void in_process_move_here(struct runner *runner)
{
    in_process_release(runner);
    in_process_init(runner);
}

const struct runner_type in_process_runner = {
    .size = sizeof(struct runner),
    .init = in_process_init,
    .release = in_process_release,
    .begin = in_process_begin,
    .advance = in_process_advance,
    .end = in_process_end,
    .move_here = in_process_move_here,
};
