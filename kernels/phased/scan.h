/* Turning counts into running totals in place. Totals stop above any capacity, and never wrap. */
#ifndef PHASED_SCAN_H
#define PHASED_SCAN_H

#include "drove/portable.h"

enum { SCAN_CEILING = 1 << 30 };

/* It is associative, so a device may add in any grouping. */
INLINE uint32_t scan_add(uint32_t total, uint32_t term)
{
    return total + term < SCAN_CEILING ? total + term : SCAN_CEILING;
}

/* On one thread. Afterwards entry `length` holds the total. scan.cl has a device's way. */
INLINE void scan_run(GLOBAL uint32_t *counts, size_t length)
{
    uint32_t total = 0;
    for (size_t at = 0; at < length; at++) {
        uint32_t count = counts[at];
        counts[at] = total;
        total = scan_add(total, count);
    }
    counts[length] = total;
}

#endif
