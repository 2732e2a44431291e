/* What replays and snapshots show of each kind of model. */
#ifndef RUN_FRAMES_H
#define RUN_FRAMES_H

#include "run/frame.h"
#include "run/stepper.h"

/* Set the sizes of a shape to those of a run that has begun. The counts of agents and edges are only ever raised. */
void frames_measure(const struct stepper *stepper, struct frame_shape *shape);

/* The same without a run, for any config of the study. Where rules can add agents or edges without a limit, those
 * counts are guesses. */
void frames_bound(const struct study *study, struct frame_shape *shape);

/* List the fields of a shape that has its sizes. */
void frames_list_fields(const struct study *study, struct frame_shape *shape);

/* Whether a run's frames can differ in size. */
bool frames_vary(const struct drove_model *model);

/* Give the sink the present frame. The shape has the run's own sides, and room for its agents and edges. */
int frames_read(struct stepper *stepper, const struct frame_shape *shape, struct frame_sink sink, struct error *err);

#endif
