/* The parts of frames.h that are for a sequential model. */
#ifndef RUN_SEQUENTIAL_FRAMES_H
#define RUN_SEQUENTIAL_FRAMES_H

#include "model/sequential/sequential.h"
#include "run/frame.h"
#include "run/study.h"

void sequential_frames_measure(const struct sequential_world *world, struct frame_shape *shape);
void sequential_frames_bound(const struct study *study, const double *highest, struct frame_shape *shape);
void sequential_frames_list_fields(const struct drove_sequential_driver *driver, struct frame_shape *shape);
int sequential_frames_read(const struct sequential_world *world, const struct frame_shape *shape,
                           struct frame_sink sink, struct error *err);

#endif
