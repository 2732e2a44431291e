/* Turning counts into running totals in place. Totals stop above any capacity, and never wrap. */
#ifndef DROVE_PHASED_SCAN_H
#define DROVE_PHASED_SCAN_H

#include "common/portable.h"

enum { DROVE_SCAN_CEILING = 1 << 30 };

/* It is associative, so a device may add in any grouping. */
DROVE_INLINE uint32_t drove_scan_add(uint32_t total, uint32_t term)
{
    return total + term < DROVE_SCAN_CEILING ? total + term : DROVE_SCAN_CEILING;
}

/* On one thread. Afterwards entry `length` holds the total. scan.cl has a device's way. */
DROVE_INLINE void drove_scan_run(DROVE_GLOBAL uint32_t *counts, size_t length)
{
    uint32_t total = 0;
    for (size_t at = 0; at < length; at++) {
        uint32_t count = counts[at];
        counts[at] = total;
        total = drove_scan_add(total, count);
    }
    counts[length] = total;
}

#endif
