/* An in-order command queue. Calls only queue work. The first failure sticks, and later calls then do nothing. */
#ifndef GPU_QUEUE_H
#define GPU_QUEUE_H

#include "gpu/opencl.h"

struct queue {
    struct device *device;
    cl_command_queue handle;
    cl_int status;
};

struct argument {
    size_t size;
    const void *value; /* NULL for local memory */
};

/* `rows` of `items` work-items each. A `group_size` of 0 leaves that to the driver. */
struct launch {
    cl_kernel kernel;
    size_t items, rows, group_size;
    struct argument arguments[4]; /* one with no size stays as it was */
};

struct queue queue_open(struct device *device);
/* Wait for all that is queued. If this returns false, the driver may still be using the host memory that it was given.
 */
bool queue_finish(const struct queue *queue);
void queue_close(struct queue *queue);

/* NULL after a failure. */
cl_mem queue_buffer(struct queue *queue, size_t bytes);

/* Host memory that the device can reach by itself. A transfer with any other kind may block until it is done. */
struct pinned {
    cl_mem buffer;
    void *bytes;
};

/* Before any work is queued. Release it after the queue has finished, whether or not this failed. */
struct pinned queue_pin(struct queue *queue, size_t bytes);
void queue_unpin(const struct queue *queue, struct pinned pinned);

/* An `event` may be NULL. */
void queue_write(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, const void *from);
void queue_fill(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, cl_uint word, cl_event *event);
void queue_read(struct queue *queue, cl_mem buffer, size_t bytes, void *to, cl_event *event);
void queue_launch(struct queue *queue, const struct launch *launch, cl_event *event);

/* These two wait until they are done, and so take any host memory. */
void queue_write_now(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, const void *from);
void queue_read_now(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, void *to);

/* Start what is queued. */
void queue_flush(struct queue *queue);

/* By the device's own timer, from the start of one command to the end of another. 0 if the driver cannot say. */
double queue_seconds_between(const struct queue *queue, cl_event first, cl_event last);

/* Wait for one command, and release its event. This may keep a core busy, so it is not for the interleaver's loop. */
void queue_await(struct queue *queue, cl_event event);

#endif
