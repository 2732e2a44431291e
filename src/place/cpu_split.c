#include "place/cpu_split.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

struct rank_group {
    const struct cpu_limits *limits;
    hwloc_cpuset_t granted, assigned;
    int members, assigned_count;
};

struct rank_groups {
    struct rank_group *each;
    int count;
};

static struct rank_group *group_of(struct rank_groups *groups, const struct cpu_limits *limits)
{
    for (struct rank_group *group = groups->each; group < groups->each + groups->count; group++)
        if (strcmp(group->limits->cpus, limits->cpus) == 0)
            return group;
    struct rank_group *group = &groups->each[groups->count++];
    *group = (struct rank_group){.limits = limits, .granted = hwloc_bitmap_alloc(), .assigned = hwloc_bitmap_alloc()};
    hwloc_bitmap_list_sscanf(group->granted, limits->cpus);
    return group;
}

static int count_claims(const struct rank_groups *groups, hwloc_obj_t cpu)
{
    int claims = 0;
    for (int at = 0; at < groups->count; at++)
        claims += hwloc_bitmap_isset(groups->each[at].granted, cpu->os_index);
    return claims;
}

/* To a group that has part of its core already, or else to the one with the fewest CPUs for each rank. */
static void assign_cpu(hwloc_topology_t topology, struct rank_groups *groups, hwloc_obj_t cpu)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
    struct rank_group *chosen = NULL;
    for (struct rank_group *group = groups->each; group < groups->each + groups->count; group++) {
        if (!hwloc_bitmap_isset(group->granted, cpu->os_index))
            continue;
        bool has_sibling = core && hwloc_bitmap_intersects(group->assigned, core->cpuset);
        if (has_sibling || !chosen || group->assigned_count * chosen->members < chosen->assigned_count * group->members)
            chosen = group;
        if (has_sibling)
            break;
    }
    if (chosen) {
        hwloc_bitmap_set(chosen->assigned, cpu->os_index);
        chosen->assigned_count++;
    }
}

/* The least contested CPUs are assigned first. */
struct cpu_split cpu_split_find(hwloc_topology_t topology, const struct cpu_limits *all_limits, int count, int index)
{
    struct rank_groups groups = {alloc_zeroed((size_t)count, sizeof(struct rank_group)), 0};
    struct cpu_split share = {0};
    for (int at = 0; at < count; at++) {
        int earlier = group_of(&groups, &all_limits[at])->members++;
        share.index = at == index ? earlier : share.index;
    }
    int cpus = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU), *claims = alloc_zeroed((size_t)cpus, sizeof *claims);
    for (int at = 0; at < cpus; at++)
        claims[at] = count_claims(&groups, hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned)at));
    for (int claimed = 1; claimed <= groups.count; claimed++)
        for (int at = 0; at < cpus; at++)
            if (claims[at] == claimed)
                assign_cpu(topology, &groups, hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned)at));
    const struct rank_group *own = group_of(&groups, &all_limits[index]);
    share.cpus = hwloc_bitmap_dup(own->assigned_count ? own->assigned : own->granted);
    share.count = own->members;
    for (int at = 0; at < groups.count; at++) {
        hwloc_bitmap_free(groups.each[at].granted);
        hwloc_bitmap_free(groups.each[at].assigned);
    }
    free(groups.each);
    free(claims);
    return share;
}
