#include "place/device_assignment.h"

#include "base/alloc.h"

#include <stdlib.h>

struct device_load {
    uint64_t identity;
    int viewers, users;
};

struct assignment {
    const struct visible_devices *all_visible;
    struct device_load *devices;
    int device_count;
    uint64_t *assigned; /* for each rank, a bit for each device that it sees */
};

static struct device_load *load_of(struct assignment *assignment, uint64_t identity)
{
    struct device_load *device = assignment->devices;
    while (device < assignment->devices + assignment->device_count && device->identity != identity)
        device++;
    assignment->device_count += device == assignment->devices + assignment->device_count;
    device->identity = identity;
    return device;
}

enum choice { FREE_AND_NEAR, FREE, ANY };

/* The least used; of those a near one; and of those the one that the fewest others could have. */
static bool pick(struct assignment *assignment, int rank, enum choice choice)
{
    const struct visible_devices *visible = &assignment->all_visible[rank];
    uint64_t lowest = UINT64_MAX;
    int best = -1;
    for (int at = 0; at < visible->count; at++) {
        const struct device_load *device = load_of(assignment, visible->identities[at]);
        uint64_t cost =
            (uint64_t)device->users << 33 | (uint64_t)!visible->is_near[at] << 32 | (uint64_t)device->viewers;
        if (cost < lowest && (choice == ANY || device->users == 0) &&
            (choice != FREE_AND_NEAR || visible->is_near[at])) {
            lowest = cost;
            best = at;
        }
    }
    if (best < 0)
        return false;
    load_of(assignment, visible->identities[best])->users++;
    assignment->assigned[rank] |= (uint64_t)1 << best;
    return true;
}

/* A rank that holds `round` devices gets one more. Those that need one go first. */
static bool assign_round(struct assignment *assignment, int ranks, int round)
{
    bool has_assigned = false;
    for (int needs_one = 1; needs_one >= 0; needs_one--)
        for (enum choice choice = FREE_AND_NEAR; choice <= FREE; choice++)
            for (int rank = 0; rank < ranks; rank++)
                if (assignment->all_visible[rank].needs_one == needs_one &&
                    __builtin_popcountll(assignment->assigned[rank]) == round)
                    has_assigned |= pick(assignment, rank, choice);
    return has_assigned;
}

void device_assignment_find(const struct visible_devices *all_visible, int ranks, int rank, int *users)
{
    struct assignment assignment = {all_visible,
                                    alloc_zeroed((size_t)ranks * MAX_VISIBLE_DEVICES, sizeof(struct device_load)), 0,
                                    alloc_zeroed((size_t)ranks, sizeof(uint64_t))};
    for (const struct visible_devices *visible = all_visible; visible < all_visible + ranks; visible++)
        for (int at = 0; at < visible->count; at++)
            load_of(&assignment, visible->identities[at])->viewers++;
    for (int round = 0; assign_round(&assignment, ranks, round); round++)
        continue;
    for (int other = 0; other < ranks; other++)
        if (all_visible[other].needs_one && assignment.assigned[other] == 0)
            pick(&assignment, other, ANY);
    for (int at = 0; at < all_visible[rank].count; at++)
        users[at] =
            assignment.assigned[rank] >> at & 1 ? load_of(&assignment, all_visible[rank].identities[at])->users : 0;
    free(assignment.devices);
    free(assignment.assigned);
}
