/* A frame is what can be seen of a run's state at one tick: a list of fields, each with some numbers. */
#ifndef RUN_FRAME_H
#define RUN_FRAME_H

#include "base/error.h"
#include "common/model.h"

enum { MAX_FRAME_FIELDS = 512 };

/* What a field has: one number, which is a stat or the world's, or one for each cell, agent or edge. */
enum frame_form { FRAME_NUMBER, FRAME_WORLD, FRAME_CELLS, FRAME_AGENTS, FRAME_EDGES, FRAME_FORMS };

struct frame_field {
    const char *name, *about; /* the second may be NULL */
    enum drove_field_type type;
    enum frame_form form;
    const char *labels; /* of its values, separated by |, or NULL */
    uint32_t element;   /* one more than its index, if it is part of an array */
};

struct frame_shape {
    uint64_t width, height, agents, edges;
    uint64_t depth;    /* how many slices those rows are in, if the grid has three dimensions; or 0 */
    const char *space; /* of a sequential model or of agents in a box, with its sides; otherwise NULL */
    double sides[3];
    int dimensions;
    struct frame_field fields[MAX_FRAME_FIELDS];
    int field_count;
};

static inline uint64_t frame_rows_of_slice(const struct frame_shape *shape)
{
    return shape->depth ? shape->height / shape->depth : shape->height;
}

/* Takes a frame, a field at a time. The numbers are bytes or doubles, and cells go row by row. */
struct frame_sink {
    int (*take)(void *context, int field, uint64_t count, enum drove_field_type as, const void *numbers,
                struct error *err);
    void *context;
};

static inline struct frame_field frame_field_of(const struct drove_state_field *field, enum frame_form form)
{
    return (struct frame_field){field->name, field->help, field->type, form, NULL, 0};
}

#endif
