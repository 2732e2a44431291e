/* What becomes of runs, and of the device, when something goes wrong on it. */
#include "gpu/interleaver_private.h"

#include <stdio.h>

/* A device that fails runs does so quickly, and would otherwise take the whole study. */
enum { MAX_BLAMED_IN_A_ROW = 16 };

static void lose_device(struct interleaver *interleaver, const char *why)
{
    struct text line = {0};
    text_printf(&line, "going on without %s, whose runs go back to the pool: %s",
                interleaver->device_study->device->info.name, why);
    for (int at = 0; at < interleaver->entry_count; at++)
        packing_close(interleaver, &interleaver->entries[at], &interleaver->suspects);
    packing_give_back(interleaver, &interleaver->suspects);
    interleaver->is_lost = true;
    interleaver->options.warn(line.chars);
    text_free(&line);
}

/* Returns false if there is nothing left to give up. */
static bool use_less_memory(struct interleaver *interleaver, struct track_entry *entry)
{
    struct interleaver_options *options = &interleaver->options;
    bool is_sharing = interleaver_live_tracks(interleaver) > 1;
    struct ranges dropped = {0};
    if (is_sharing || entry->was_sharing)
        options->tracks -= options->tracks > 1;
    else if (entry->track.slots > 1)
        interleaver->most_slots = entry->track.slots / 2;
    else
        return false;
    packing_close(interleaver, entry, entry->has_suspect ? &interleaver->suspects : &dropped);
    packing_give_back(interleaver, &dropped);
    interleaver->is_held = is_sharing;
    return true;
}

/* Only a run that was alone on its track is blamed. */
static void end_track(struct interleaver *interleaver, struct track_entry *entry)
{
    if (entry->track.live == 1) {
        track_blame(&entry->track, &interleaver->finished);
        interleaver->blamed_in_a_row++;
    }
    packing_close(interleaver, entry, &interleaver->suspects);
}

static void stop_if_hopeless(struct interleaver *interleaver, const struct note *why)
{
    struct error line;
    error_describe(&line, NOWHERE, "it failed %d runs in a row, the last as %s", interleaver->blamed_in_a_row,
                   why->text);
    if (interleaver->blamed_in_a_row >= MAX_BLAMED_IN_A_ROW)
        lose_device(interleaver, line.text);
}

void faults_settle(struct interleaver *interleaver, struct track_entry *entry)
{
    struct device *device = interleaver->device_study->device;
    struct fault fault = entry->track.pipeline->fault;
    if (fault.kind == FAULT_OF_DEVICE || !device_is_well(device)) {
        lose_device(interleaver, fault.why.text);
        return;
    }
    if (fault.kind != FAULT_OF_MEMORY || entry->track.live == 0 || !use_less_memory(interleaver, entry))
        end_track(interleaver, entry);
    device_take_notice(device);
    stop_if_hopeless(interleaver, &fault.why);
}

/* Some drivers also give notice of errors that they report through a queue, so those are looked for first. */
static bool some_track_has_a_fault(struct interleaver *interleaver)
{
    bool found = false;
    for (struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count; at++) {
        if (at->track.pack) {
            track_end_readback(&at->track, &interleaver->finished);
            pipeline_drain(at->track.pipeline);
            found |= at->track.pipeline->fault.kind != FAULT_NONE;
        }
    }
    return found;
}

void faults_handle_notice(struct interleaver *interleaver)
{
    struct device *device = interleaver->device_study->device;
    bool is_traced = some_track_has_a_fault(interleaver);
    struct note why;
    snprintf(why.text, sizeof why.text, "the device reported a fault: %.150s", device_take_notice(device).text);
    if (is_traced)
        return;
    if (!device_is_well(device)) {
        lose_device(interleaver, why.text);
        return;
    }
    for (struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count; at++) {
        if (at->track.pack) {
            pipeline_abandon(at->track.pipeline, why.text);
            end_track(interleaver, at);
        }
    }
    interleaver->suspects_go_alone = true;
    stop_if_hopeless(interleaver, &why);
}
