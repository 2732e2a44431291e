/* The file that `drove replay` writes. It appears whole or not at all. */
#ifndef IO_RESULTS_STATES_H
#define IO_RESULTS_STATES_H

#include "base/alloc.h"
#include "io/results/array.h"

/* What a field has at each tick: one number, which is a stat or the world's, or one for each cell, agent or edge. */
enum frame_form { FRAME_NUMBER, FRAME_WORLD, FRAME_CELLS, FRAME_AGENTS, FRAME_EDGES, FRAME_FORMS };

struct states_field {
    const char *name, *about; /* the second may be NULL */
    enum cell_type type;
    enum frame_form form;
    const char *labels; /* of its values, separated by |, or NULL */
    uint32_t element;   /* one more than its index, if it is part of an array */
};

struct states_shape {
    const char *model, *settings;
    uint64_t config, replicate;
    uint32_t last_tick, every; /* ticks 0, every, ... and the last */
    uint64_t width, height, agents, edges;
    const char *space; /* of a sequential model, with its sides; otherwise NULL */
    double sides[3];
    int dimensions;
    const struct states_field *fields;
    int field_count;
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
