#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that can still be had. UINT64_MAX where nothing tells. */
struct memory_room {
    uint64_t shared; /* by this node's processes: what the machine has available, and what their cgroups allow */
    uint64_t own;    /* by this process, under its limits */
};

struct memory_room memory_room(void);

/* Whether any aligned word of a block is an address that this process has mapped, above 4 GiB. */
bool memory_holds_address(const void *block, size_t length);

#endif
