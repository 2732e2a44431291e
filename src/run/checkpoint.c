#include "run/checkpoint.h"

#include "base/clock.h"

#include <math.h>

/* A run works for this many times what a checkpoint costs before it makes the next, which keeps them under 2%. */
enum { WORK_PER_COST = 64 };

/* Until one has been timed: a local disk for the pace, and a busy shared one for the margin before a time limit. */
#define FAST_FILE_S 0.5e-3
#define FAST_BYTES_PER_S 1e9
#define SLOW_FILE_S 10e-3
#define SLOW_BYTES_PER_S 100e6

bool checkpoint_is_possible(const struct study *study)
{
    return study->checkpoints && kind_can_save(study->model);
}

bool checkpoint_job_is_stopping(const struct study *study)
{
    return study->checkpoints && atomic_load(&study->checkpoints->stopped_at) > 0;
}

bool checkpoint_has_grace(const struct study *study)
{
    return checkpoint_is_possible(study) && checkpoint_job_is_stopping(study) &&
           clock_seconds() - atomic_load(&study->checkpoints->stopped_at) < CHECKPOINT_GRACE_S;
}

struct loading {
    struct stepper *stepper;
    bool was_tried;
};

static bool read_run(void *context, FILE *stream)
{
    struct loading *loading = context;
    loading->was_tried = true;
    return stepper_load(loading->stepper, stream);
}

enum checkpoint_load checkpoint_load(struct stepper *stepper)
{
    struct loading loading = {stepper, false};
    if (checkpoint_file_read(stepper->study->checkpoints, stepper->recorder.outcome->run, &stepper->earlier_s, read_run,
                             &loading))
        return CHECKPOINT_LOADED;
    return loading.was_tried ? CHECKPOINT_REFUSED : CHECKPOINT_PASSED_OVER;
}

enum checkpoint_load checkpoint_load_beginning(struct stepper *stepper, struct beginning_place place)
{
    struct loading loading = {stepper, false};
    if (checkpoint_file_read_beginning(stepper->study->checkpoints, place, read_run, &loading))
        return CHECKPOINT_LOADED;
    return loading.was_tried ? CHECKPOINT_REFUSED : CHECKPOINT_PASSED_OVER;
}

static double likely_cost_s(const struct checkpoint_folder *folder)
{
    double cost_s = atomic_load(&folder->cost_s);
    return cost_s > 0 ? cost_s : FAST_FILE_S + (double)folder->options.run_bytes / FAST_BYTES_PER_S;
}

double checkpoint_interval_s(const struct study *study, int runs)
{
    return fmax(study->checkpoints->options.every_s, WORK_PER_COST * runs * likely_cost_s(study->checkpoints));
}

bool checkpoint_pays(const struct study *study, double unsaved_s)
{
    return unsaved_s > likely_cost_s(study->checkpoints);
}

static const char *write_run(void *stepper, FILE *stream)
{
    return stepper_save(stepper, stream);
}

void checkpoint_offer_beginning(struct stepper *stepper, struct beginning_place place, double took_s)
{
    if (checkpoint_pays(stepper->study, took_s / WORK_PER_COST))
        checkpoint_file_write_beginning(stepper->study->checkpoints, place, stepper->recorder.outcome->run, write_run,
                                        stepper);
}

void checkpoint_write(struct stepper *stepper, double worked_s, double began,
                      const char *(*write)(void *context, FILE *stream), void *context)
{
    struct checkpoint_folder *folder = stepper->study->checkpoints;
    int at_first = atomic_fetch_add(&folder->writers, 1) + 1;
    bool is_written = checkpoint_file_write(folder, stepper->recorder.outcome->run, worked_s, write, context);
    int at_last = atomic_fetch_sub(&folder->writers, 1);
    stepper->saved_at = clock_seconds();
    stepper->saved_tick = stepper->cursor.tick;
    stepper->saving_s = stepper->saved_at - began;
    atomic_fetch_add(&folder->tally.written, is_written);
    atomic_fetch_add(&folder->tally.microseconds, (uint64_t)(1e6 * stepper->saving_s));
    checkpoint_folder_note_cost(folder, stepper->saving_s, at_first > at_last ? at_first : at_last);
}

bool checkpoint_is_due(const struct stepper *stepper, double now)
{
    const struct study *study = stepper->study;
    double unsaved_s = now - stepper->saved_at;
    if (!study->checkpoints || unsaved_s < study->checkpoints->options.every_s ||
        stepper->cursor.tick <= stepper->saved_tick || !kind_can_save(study->model))
        return false;
    return unsaved_s >= (stepper->saving_s > 0 ? WORK_PER_COST * stepper->saving_s : checkpoint_interval_s(study, 1));
}

void checkpoint_save(struct stepper *stepper)
{
    double now = clock_seconds();
    checkpoint_write(stepper, stepper->earlier_s + now - stepper->began, now, write_run, stepper);
}

void checkpoint_save_at_stop(struct stepper *stepper)
{
    if (checkpoint_is_possible(stepper->study) && stepper->cursor.tick > stepper->saved_tick &&
        checkpoint_pays(stepper->study, clock_seconds() - stepper->saved_at))
        checkpoint_save(stepper);
}

double checkpoint_time_to_stop_s(const struct study *study, uint64_t runs)
{
    if (!checkpoint_is_possible(study))
        return 0;
    const struct checkpoint_folder *folder = study->checkpoints;
    double share_s = atomic_load(&folder->share_s);
    return (double)runs *
           (share_s > 0 ? 2 * share_s : SLOW_FILE_S + (double)folder->options.run_bytes / SLOW_BYTES_PER_S);
}
