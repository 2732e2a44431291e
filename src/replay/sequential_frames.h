/* What a replay shows of a sequential model, for frames.c. */
#ifndef REPLAY_SEQUENTIAL_FRAMES_H
#define REPLAY_SEQUENTIAL_FRAMES_H

#include "model/sequential/sequential.h"
#include "replay/frames.h"

void sequential_frames_describe(const struct sequential_world *world, struct states_field fields[MAX_FRAME_FIELDS],
                                struct states_shape *shape);

int sequential_frames_write(const struct sequential_world *world, const struct states_shape *shape,
                            struct states *states, uint64_t frame, struct error *err);

#endif
