/* What a replay shows of each kind of model. */
#ifndef REPLAY_FRAMES_H
#define REPLAY_FRAMES_H

#include "io/results/states.h"
#include "run/stepper.h"

enum { MAX_FRAME_FIELDS = 512 };

struct states_field frames_field(const struct drove_state_field *field, enum frame_form form);

/* Set the fields and sizes of a shape from a run that has begun. Called again later, it only ever widens them. */
void frames_describe(struct stepper *stepper, struct states_field fields[MAX_FRAME_FIELDS], struct states_shape *shape);

/* Whether a run's frames can differ in size. */
bool frames_vary(const struct drove_model *model);

int frames_write(struct stepper *stepper, const struct states_shape *shape, struct states *states, uint64_t frame,
                 struct error *err);

#endif
