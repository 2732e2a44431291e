#include "crew/allotment.h"

#include "gpu/watchdog.h"
#include "place/dealing.h"

#include <stdlib.h>

_Static_assert(+MAX_DEVICES <= +MAX_SIGHTINGS, "an outlook holds every device");

/* GPUs come first in the list. Without one, any device serves if a device was asked for. */
int allotment_survey(struct allotment *allotment, const struct crew_orders *orders, enum survey survey,
                     struct error *err)
{
    bool is_needed = crew_needs_devices(orders);
    *allotment = (struct allotment){0};
    int rc = placement_create(&allotment->placement, err);
    if (rc)
        return rc;
    placement_grant(allotment->placement, &allotment->grant);
    if (survey == SURVEY_NONE || orders->backend == CREW_CPU)
        return 0;
    if ((rc = watchdog_start(err)))
        return rc;
    allotment->seen_count = device_list(allotment->seen, survey == SURVEY_USABLE && !is_needed);
    if (allotment->seen_count == 0 && is_needed)
        return error_of_machine(err, "%s, or use --backend cpu", device_none_found().text);
    allotment->advice = device_advice(allotment->seen, allotment->seen_count);
    allotment->usable_count = orders->device != NULL;
    if (orders->device)
        return device_find(allotment->seen, allotment->seen_count, orders->device, &allotment->first_usable, err);
    while (allotment->usable_count < allotment->seen_count && allotment->seen[allotment->usable_count].is_gpu)
        allotment->usable_count++;
    allotment->usable_count += allotment->usable_count == 0 && is_needed;
    return 0;
}

void allotment_free(struct allotment *allotment)
{
    placement_destroy(allotment->placement);
}

void allotment_settle(struct allotment *allotment, const struct crew_orders *orders,
                      void *(*gather)(const void *mine, int size_each, int *index, int *count))
{
    int index, ranks;
    struct grant *grants = gather(&allotment->grant, sizeof allotment->grant, &index, &ranks);
    allotment->node_index = index;
    allotment->node_ranks = ranks;
    allotment->node_cores = placement_node_cores(allotment->placement, grants, ranks);
    placement_share(allotment->placement, grants, ranks, index);
    free(grants);
    if (orders->backend != CREW_OPENCL)
        allotment->workers = orders->threads ? orders->threads : placement_workers(allotment->placement);

    struct outlook outlook = {.count = allotment->usable_count,
                              .insists = orders->backend == CREW_OPENCL || orders->device};
    for (int at = 0; at < outlook.count; at++) {
        const struct device_info *info = &allotment->seen[allotment->first_usable + at];
        outlook.identities[at] = info->identity;
        outlook.is_near[at] = placement_is_near(allotment->placement, info->pci);
        allotment->is_near[allotment->first_usable + at] = outlook.is_near[at];
    }
    struct outlook *outlooks = gather(&outlook, sizeof outlook, &index, &ranks);
    dealing_deal(outlooks, ranks, index, allotment->users + allotment->first_usable);
    free(outlooks);
}
