#include "runner/runner.h"

#include <stdlib.h>

const struct runner_type *runner_choose(const struct study *study, enum runner_use use)
{
    /* It changes its process's folder and adopts orphans, so it needs a process of its own. */
    if (study->model->kind == DROVE_KIND_COMMAND)
        return use == RUNNER_IN_SUBPROCESS ? &command_runner : &subprocess_runner;
    /* Such a model is any C at all. The other kinds' rules are guarded where they are called. */
    bool is_users_serial_model = study->model->kind == DROVE_KIND_SERIAL && study->bundle.length;
    return is_users_serial_model && use == RUNNER_FOR_JOB ? &subprocess_runner : &in_process_runner;
}

struct runner *runner_create(const struct study *study, enum runner_use use, struct drove_cancellation cancellation)
{
    const struct runner_type *type = runner_choose(study, use);
    struct runner *runner = alloc_zeroed(1, type->size);
    *runner = (struct runner){.type = type, .study = study, .cancellation = cancellation};
    type->init(runner);
    return runner;
}

void runner_destroy(struct runner *runner)
{
    if (runner)
        runner->type->release(runner);
    free(runner);
}

void runner_move_here(struct runner *runner)
{
    if (runner->type->move_here)
        runner->type->move_here(runner);
}

int runner_do_run(struct runner *runner, uint64_t run, struct outcome **out, struct error *err)
{
    bool started;
    int rc = runner_begin(runner, run, &started, err);
    if (rc)
        return rc;
    uint64_t steps = runner->study->measure.last_tick + 1ULL;
    *out = runner_end(runner, started ? runner_advance(runner, steps) : STOP_FAULT, 0);
    return 0;
}
