/* Saving a run in progress, at a pace that costs little, and taking it up again. Draws have no state, so a world, a
 * sampler and a tick are all that a run is. Where the study has no folder of checkpoints, nothing is saved. */
#ifndef RUN_CHECKPOINT_H
#define RUN_CHECKPOINT_H

#include "run/checkpoint_file.h"
#include "run/stepper.h"

/* Once a job has begun to stop, a step has this long to end by itself, so that its run can be saved. */
#define CHECKPOINT_GRACE_S 1.0

bool checkpoint_is_possible(const struct study *study);

/* Whether the job is stopping, and whether it also has some of that grace left. Safe in a signal handler. */
bool checkpoint_job_is_stopping(const struct study *study);
bool checkpoint_has_grace(const struct study *study);

/* Load the checkpoint of the run that the stepper has opened. Otherwise the run must be opened again. One that is
 * refused is sound, but its world would not load. */
enum checkpoint_load { CHECKPOINT_LOADED, CHECKPOINT_PASSED_OVER, CHECKPOINT_REFUSED };
enum checkpoint_load checkpoint_load(struct stepper *stepper);

/* The same for a beginning that another rank has shared; and sharing one, if it took long enough for that to cost as
 * little as a checkpoint. */
enum checkpoint_load checkpoint_load_beginning(struct stepper *stepper, struct beginning_place place);
void checkpoint_offer_beginning(struct stepper *stepper, struct beginning_place place, double took_s);

/* The time from one checkpoint to the next, if `runs` are saved together. */
double checkpoint_interval_s(const struct study *study, int runs);

/* Whether saving a run costs less than doing so much of its work again. */
bool checkpoint_pays(const struct study *study, double unsaved_s);

/* Save the stepper's run, which has had `worked_s` in all. `write` does as stepper_save() would. What this costs is
 * counted from `began`. */
void checkpoint_write(struct stepper *stepper, double worked_s, double began,
                      const char *(*write)(void *context, FILE *stream), void *context);

/* For a run on the host, which the stepper has timed. */
bool checkpoint_is_due(const struct stepper *stepper, double now);
void checkpoint_save(struct stepper *stepper);
void checkpoint_save_at_stop(struct stepper *stepper);

/* With a margin, how long a stop may take to save so many runs. */
double checkpoint_time_to_stop_s(const struct study *study, uint64_t runs);

#endif
