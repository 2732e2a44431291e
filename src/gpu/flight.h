/* A track's submissions, from being queued until they have been read back, and the fault that ends them.
 * One readback is in flight at a time, and the next submission is queued behind it, so the device need not wait. */
#ifndef GPU_FLIGHT_H
#define GPU_FLIGHT_H

#include "gpu/rig_kernels.h"

enum fault_kind { FAULT_NONE, FAULT_OF_WORK, FAULT_OF_MEMORY, FAULT_OF_DEVICE };

struct fault {
    enum fault_kind kind;
    struct note why;
};

struct submission {
    struct pack_orders orders;
    size_t read_bytes;
    cl_mem traffic;
    uint32_t *sent; /* pinned, for its starts and their configs */
    cl_event began, worked, read;
    double made_at;
};

struct flight {
    struct queue queue;
    struct submission ring[PACK_DEPTH];
    uint64_t made, done; /* submissions */
    struct pinned pinned;
    uint32_t *landed, *images; /* in that */
    /* The first. After it nothing more is submitted, but what came before it still lands. */
    struct fault fault;
};

void flight_open(struct flight *flight, struct device *device, struct seat_needs needs, int seats);
/* Waits for the device. If that fails the pinned memory is left, since the driver may still be using it. */
void flight_close(struct flight *flight);

/* Make a status that is not CL_SUCCESS the fault. `doing` completes "while ...". */
void flight_check(struct flight *flight, cl_int status, const char *doing);
/* The same for the queue's own status, which is then cleared so that the submission in hand can be ended. */
void flight_forgive(struct flight *flight, const char *doing);
/* Set a fault that was found elsewhere, and give up on all that is in flight. */
void flight_abandon(struct flight *flight, const char *why);

static inline bool flight_is_empty(const struct flight *flight)
{
    return flight->made == flight->done;
}

static inline bool flight_has_room(const struct flight *flight)
{
    return flight->fault.kind == FAULT_NONE && flight->made - flight->done < PACK_DEPTH;
}

static inline const struct submission *flight_oldest(const struct flight *flight)
{
    return &flight->ring[flight->done % PACK_DEPTH];
}

/* The submission that is to come. There must be room for it. */
static inline struct submission *flight_next(struct flight *flight)
{
    return &flight->ring[flight->made % PACK_DEPTH];
}

/* Between these two, queue its kernels. The last of them gives `worked`. The first clears so much of its traffic. */
void flight_begin(struct flight *flight, size_t cleared_bytes);
void flight_launch(struct flight *flight);

/* Whether the oldest submission is in `landed`. Never waits. If it turns out to have failed, the flight is empty. */
bool flight_has_landed(struct flight *flight);
/* Be done with it, and start reading the next back. Returns how long the device worked on it. */
double flight_move_on(struct flight *flight);

/* Wait for all that is queued, so that any fault in it comes to light. */
void flight_drain(struct flight *flight);

#endif
