/* Which runs go on which track, within the memory that there is. */
#include "gpu/interleaver_private.h"

#include "base/number.h"

#include <math.h>

/* A track is emptied and opened again once packs should be this many times its size. */
enum { MAX_OUTGROWTH = 4 };

/* What is left for tracks that are not yet open. */
struct spare {
    int open, tracks;
    uint64_t bytes, host_bytes;
};

static struct spare all_of(const struct interleaver_options *options)
{
    return (struct spare){0, options->tracks, options->budget,
                          options->host_budget ? options->host_budget : UINT64_MAX};
}

static uint64_t slots_that_fit(const struct spare *spare, struct size_class class)
{
    uint64_t bytes = spare->bytes - smaller(spare->bytes, class.shared_bytes);
    return smaller(bytes / class.slot_bytes, spare->host_bytes / class.host_bytes);
}

static void open_from(struct spare *spare, struct size_class class, uint64_t slots)
{
    spare->bytes -= smaller(spare->bytes, class.shared_bytes + slots * class.slot_bytes);
    spare->host_bytes -= smaller(spare->host_bytes, slots * class.host_bytes);
    spare->tracks--;
    spare->open++;
}

/* Each track has an equal part of the budget, but room for one run at the least. */
static int slots_wanted(const struct device_study *device_study, const struct interleaver_options *options,
                        struct size_class class, double pace)
{
    struct spare all = all_of(options);
    int slots = options->pack ? options->pack : device_study_pack_size(device_study, class, pace);
    return (int)larger(1, smaller(smaller((uint64_t)slots, (uint64_t) class.most_slots),
                                  slots_that_fit(&all, class) / (uint64_t)options->tracks));
}

static void size_packs(struct interleaver *interleaver)
{
    interleaver->wanted =
        slots_wanted(interleaver->device_study, &interleaver->options, interleaver->class, interleaver->pace);
}

/* One timing moves it half way, by ratio. */
void packing_update_pace(struct interleaver *interleaver, double pace)
{
    interleaver->pace = sqrt(interleaver->pace * pace);
    size_packs(interleaver);
}

static void look_at_run(struct interleaver *interleaver, uint64_t run)
{
    uint64_t config = run / interleaver->device_study->study->plan.replicates;
    if (config == interleaver->config)
        return;
    interleaver->config = config;
    interleaver->class = device_study_class_of(interleaver->device_study, config);
    size_packs(interleaver);
}

/* For the class of the latest run that was looked at. */
static int pack_size(const struct interleaver *interleaver)
{
    return interleaver->wanted < interleaver->most_slots ? interleaver->wanted : interleaver->most_slots;
}

struct interleaver_size interleaver_size_for(const struct device_study *device_study,
                                             const struct interleaver_options *options)
{
    struct size_class class = device_study_example_class(device_study);
    struct spare all = all_of(options);
    int pack = slots_wanted(device_study, options, class, device_study_untimed_pace(&device_study->device->info));
    return (struct interleaver_size){
        (int)larger(1, smaller(slots_that_fit(&all, class) / (uint64_t)pack, (uint64_t)options->tracks)), pack};
}

static struct spare spare_of(const struct interleaver *interleaver)
{
    struct spare spare = all_of(&interleaver->options);
    for (const struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count;
         at++)
        if (at->track.pack)
            open_from(&spare, at->track.class, (uint64_t)at->track.slots);
    return spare;
}

/* Take a new track's slots from what is spare. A run that is too large to share the device has it alone. */
static int claim_slots(struct spare *spare, struct size_class class, int wanted)
{
    uint64_t slots = spare->tracks > 0 ? smaller(slots_that_fit(spare, class), (uint64_t)wanted) : 0;
    slots = larger(slots, spare->open == 0);
    open_from(spare, class, slots);
    return (int)slots;
}

static int free_slots(const struct interleaver *interleaver, const struct track_entry *entry, struct spare *spare)
{
    const struct track *track = &entry->track;
    int wanted = pack_size(interleaver);
    if (!track->pack)
        return claim_slots(spare, interleaver->class, wanted);
    int slots = track->slots < wanted ? track->slots : wanted;
    bool takes_more = !track->pipeline->fault.kind && (track->live == 0 || entry != interleaver->outgrown);
    return takes_more && slots > track->live ? slots - track->live : 0;
}

int packing_slots(const struct interleaver *interleaver)
{
    struct spare spare = spare_of(interleaver);
    int slots = (int)interleaver->suspects.total;
    bool takes_more = !interleaver->is_held && slots == 0;
    for (const struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count;
         at++)
        slots += at->track.live + (takes_more && !at->was_refused ? free_slots(interleaver, at, &spare) : 0);
    return interleaver->is_lost ? 0 : (int)larger((uint64_t)slots, 1);
}

void packing_close(struct interleaver *interleaver, struct track_entry *entry, struct ranges *dropped)
{
    if (!entry->track.pack)
        return;
    track_end_readback(&entry->track, &interleaver->finished);
    track_close(&entry->track, dropped);
    entry->has_suspect = false;
    interleaver->outgrown = entry == interleaver->outgrown ? NULL : interleaver->outgrown;
    interleaver->is_held = false;
    for (int at = 0; at < interleaver->entry_count; at++)
        interleaver->entries[at].was_refused = false;
}

void packing_give_back(struct interleaver *interleaver, struct ranges *runs)
{
    while (runs->total)
        run_queue_deliver(interleaver->run_queue, &interleaver->finished, ranges_take_low(runs, UINT64_MAX));
    ranges_free(runs);
}

/* Returns whether the track now has a free slot for a run of the latest class. */
static bool make_ready(struct interleaver *interleaver, struct track_entry *entry, bool singly)
{
    struct track *track = &entry->track;
    struct size_class class = interleaver->class;
    int wanted = singly ? 1 : pack_size(interleaver);
    if (track->live == 0 && (track->class.room != class.room || (singly && track->slots > 1)))
        packing_close(interleaver, entry, NULL);
    if (track->pack)
        return track->class.room == class.room && track->live < track->slots && track->live < wanted;
    struct spare spare = spare_of(interleaver);
    entry->was_sharing = spare.open > 0;
    entry->wanted = wanted;
    int slots = claim_slots(&spare, class, wanted);
    if (slots)
        track_open(track, &interleaver->common, class, slots);
    return slots > 0;
}

static bool add_run(struct interleaver *interleaver, struct track_entry *entry, uint64_t run, bool singly)
{
    struct error err;
    look_at_run(interleaver, run);
    if (!make_ready(interleaver, entry, singly))
        return false;
    int rc = track_add_run(&entry->track, run, &err);
    if (rc)
        run_queue_fail(interleaver->run_queue, &err);
    entry->has_suspect = singly;
    return rc == 0;
}

static bool add_a_suspect(struct interleaver *interleaver, struct track_entry *entry)
{
    if (entry->track.live || (interleaver->suspects_go_alone && interleaver_live_tracks(interleaver)))
        return false;
    struct range suspect = ranges_take_low(&interleaver->suspects, 1);
    bool is_added = add_run(interleaver, entry, suspect.first, true);
    if (!is_added)
        ranges_add(&interleaver->suspects, suspect);
    return is_added;
}

/* Runs are taken in order. One that does not fit goes back, and is first in line for the next track. */
static bool add_ready_runs(struct interleaver *interleaver, struct track_entry *entry)
{
    struct spare spare = spare_of(interleaver);
    uint64_t wanted = (uint64_t)free_slots(interleaver, entry, &spare), added = 0;
    wanted = run_queue_share(interleaver->run_queue, larger(wanted, !entry->track.pack), interleaver->is_occupied);
    for (struct range runs; added < wanted && (runs = run_queue_take(interleaver->run_queue, wanted - added)).count;) {
        for (; runs.count && add_run(interleaver, entry, runs.first, false); runs.count--, added++)
            runs.first++;
        entry->was_refused = runs.count > 0;
        if (entry->was_refused) {
            run_queue_deliver(interleaver->run_queue, &interleaver->finished, runs);
            break;
        }
    }
    return added > 0;
}

static bool has_lone_suspect(const struct interleaver *interleaver)
{
    for (const struct track_entry *at = interleaver->entries; at < interleaver->entries + interleaver->entry_count;
         at++)
        if (interleaver->suspects_go_alone && at->has_suspect && at->track.live)
            return true;
    return false;
}

/* An empty track stays open while it suits, since pinned memory is dear. One that is far too small is left to empty,
 * but only one at a time, so that the others keep the device busy. */
static void review_size(struct interleaver *interleaver, struct track_entry *entry)
{
    const struct track *track = &entry->track;
    if (!track->pack)
        return;
    int wanted = pack_size(interleaver);
    if (track->live == 0 && (interleaver->is_held || track->pipeline->fault.kind || wanted > entry->wanted ||
                             track->slots < entry->wanted || entry == interleaver->outgrown))
        packing_close(interleaver, entry, NULL);
    else if (!interleaver->outgrown && !entry->has_suspect && track->class.room == interleaver->class.room &&
             wanted >= MAX_OUTGROWTH * entry->wanted)
        interleaver->outgrown = entry;
}

bool packing_fill(struct interleaver *interleaver, struct track_entry *entry)
{
    struct track *track = &entry->track;
    bool took = false;
    /* What is still in flight for runs that have ended may fail, and that must be traced to them. */
    if (track->pack && track->live == 0 && !pipeline_is_empty(track->pipeline))
        return false;
    review_size(interleaver, entry);
    if (interleaver->is_held || (track->pack && track->pipeline->fault.kind))
        return false;
    if (interleaver->suspects.total) {
        took = add_a_suspect(interleaver, entry);
    } else if (!has_lone_suspect(interleaver)) {
        interleaver->suspects_go_alone = false;
        took = add_ready_runs(interleaver, entry);
    }
    return took;
}
