#include "runner/subprocess/checkpoints.h"

#include "base/clock.h"
#include "run/checkpoint.h"

void checkpoint_news_begin(struct checkpoint_news *news, struct runner *runner, uint64_t run)
{
    struct checkpoint_folder *folder = runner->study->checkpoints;
    runner->earlier_s = 0;
    atomic_store(&news->earlier_s, 0);
    atomic_store(&news->job_is_stopping, false);
    atomic_store(&news->has_checkpoint, folder && checkpoint_folder_has(folder, run));
}

bool checkpoint_news_exchange(struct checkpoint_news *news, struct runner *runner, uint64_t run)
{
    struct checkpoint_folder *folder = runner->study->checkpoints;
    if (!folder)
        return false;
    if (checkpoint_job_is_stopping(runner->study))
        atomic_store(&news->job_is_stopping, true);
    runner->earlier_s = atomic_load(&news->earlier_s);
    checkpoint_tally_move(&folder->tally, &news->tally);
    bool is_saving = atomic_load(&news->is_saving);
    double saving_s = atomic_exchange(&news->saving_s, 0);
    if (is_saving || saving_s > 0)
        checkpoint_folder_add(folder, run);
    if (saving_s > 0)
        checkpoint_folder_note_cost(folder, saving_s, 1);
    if (atomic_load(&news->has_warning)) {
        char line[sizeof news->warning] = {0};
        memcpy(line, news->warning, sizeof line - 1);
        atomic_store(&news->has_warning, false);
        checkpoint_folder_warn(folder, line);
    }
    return is_saving;
}

/* One for the process, since a warning carries no context. */
static struct checkpoint_news *own_news;

static void pass_on(const char *line)
{
    if (atomic_load(&own_news->has_warning))
        return;
    text_fit(own_news->warning, sizeof own_news->warning, line);
    atomic_store(&own_news->has_warning, true);
}

void checkpoint_news_open(struct checkpoint_news *news, struct study *study, struct checkpoint_options options)
{
    own_news = news;
    options.warn = pass_on;
    if (options.results)
        study->checkpoints = checkpoint_folder_create(&study->plan, &options);
}

int checkpoint_news_begin_run(struct checkpoint_news *news, struct runner *runner, uint64_t run, bool *started,
                              struct error *err)
{
    if (runner->study->checkpoints && atomic_load(&news->has_checkpoint))
        checkpoint_folder_add(runner->study->checkpoints, run);
    int rc = runner_begin(runner, run, started, err);
    atomic_store(&news->earlier_s, runner->earlier_s);
    return rc;
}

bool checkpoint_news_rest(struct checkpoint_news *news, struct stepper *stepper)
{
    bool is_stopping = atomic_load_explicit(&news->job_is_stopping, memory_order_relaxed);
    if (!is_stopping && !checkpoint_is_due(stepper, clock_seconds()))
        return true;
    atomic_store(&news->is_saving, true);
    (is_stopping ? checkpoint_save_at_stop : checkpoint_save)(stepper);
    checkpoint_tally_move(&news->tally, &stepper->study->checkpoints->tally);
    atomic_store(&news->saving_s, stepper->saving_s);
    atomic_store(&news->is_saving, false);
    return !is_stopping;
}
