#include "gpu/queue.h"

#include "base/alloc.h"

struct queue queue_open(struct device *device)
{
    struct queue queue = {.device = device};
    queue.handle = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &queue.status);
    return queue;
}

bool queue_finish(const struct queue *queue)
{
    return !queue->handle || clFinish(queue->handle) == CL_SUCCESS;
}

void queue_close(struct queue *queue)
{
    if (queue->handle)
        clReleaseCommandQueue(queue->handle);
}

cl_mem queue_buffer(struct queue *queue, size_t bytes)
{
    return queue->status ? NULL
                         : clCreateBuffer(queue->device->context, CL_MEM_READ_WRITE, bytes, NULL, &queue->status);
}

struct pinned queue_pin(struct queue *queue, size_t bytes)
{
    struct pinned pinned = {0};
    if (queue->status == CL_SUCCESS)
        pinned.buffer = clCreateBuffer(queue->device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &queue->status);
    if (queue->status == CL_SUCCESS)
        pinned.bytes = clEnqueueMapBuffer(queue->handle, pinned.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                          0, NULL, NULL, &queue->status);
    return pinned;
}

void queue_unpin(const struct queue *queue, struct pinned pinned)
{
    if (pinned.bytes &&
        clEnqueueUnmapMemObject(queue->handle, pinned.buffer, pinned.bytes, 0, NULL, NULL) == CL_SUCCESS)
        queue_finish(queue);
    if (pinned.buffer)
        clReleaseMemObject(pinned.buffer);
}

void queue_write(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, const void *from)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clEnqueueWriteBuffer(queue->handle, buffer, CL_FALSE, offset, bytes, from, 0, NULL, NULL);
    queue->device->usage.bytes_sent += bytes;
}

void queue_fill(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, cl_uint word, cl_event *event)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clEnqueueFillBuffer(queue->handle, buffer, &word, sizeof word, offset, bytes, 0, NULL, event);
}

void queue_read(struct queue *queue, cl_mem buffer, size_t bytes, void *to, cl_event *event)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clEnqueueReadBuffer(queue->handle, buffer, CL_FALSE, 0, bytes, to, 0, NULL, event);
    queue->device->usage.bytes_read += bytes;
}

void queue_write_now(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, const void *from)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clEnqueueWriteBuffer(queue->handle, buffer, CL_TRUE, offset, bytes, from, 0, NULL, NULL);
    queue->device->usage.bytes_sent += bytes;
}

void queue_read_now(struct queue *queue, cl_mem buffer, size_t offset, size_t bytes, void *to)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clEnqueueReadBuffer(queue->handle, buffer, CL_TRUE, offset, bytes, to, 0, NULL, NULL);
    queue->device->usage.bytes_read += bytes;
}

void queue_launch(struct queue *queue, const struct launch *launch, cl_event *event)
{
    const struct argument *arguments = launch->arguments;
    for (int at = 0; at < COUNT_OF(launch->arguments) && queue->status == CL_SUCCESS; at++)
        if (arguments[at].size)
            queue->status = clSetKernelArg(launch->kernel, (cl_uint)at, arguments[at].size, arguments[at].value);
    if (queue->status)
        return;
    const size_t all[] = {launch->items, launch->rows}, group[] = {launch->group_size, 1};
    queue->status =
        clEnqueueNDRangeKernel(queue->handle, launch->kernel, 2, NULL, all, group[0] ? group : NULL, 0, NULL, event);
    queue->device->usage.launches++;
}

void queue_flush(struct queue *queue)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clFlush(queue->handle);
}

double queue_seconds_between(const struct queue *queue, cl_event first, cl_event last)
{
    cl_ulong began = 0, ended = 0;
    if (clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof began, &began, NULL) ||
        clGetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL) || ended <= began)
        return 0;
    return (double)(ended - began) * queue->device->timer_tick_s;
}

void queue_await(struct queue *queue, cl_event event)
{
    if (queue->status == CL_SUCCESS)
        queue->status = clWaitForEvents(1, &event);
    if (event)
        clReleaseEvent(event);
}
