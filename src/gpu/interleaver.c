#include "gpu/interleaver_private.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/watchdog.h"
#include "trace/trace.h"

#include <math.h>
#include <stdlib.h>

/* Between looks at a submission that is waited for. */
#define SHORTEST_SLEEP_S 20e-6
#define LONGEST_SLEEP_S 10e-3

/* Each may take a run's worth of memory, to start runs in. */
static int threads_that_fit(const struct device_study *device_study, const struct interleaver_options *options)
{
    uint64_t room =
        options->host_budget ? options->host_budget / 4 / study_run_memory(device_study->study) : UINT64_MAX;
    return (int)larger(smaller((uint64_t)options->threads, room), 1);
}

struct interleaver *interleaver_create(const struct device_study *device_study,
                                       const struct interleaver_options *options, struct run_queue *run_queue)
{
    struct interleaver *interleaver = alloc_zeroed(1, sizeof *interleaver);
    struct interleaver_size size = interleaver_size_for(device_study, options);
    *interleaver =
        (struct interleaver){.device_study = device_study,
                             .options = *options,
                             .run_queue = run_queue,
                             .entries = alloc_zeroed((size_t)options->tracks, sizeof(struct track_entry)),
                             .entry_count = options->tracks,
                             .common = track_common_create(device_study, options->tracks,
                                                           threads_that_fit(device_study, options), options->timeout_s),
                             .pace = device_study_untimed_pace(&device_study->device->info),
                             .most_slots = MAX_CONCURRENT,
                             .config = UINT64_MAX,
                             .class = device_study_example_class(device_study),
                             .wanted = size.pack,
                             .slots = size.tracks * size.pack};
    return interleaver;
}

void interleaver_destroy(struct interleaver *interleaver)
{
    for (int at = 0; at < interleaver->entry_count; at++)
        packing_close(interleaver, &interleaver->entries[at], &interleaver->suspects);
    track_common_destroy(&interleaver->common);
    run_queue_deliver(interleaver->run_queue, &interleaver->finished, (struct range){0});
    ranges_free(&interleaver->suspects);
    free(interleaver->entries);
    free(interleaver);
}

int interleaver_live_tracks(const struct interleaver *interleaver)
{
    int live = 0;
    for (int at = 0; at < interleaver->entry_count; at++)
        live += interleaver->entries[at].track.live > 0;
    return live;
}

void interleaver_charge(struct interleaver *interleaver, double seconds)
{
    int busy = 0;
    for (int at = 0; at < interleaver->entry_count; at++)
        busy += interleaver->entries[at].track.on_device > 0;
    for (int at = 0; at < interleaver->entry_count; at++)
        if (interleaver->entries[at].track.on_device)
            track_charge(&interleaver->entries[at].track, seconds / busy);
}

static void charge_until_now(struct interleaver *interleaver)
{
    double now = clock_seconds();
    interleaver_charge(interleaver, now - interleaver->charged_at);
    interleaver->charged_at = now;
}

/* The device is one engine, however many of its tracks are live. */
static void tell_run_queue(struct interleaver *interleaver)
{
    int slots = packing_slots(interleaver);
    bool is_occupied = interleaver_live_tracks(interleaver) > 0;
    if (is_occupied != interleaver->is_occupied)
        run_queue_count_busy(interleaver->run_queue, is_occupied ? 1 : -1);
    if (interleaver->finished.count)
        run_queue_deliver(interleaver->run_queue, &interleaver->finished, (struct range){0});
    if (slots != interleaver->slots)
        run_queue_resize(interleaver->run_queue, (struct capacity){slots - interleaver->slots, -interleaver->is_lost});
    interleaver->is_occupied = is_occupied;
    interleaver->slots = slots;
}

/* Nothing that is read back after a notice is trusted before that has been looked into. */
static bool collect(struct interleaver *interleaver, struct track_entry *entry)
{
    struct track *track = &entry->track;
    bool was_pooled = track->readback != NULL;
    bool has_readback = was_pooled || (track->pack && pipeline_has_readback(track->pipeline));
    if (device_has_notice(interleaver->device_study->device)) {
        faults_handle_notice(interleaver);
        return true;
    }
    if (has_readback) {
        int live = track->live, sharers = interleaver_live_tracks(interleaver);
        charge_until_now(interleaver);
        if (!track_read_back(track, &interleaver->finished))
            return !was_pooled;
        packing_update_pace(interleaver, track->pace / fmax(sharers, 1));
        interleaver->blamed_in_a_row = track->live < live ? 0 : interleaver->blamed_in_a_row;
    }
    if (!track_has_failed(track))
        return has_readback;
    faults_settle(interleaver, entry);
    return true;
}

static bool visit(struct interleaver *interleaver, struct track_entry *entry)
{
    double began = trace_now();
    bool moved = collect(interleaver, entry);
    if (!interleaver->is_lost && !entry->track.readback) {
        charge_until_now(interleaver);
        moved |= packing_fill(interleaver, entry);
        struct error err;
        if (track_submit(&entry->track, &interleaver->finished, &moved, &err))
            run_queue_fail(interleaver->run_queue, &err);
    }
    tell_run_queue(interleaver);
    if (moved) {
        watchdog_feed();
        trace_span(TRACE_TRACK, began, (uint64_t)entry->track.live, (uint32_t)(entry - interleaver->entries));
    }
    return moved;
}

bool interleaver_poll(struct interleaver *interleaver)
{
    bool moved = false;
    for (int at = 0; at < interleaver->entry_count && !interleaver->is_lost; at++)
        moved |= visit(interleaver, &interleaver->entries[at]);
    return moved;
}

/* Drivers spin inside clWaitForEvents(), on a core that a lane could use, so this sleeps: for a small part of the
 * time that the oldest submission has taken so far, or that the one before it took in all. */
static void wait_for_oldest(struct interleaver *interleaver)
{
    double now = clock_seconds(), oldest_at = INFINITY, expected_s = 0;
    for (const struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count;
         at++) {
        const struct pipeline *pipeline = at->track.pipeline;
        if (pipeline && !pipeline_is_empty(pipeline) && pipeline_oldest(pipeline)->made_at < oldest_at) {
            oldest_at = pipeline_oldest(pipeline)->made_at;
            expected_s = fmax(now - oldest_at, at->track.submission_s);
        }
    }
    if (isfinite(oldest_at)) {
        pool_await(interleaver->common.pool, fmin(SHORTEST_SLEEP_S + expected_s / 16, LONGEST_SLEEP_S));
    } else if (pool_is_busy(interleaver->common.pool)) {
        pool_await(interleaver->common.pool, LONGEST_SLEEP_S);
        watchdog_feed();
    } else if (!interleaver->is_occupied && interleaver->suspects.total == 0) {
        watchdog_pause();
        run_queue_wait_for_runs(interleaver->run_queue);
        watchdog_feed();
    }
}

/* Read back all that is in flight, which the tracks would have to wait for anyway. */
static void save_at_stop(struct interleaver *interleaver)
{
    for (struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count; at++) {
        while (at->track.pack && !pipeline_is_empty(at->track.pipeline))
            if (!collect(interleaver, at))
                wait_for_oldest(interleaver);
        track_save_at_stop(&at->track);
    }
}

void interleaver_work(const struct device_study *device_study, const struct interleaver_options *options,
                      struct run_queue *run_queue)
{
    struct interleaver *interleaver = interleaver_create(device_study, options, run_queue);
    watchdog_begin(device_study->device->info.name);
    while (!run_queue_is_closed(run_queue) && !interleaver->is_lost) {
        double began = clock_thread_seconds();
        if (interleaver_poll(interleaver))
            device_study->device->usage.busy_s += clock_thread_seconds() - began;
        else
            wait_for_oldest(interleaver);
    }
    if (device_study->study->checkpoints)
        save_at_stop(interleaver);
    interleaver_destroy(interleaver);
    watchdog_end();
}
