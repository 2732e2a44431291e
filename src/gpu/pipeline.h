/* A track's submissions, from being queued until they have been read back, and the fault that ends them.
 * One readback is in flight at a time, and the next submission is queued behind it, so the device need not wait. */
#ifndef GPU_PIPELINE_H
#define GPU_PIPELINE_H

#include "gpu/device_study_kernels.h"

enum fault_kind { FAULT_NONE, FAULT_OF_WORK, FAULT_OF_MEMORY, FAULT_OF_DEVICE };

struct fault {
    enum fault_kind kind;
    struct note why;
};

struct submission {
    struct drove_pack_options options;
    size_t read_bytes;
    cl_mem transfer;
    uint32_t *sent; /* pinned, for its starts and their configs */
    cl_event began, worked, read;
    double made_at;
};

struct pipeline {
    struct queue queue;
    struct submission ring[PACK_DEPTH];
    uint64_t made, done; /* submissions */
    struct pinned pinned;
    uint32_t *received, *images; /* in that */
    /* The first. After it nothing more is submitted, but what came before it is still read back. */
    struct fault fault;
};

void pipeline_open(struct pipeline *pipeline, struct device *device, struct slot_needs needs, int slots);
/* Waits for the device. If that fails the pinned memory is left, since the driver may still be using it. */
void pipeline_close(struct pipeline *pipeline);

/* Make a status that is not CL_SUCCESS the fault. `doing` completes "while ...". */
void pipeline_check(struct pipeline *pipeline, cl_int status, const char *doing);
/* The same for the queue's own status, which is then cleared so that the submission in hand can be ended. */
void pipeline_record_status(struct pipeline *pipeline, const char *doing);
/* Set a fault that was found elsewhere, and give up on all that is in flight. */
void pipeline_abandon(struct pipeline *pipeline, const char *why);

static inline bool pipeline_is_empty(const struct pipeline *pipeline)
{
    return pipeline->made == pipeline->done;
}

static inline bool pipeline_has_room(const struct pipeline *pipeline)
{
    return pipeline->fault.kind == FAULT_NONE && pipeline->made - pipeline->done < PACK_DEPTH;
}

static inline const struct submission *pipeline_oldest(const struct pipeline *pipeline)
{
    return &pipeline->ring[pipeline->done % PACK_DEPTH];
}

/* The submission that is to come. There must be room for it. */
static inline struct submission *pipeline_next(struct pipeline *pipeline)
{
    return &pipeline->ring[pipeline->made % PACK_DEPTH];
}

/* Between these two, queue its kernels. The last of them gives `worked`. The first clears so much of its transfer
 * buffer. */
void pipeline_begin(struct pipeline *pipeline, size_t cleared_bytes);
void pipeline_launch(struct pipeline *pipeline);

/* Whether the oldest submission is in `received`. Never waits. If it turns out to have failed, the pipeline is empty.
 */
bool pipeline_has_readback(struct pipeline *pipeline);
/* Be done with it, and start reading the next back. Returns how long the device worked on it. */
double pipeline_move_on(struct pipeline *pipeline);

/* Wait for all that is queued, so that any fault in it comes to light. */
void pipeline_drain(struct pipeline *pipeline);

#endif
