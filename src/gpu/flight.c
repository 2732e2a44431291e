#include "gpu/flight.h"

#include "base/clock.h"

#include <stdio.h>

void flight_open(struct flight *flight, struct device *device, struct seat_needs needs, int seats)
{
    size_t count = (size_t)seats, bytes_each = count * sizeof(uint32_t);
    *flight = (struct flight){.queue = queue_open(device)};
    flight->pinned = queue_pin(&flight->queue, bytes_each * seat_pinned_words(needs));
    for (int at = 0; at < PACK_DEPTH; at++)
        flight->ring[at].traffic = queue_buffer(&flight->queue, bytes_each * seat_traffic_words(needs));
    if (flight->queue.status)
        return;
    flight->landed = flight->pinned.bytes;
    for (size_t at = 0; at < PACK_DEPTH; at++)
        flight->ring[at].sent = flight->landed + count * (needs.read + at * needs.sent);
    flight->images = flight->landed + count * (needs.read + PACK_DEPTH * needs.sent);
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

void flight_close(struct flight *flight)
{
    bool is_finished = queue_finish(&flight->queue);
    for (struct submission *submission = flight->ring; submission < flight->ring + PACK_DEPTH; submission++) {
        release_events(submission);
        if (submission->traffic)
            clReleaseMemObject(submission->traffic);
    }
    if (is_finished)
        queue_unpin(&flight->queue, flight->pinned);
    queue_close(&flight->queue);
}

/* A buffer gets its memory when it is first used, and drivers differ in what they call the lack of it then. */
static enum fault_kind kind_of_status(const struct flight *flight, cl_int status)
{
    bool is_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                     status == CL_INVALID_BUFFER_SIZE || (status == CL_OUT_OF_RESOURCES && flight->done == 0);
    return is_memory ? FAULT_OF_MEMORY : FAULT_OF_WORK;
}

void flight_check(struct flight *flight, cl_int status, const char *doing)
{
    struct fault *fault = &flight->fault;
    if (status == CL_SUCCESS || fault->kind)
        return;
    fault->kind = kind_of_status(flight, status);
    snprintf(fault->why.text, sizeof fault->why.text, "the device %s while %s (OpenCL error %d)",
             fault->kind == FAULT_OF_MEMORY ? "ran out of memory" : "failed", doing, status);
}

void flight_forgive(struct flight *flight, const char *doing)
{
    flight_check(flight, flight->queue.status, doing);
    flight->queue.status = CL_SUCCESS;
}

void flight_abandon(struct flight *flight, const char *why)
{
    flight->fault.kind = FAULT_OF_WORK;
    text_fit(flight->fault.why.text, sizeof flight->fault.why.text, why);
    flight->made = flight->done;
}

void flight_begin(struct flight *flight, size_t cleared_bytes)
{
    struct submission *submission = flight_next(flight);
    submission->made_at = clock_seconds();
    queue_fill(&flight->queue, submission->traffic, 0, cleared_bytes, 0, &submission->began);
}

static void read_oldest(struct flight *flight)
{
    struct submission *oldest = &flight->ring[flight->done % PACK_DEPTH];
    queue_read(&flight->queue, oldest->traffic, oldest->read_bytes, flight->landed, &oldest->read);
    queue_flush(&flight->queue);
    if (flight->queue.status)
        flight->made = flight->done;
    flight_forgive(flight, "reading samples back");
}

void flight_launch(struct flight *flight)
{
    if (!flight_is_empty(flight))
        queue_flush(&flight->queue);
    bool is_whole = flight->queue.status == CL_SUCCESS;
    flight_forgive(flight, "queuing steps");
    flight->made += is_whole;
    if (is_whole && flight->made - flight->done == 1)
        read_oldest(flight);
}

/* CL_COMPLETE, a positive state on the way there, or an error. A driver that cannot say has lost the device. */
static cl_int state_of(struct flight *flight, cl_event event)
{
    cl_int state, status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (status == CL_SUCCESS)
        return state;
    flight_check(flight, status, "it was waited for");
    flight->fault.kind = FAULT_OF_DEVICE;
    return status;
}

/* Whether a read fails with the kernel before it is up to the driver, so both are asked, the later first. */
bool flight_has_landed(struct flight *flight)
{
    if (flight_is_empty(flight))
        return false;
    const struct submission *oldest = flight_oldest(flight);
    cl_int read = state_of(flight, oldest->read), worked = state_of(flight, oldest->worked);
    if (worked >= 0 && read >= 0)
        return read == CL_COMPLETE;
    flight_check(flight, worked < 0 ? worked : read, worked < 0 ? "stepping" : "reading samples back");
    flight->made = flight->done;
    return false;
}

double flight_move_on(struct flight *flight)
{
    struct submission *oldest = &flight->ring[flight->done++ % PACK_DEPTH];
    double seconds = queue_seconds_between(&flight->queue, oldest->began, oldest->worked);
    release_events(oldest);
    if (!flight_is_empty(flight))
        read_oldest(flight);
    return seconds > 0 ? seconds : clock_seconds() - oldest->made_at;
}

void flight_drain(struct flight *flight)
{
    queue_finish(&flight->queue);
    flight_has_landed(flight);
    if (flight->made - flight->done > 1) {
        cl_int worked = state_of(flight, flight->ring[(flight->done + 1) % PACK_DEPTH].worked);
        flight_check(flight, worked < 0 ? worked : CL_SUCCESS, "stepping");
    }
}
