#include "job/inventory.h"

#include "job/place_ranks.h"

#include <unistd.h>

static void describe_rank(const struct rank_placement *share, struct text *out)
{
    struct seen_rank rank = {
        .cores = placement_cores(share->placement), .workers = share->workers, .device_count = share->seen_count};
    gethostname(rank.host, sizeof rank.host - 1);
    text_fit(rank.granted, sizeof rank.granted, share->limits.cpus);
    placement_describe(share->placement, PLACEMENT_SHARE, rank.cpus, sizeof rank.cpus);
    text_add(out, (const char *)&rank, sizeof rank);
    for (int at = 0; at < share->seen_count; at++) {
        struct seen_device seen = {share->seen[at], share->users[at], share->is_near[at], ""};
        struct device *device = NULL;
        struct error err;
        /* A usable one is left to the rank that has it, as a GPU may allow only one process. */
        bool is_usable = at >= share->first_usable && at < share->first_usable + share->usable_count;
        if (seen.users || (share->node_index == 0 && !is_usable))
            text_fit(seen.check, sizeof seen.check, device_open(&seen.info, &device, &err) ? err.text : "ok");
        device_destroy(device);
        text_add(out, (const char *)&seen, sizeof seen);
    }
}

int inventory_take(const struct comm *comm, const struct workers_options *options, struct text *ranks,
                   struct text *warnings, struct error *err)
{
    struct rank_placement share = {0};
    struct text mine = {0}, own_warnings = {0};
    int rc = place_ranks(comm, options, SURVEY_ALL, &share, &own_warnings, err);
    if (rc == 0) {
        describe_rank(&share, &mine);
        comm_gather_text(comm, &mine, ranks);
        comm_gather_text(comm, &own_warnings, warnings);
    }
    text_free(&mine);
    text_free(&own_warnings);
    rank_placement_free(&share);
    return rc;
}
