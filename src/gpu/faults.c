/* What becomes of runs, and of the device, when something goes wrong on it. */
#include "gpu/rounds.h"

#include <stdio.h>

/* A device that fails runs does so quickly, and would otherwise take the whole study. */
enum { MAX_BLAMED_IN_A_ROW = 16 };

static void lose_device(struct interleaver *interleaver, const char *why)
{
    struct text line = {0};
    text_printf(&line, "going on without %s, whose runs go back to the pool: %s",
                interleaver->device_study->device->info.name, why);
    for (int at = 0; at < interleaver->berth_count; at++)
        admission_close(interleaver, &interleaver->berths[at], &interleaver->suspects);
    admission_give_back(interleaver, &interleaver->suspects);
    interleaver->is_lost = true;
    interleaver->options.warn(line.chars);
    text_free(&line);
}

/* Returns false if there is nothing left to give up. */
static bool make_do_with_less(struct interleaver *interleaver, struct berth *berth)
{
    struct interleaver_options *options = &interleaver->options;
    bool has_company = interleaver_live_tracks(interleaver) > 1;
    struct ranges dropped = {0};
    if (has_company || berth->had_company)
        options->tracks -= options->tracks > 1;
    else if (berth->track.slots > 1)
        interleaver->most_slots = berth->track.slots / 2;
    else
        return false;
    admission_close(interleaver, berth, berth->has_suspect ? &interleaver->suspects : &dropped);
    admission_give_back(interleaver, &dropped);
    interleaver->is_held = has_company;
    return true;
}

/* Only a run that was alone on its track is blamed. */
static void end_track(struct interleaver *interleaver, struct berth *berth)
{
    if (berth->track.live == 1) {
        track_blame(&berth->track, &interleaver->finished);
        interleaver->blamed_in_a_row++;
    }
    admission_close(interleaver, berth, &interleaver->suspects);
}

static void stop_if_hopeless(struct interleaver *interleaver, const struct note *why)
{
    struct error line;
    error_describe(&line, NOWHERE, "it failed %d runs in a row, the last as %s", interleaver->blamed_in_a_row,
                   why->text);
    if (interleaver->blamed_in_a_row >= MAX_BLAMED_IN_A_ROW)
        lose_device(interleaver, line.text);
}

void faults_settle(struct interleaver *interleaver, struct berth *berth)
{
    struct device *device = interleaver->device_study->device;
    struct fault fault = berth->track.pipeline->fault;
    if (fault.kind == FAULT_OF_DEVICE || !device_is_well(device)) {
        lose_device(interleaver, fault.why.text);
        return;
    }
    if (fault.kind != FAULT_OF_MEMORY || berth->track.live == 0 || !make_do_with_less(interleaver, berth))
        end_track(interleaver, berth);
    device_take_notice(device);
    stop_if_hopeless(interleaver, &fault.why);
}

/* Some drivers also give notice of errors that they report through a queue, so those are looked for first. */
static bool some_track_has_a_fault(struct interleaver *interleaver)
{
    bool found = false;
    for (struct berth *at = interleaver->berths; at < interleaver->berths + interleaver->berth_count; at++) {
        if (at->track.pack) {
            track_end_readback(&at->track, &interleaver->finished);
            pipeline_drain(at->track.pipeline);
            found |= at->track.pipeline->fault.kind != FAULT_NONE;
        }
    }
    return found;
}

void faults_heed_notice(struct interleaver *interleaver)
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
    for (struct berth *at = interleaver->berths; at < interleaver->berths + interleaver->berth_count; at++) {
        if (at->track.pack) {
            pipeline_abandon(at->track.pipeline, why.text);
            end_track(interleaver, at);
        }
    }
    interleaver->suspects_go_alone = true;
    stop_if_hopeless(interleaver, &why);
}
