/* The file that `drove replay` writes. It appears whole or not at all. */
#ifndef IO_RESULTS_STATES_H
#define IO_RESULTS_STATES_H

#include "base/alloc.h"
#include "io/results/array.h"
#include "run/frame.h"

struct states_shape {
    const char *model, *settings;
    uint64_t config, replicate;
    uint32_t last_tick, every; /* ticks 0, every, ... and the last */
    struct frame_shape frame;
};

static inline uint64_t states_frames(const struct states_shape *shape)
{
    return ((uint64_t)shape->last_tick + shape->every - 1) / shape->every + 1;
}

static inline uint32_t states_tick(const struct states_shape *shape, uint64_t frame)
{
    return frame * shape->every < shape->last_tick ? (uint32_t)(frame * shape->every) : shape->last_tick;
}

struct states;

/* Close `*out` whether or not this fails. */
int states_create(const char *path, const struct states_shape *shape, struct states **out, struct error *err);

/* The first `count` numbers of a frame. Any others read as NaN, or as -1 if the field is a signed integer. */
int states_write(struct states *states, int field, uint64_t frame, uint64_t count, enum cell_type as,
                 const void *numbers, struct error *err);

/* Give the file its name. Without this, closing removes it. */
int states_publish(struct states *states, bool replace, struct error *err);
void states_close(struct states *states);

#endif
