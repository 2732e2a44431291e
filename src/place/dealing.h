/* Dealing a node's devices among its ranks. Every rank works out the same deal. */
#ifndef PLACE_DEALING_H
#define PLACE_DEALING_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_SIGHTINGS = 64 };

/* The devices that one rank could use. A launcher may show each rank different ones. */
struct outlook {
    int count;
    bool insists; /* on having one, even if it must share */
    uint64_t identities[MAX_SIGHTINGS];
    bool is_near[MAX_SIGHTINGS];
};

/* Every device goes to one rank, as evenly as may be, and to a near one where that allows. For each device in the
 * outlook of `rank`, `users` gets how many ranks use it, or 0 if this one does not. */
void dealing_deal(const struct outlook *outlooks, int ranks, int rank, int *users);

#endif
