#include "gpu/pipeline.h"

#include "base/clock.h"

#include <stdio.h>

void pipeline_open(struct pipeline *pipeline, struct device *device, struct slot_needs needs, int slots)
{
    size_t count = (size_t)slots, bytes_each = count * sizeof(uint32_t);
    *pipeline = (struct pipeline){.queue = queue_open(device)};
    pipeline->pinned = queue_pin(&pipeline->queue, bytes_each * slot_pinned_words(needs));
    for (int at = 0; at < PACK_DEPTH; at++)
        pipeline->ring[at].transfer = queue_buffer(&pipeline->queue, bytes_each * slot_transfer_words(needs));
    if (pipeline->queue.status)
        return;
    pipeline->received = pipeline->pinned.bytes;
    for (size_t at = 0; at < PACK_DEPTH; at++)
        pipeline->ring[at].sent = pipeline->received + count * (needs.read + at * needs.sent);
    pipeline->images = pipeline->received + count * (needs.read + PACK_DEPTH * needs.sent);
}

static void release_events(struct submission *submission)
{
    cl_event *events[] = {&submission->began, &submission->worked, &submission->read};
    for (int at = 0; at < COUNT_OF(events); at++) {
        if (*events[at])
            clReleaseEvent(*events[at]);
        *events[at] = NULL;
    }
}

void pipeline_close(struct pipeline *pipeline)
{
    bool is_finished = queue_finish(&pipeline->queue);
    for (struct submission *submission = pipeline->ring; submission < pipeline->ring + PACK_DEPTH; submission++) {
        release_events(submission);
        if (submission->transfer)
            clReleaseMemObject(submission->transfer);
    }
    if (is_finished)
        queue_unpin(&pipeline->queue, pipeline->pinned);
    queue_close(&pipeline->queue);
}

/* A buffer gets its memory when it is first used, and drivers differ in what they call the lack of it then. */
static enum fault_kind kind_of_status(const struct pipeline *pipeline, cl_int status)
{
    bool is_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                     status == CL_INVALID_BUFFER_SIZE || (status == CL_OUT_OF_RESOURCES && pipeline->done == 0);
    return is_memory ? FAULT_OF_MEMORY : FAULT_OF_WORK;
}

void pipeline_check(struct pipeline *pipeline, cl_int status, const char *doing)
{
    struct fault *fault = &pipeline->fault;
    if (status == CL_SUCCESS || fault->kind)
        return;
    fault->kind = kind_of_status(pipeline, status);
    snprintf(fault->why.text, sizeof fault->why.text, "the device %s while %s (OpenCL error %d)",
             fault->kind == FAULT_OF_MEMORY ? "ran out of memory" : "failed", doing, status);
}

void pipeline_record_status(struct pipeline *pipeline, const char *doing)
{
    pipeline_check(pipeline, pipeline->queue.status, doing);
    pipeline->queue.status = CL_SUCCESS;
}

void pipeline_abandon(struct pipeline *pipeline, const char *why)
{
    pipeline->fault.kind = FAULT_OF_WORK;
    text_fit(pipeline->fault.why.text, sizeof pipeline->fault.why.text, why);
    pipeline->made = pipeline->done;
}

void pipeline_begin(struct pipeline *pipeline, size_t cleared_bytes)
{
    struct submission *submission = pipeline_next(pipeline);
    submission->made_at = clock_seconds();
    queue_fill(&pipeline->queue, submission->transfer, 0, cleared_bytes, 0, &submission->began);
}

static void read_oldest(struct pipeline *pipeline)
{
    struct submission *oldest = &pipeline->ring[pipeline->done % PACK_DEPTH];
    queue_read(&pipeline->queue, oldest->transfer, oldest->read_bytes, pipeline->received, &oldest->read);
    queue_flush(&pipeline->queue);
    if (pipeline->queue.status)
        pipeline->made = pipeline->done;
    pipeline_record_status(pipeline, "reading samples back");
}

void pipeline_launch(struct pipeline *pipeline)
{
    if (!pipeline_is_empty(pipeline))
        queue_flush(&pipeline->queue);
    bool is_whole = pipeline->queue.status == CL_SUCCESS;
    pipeline_record_status(pipeline, "queuing steps");
    pipeline->made += is_whole;
    if (is_whole && pipeline->made - pipeline->done == 1)
        read_oldest(pipeline);
}

/* CL_COMPLETE, a positive state on the way there, or an error. A driver that cannot say has lost the device. */
static cl_int state_of(struct pipeline *pipeline, cl_event event)
{
    cl_int state, status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (status == CL_SUCCESS)
        return state;
    pipeline_check(pipeline, status, "it was waited for");
    pipeline->fault.kind = FAULT_OF_DEVICE;
    return status;
}

/* Whether a read fails with the kernel before it is up to the driver, so both are asked, the later first. */
bool pipeline_has_readback(struct pipeline *pipeline)
{
    if (pipeline_is_empty(pipeline))
        return false;
    const struct submission *oldest = pipeline_oldest(pipeline);
    cl_int read = state_of(pipeline, oldest->read), worked = state_of(pipeline, oldest->worked);
    if (worked >= 0 && read >= 0)
        return read == CL_COMPLETE;
    pipeline_check(pipeline, worked < 0 ? worked : read, worked < 0 ? "stepping" : "reading samples back");
    pipeline->made = pipeline->done;
    return false;
}

double pipeline_move_on(struct pipeline *pipeline)
{
    struct submission *oldest = &pipeline->ring[pipeline->done++ % PACK_DEPTH];
    double seconds = queue_seconds_between(&pipeline->queue, oldest->began, oldest->worked);
    release_events(oldest);
    if (!pipeline_is_empty(pipeline))
        read_oldest(pipeline);
    return seconds > 0 ? seconds : clock_seconds() - oldest->made_at;
}

void pipeline_drain(struct pipeline *pipeline)
{
    queue_finish(&pipeline->queue);
    pipeline_has_readback(pipeline);
    if (pipeline->made - pipeline->done > 1) {
        cl_int worked = state_of(pipeline, pipeline->ring[(pipeline->done + 1) % PACK_DEPTH].worked);
        pipeline_check(pipeline, worked < 0 ? worked : CL_SUCCESS, "stepping");
    }
}
