/* Assigning a node's devices to its ranks. Every rank works out the same assignment. */
#ifndef PLACE_DEVICE_ASSIGNMENT_H
#define PLACE_DEVICE_ASSIGNMENT_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_VISIBLE_DEVICES = 64 };

/* The devices that one rank could use. A launcher may show each rank different ones. */
struct visible_devices {
    int count;
    bool needs_one; /* even if it must share */
    uint64_t identities[MAX_VISIBLE_DEVICES];
    bool is_near[MAX_VISIBLE_DEVICES];
};

/* Every device goes to one rank, as evenly as may be, and to a near one where that allows. For each device that `rank`
 * sees, `users` gets how many ranks use it, or 0 if this one does not. */
void device_assignment_find(const struct visible_devices *all_visible, int ranks, int rank, int *users);

#endif
