/* The configs of a search that are in flight. No formula gives them, so rank 0 hands them round ahead of their runs.
 * An entry takes the place of one whose runs have all ended, so threads that read others need no lock. */
#ifndef PLAN_SLATE_H
#define PLAN_SLATE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct slate_entry {
    uint64_t config, replicate_offset;
    double values[]; /* one for each factor */
};

struct slate {
    char *entries; /* NULL unless the study is a search */
    uint64_t length;
    size_t entry_bytes;
};

static inline size_t slate_entry_bytes(int factors)
{
    return sizeof(struct slate_entry) + (size_t)factors * sizeof(double);
}

/* Where a config's entry belongs. */
static inline struct slate_entry *slate_entry(const struct slate *slate, uint64_t config)
{
    return (void *)(slate->entries + config % slate->length * slate->entry_bytes);
}

/* Enter copies of entries that lie one after another. */
static inline void slate_enter(const struct slate *slate, const void *entries, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += slate->entry_bytes) {
        const struct slate_entry *entry = (const void *)((const char *)entries + at);
        memcpy(slate_entry(slate, entry->config), entry, slate->entry_bytes);
    }
}

#endif
