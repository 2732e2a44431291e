/* Takes a model's world through the events of a run, on the calling thread. */
#ifndef RUN_STEPPER_H
#define RUN_STEPPER_H

#include "run/recorder.h"

/* At each tick come its actions, then its sample, then the step to the next. */
enum event { EVENT_ACTION, EVENT_SAMPLE, EVENT_STEP, EVENT_PAUSE, EVENT_END };

/* How far through its events a run is. Copy it to run ahead or to go back. */
struct cursor {
    uint32_t tick, next_sample;
    int fired;
    const struct scheduled_action *scheduled; /* of the latest EVENT_ACTION */
    bool ended;
};

struct stepper {
    const struct study *study;
    const struct kind *kind;
    struct world *world;
    struct input inputs[MAX_INPUTS]; /* of the run in progress */
    struct recorder recorder;
    int action_order[MAX_SCHEDULED];
    struct cursor cursor;
    uint32_t next_snapshot; /* its number; none is left for a run that is not chosen */
    struct drove_cancellation cancellation;
    bool resumes;         /* the run was begun with stepper_resume() */
    uint64_t branch_tick; /* the next at which other runs may part from it, or UINT64_MAX */
    uint32_t saved_tick;  /* up to which a stop would cost it nothing */
    /* On clock_seconds(): when it was opened, started or loaded, at that tick, and last shared. */
    double began, started_at, saved_at, shared_at;
    double looked_at; /* for another rank's beginning, in vain, in any run */
    double earlier_s; /* that it had before its checkpoint was loaded */
    double saving_s;  /* that its latest checkpoint took, or 0 */
};

static inline enum stop_reason stop_reason_of_halt(enum drove_halt halt)
{
    return halt == DROVE_HALT_NONE ? STOP_NONE : halt == DROVE_HALT_FAILED ? STOP_FAULT : STOP_TIMEOUT;
}

/* One stepper serves many runs in turn, of a model that is not a command. Create it on the thread that will use it, so
 * that its memory is near. */
struct stepper *stepper_create(const struct study *study);
void stepper_destroy(struct stepper *stepper);

/* Say how a long call learns that its run must end. */
void stepper_set_cancellation(struct stepper *stepper, struct drove_cancellation cancellation);

/* Start a run at tick 0. `*started` is false if the model refused it, and it must then be ended with STOP_FAULT.
 * Fails only for want of memory. Any run in progress is dropped. */
int stepper_begin(struct stepper *stepper, uint64_t run, bool *started, struct error *err);

/* The same, but from the run's checkpoint or a shared beginning, if the study has one. The first call that advances it
 * may still have that tick's sample to take. */
int stepper_resume(struct stepper *stepper, uint64_t run, bool *started, struct error *err);

/* The two halves of beginning. An open run has its config and an empty sampler, but no world. */
int stepper_open(struct stepper *stepper, uint64_t run, struct error *err);
int stepper_start(struct stepper *stepper, bool *started, struct error *err);

/* For a kind that can be saved. Write a run that has not ended, and whose tick's actions have fired; this gives NULL,
 * or why it cannot. Read that into an open run that is the same up to that tick, in place of starting it. */
const char *stepper_save(struct stepper *stepper, FILE *stream);
void stepper_save_progress(const struct stepper *stepper, FILE *stream); /* the part before the world */
bool stepper_load(struct stepper *stepper, FILE *stream);

/* Put an open run's cursor after the actions of a tick. */
void stepper_place_cursor(struct stepper *stepper, uint32_t tick, uint32_t next_sample);

/* What a step of the run that has begun may cost one core. */
double stepper_step_guess_s(const struct stepper *stepper);

/* Move the cursor past the next event, and say what it is. The cursor's tick is the event's, or the one a step
 * reaches. In place of a step beyond `until` comes EVENT_PAUSE, so a run only ever rests with its tick complete. */
enum event stepper_next(const struct stepper *stepper, struct cursor *cursor, uint64_t until);

/* Carry out the events of up to `steps` more steps on the host. Returns why the run ended, or STOP_NONE if it has not.
 * One that was cancelled gives STOP_TIMEOUT. */
enum stop_reason stepper_advance(struct stepper *stepper, uint64_t steps);

/* The next tick at which the run must rest, for a snapshot or a shared beginning; or UINT64_MAX. */
uint64_t stepper_rest_tick(const struct stepper *stepper);

/* Take those that are due, for a run that others have brought to rest at the cursor, for this reason. */
void stepper_rest(struct stepper *stepper, enum stop_reason reason);

/* End the run at the cursor, with the world in the state of that tick. The caller owns the outcome. */
struct outcome *stepper_end(struct stepper *stepper, enum stop_reason reason, double wall_s);

#endif
