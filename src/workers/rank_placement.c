#include "workers/rank_placement.h"

#include "base/number.h"
#include "gpu/watchdog.h"
#include "place/device_assignment.h"
#include "workers/program_gpus.h"

#include <stdlib.h>

_Static_assert(+MAX_DEVICES <= +MAX_VISIBLE_DEVICES, "a rank can offer every device that it sees");

/* GPUs come first in the list. Without one, any device serves if a device was asked for. */
int rank_placement_survey(struct rank_placement *share, const struct workers_options *options, enum survey survey,
                          struct error *err)
{
    bool is_needed = workers_needs_devices(options);
    *share = (struct rank_placement){0};
    int rc = placement_create(&share->placement, err);
    if (rc)
        return rc;
    if (options->needs.cores > 1 && options->is_bound_by_default)
        placement_undo_binding(share->placement);
    placement_get_limits(share->placement, &share->limits);
    if (survey == SURVEY_NONE || options->backend == WORKERS_CPU)
        return 0;
    if ((rc = watchdog_start(err)))
        return rc;
    share->seen_count = device_list(share->seen, survey == SURVEY_USABLE && !is_needed);
    if (share->seen_count == 0 && is_needed)
        return error_of_machine(err, "%s, or use --backend cpu", device_none_found().text);
    share->advice = device_advice(share->seen, share->seen_count);
    share->usable_count = options->device != NULL;
    if (options->device)
        return device_find(share->seen, share->seen_count, options->device, &share->first_usable, err);
    while (share->usable_count < share->seen_count && share->seen[share->usable_count].is_gpu)
        share->usable_count++;
    share->usable_count += share->usable_count == 0 && is_needed;
    return 0;
}

void rank_placement_free(struct rank_placement *share)
{
    placement_destroy(share->placement);
    free(share->slots.gpus);
}

static void agree_on_slots(struct rank_placement *share, const struct workers_options *options,
                           void *(*gather)(const void *mine, int size_each, int *index, int *count))
{
    uint64_t threads = (uint64_t)options->threads, concurrent = options->limits.concurrent;
    struct slot_offer offer = {.most_runs =
                                   (int)(threads && concurrent ? smaller(threads, concurrent) : threads + concurrent)};
    int index, ranks;
    run_slots_offer(share->placement, &offer);
    if (options->needs.gpus)
        program_gpus_list(&offer.gpus);
    struct slot_offer *offers = gather(&offer, sizeof offer, &index, &ranks);
    share->slots = run_slots_find(share->placement, options->needs, offers, ranks, index);
    share->workers = share->slots.count;
    free(offers);
}

void rank_placement_agree(struct rank_placement *share, const struct workers_options *options,
                          void *(*gather)(const void *mine, int size_each, int *index, int *count))
{
    int index, ranks;
    struct cpu_limits *all_limits = gather(&share->limits, sizeof share->limits, &index, &ranks);
    share->node_index = index;
    share->node_ranks = ranks;
    share->node_cores = placement_node_cores(share->placement, all_limits, ranks);
    if (!options->needs.cores)
        placement_share(share->placement, all_limits, ranks, index);
    free(all_limits);
    if (options->needs.cores) {
        agree_on_slots(share, options, gather);
        return;
    }
    if (options->backend != WORKERS_OPENCL)
        share->workers = options->threads ? options->threads : placement_workers(share->placement);

    struct visible_devices visible = {.count = share->usable_count,
                                      .needs_one = options->backend == WORKERS_OPENCL || options->device};
    for (int at = 0; at < visible.count; at++) {
        const struct device_info *info = &share->seen[share->first_usable + at];
        visible.identities[at] = info->identity;
        visible.is_near[at] = placement_is_near(share->placement, info->pci);
        share->is_near[share->first_usable + at] = visible.is_near[at];
    }
    struct visible_devices *all_visible = gather(&visible, sizeof visible, &index, &ranks);
    device_assignment_find(all_visible, ranks, index, share->users + share->first_usable);
    free(all_visible);
}
