/* The configs of a search that are in flight. No formula gives them, so rank 0 hands them round ahead of their runs.
 * An entry takes the place of one whose runs have all ended, so threads that read others need no lock. */
#ifndef PLAN_PROPOSALS_H
#define PLAN_PROPOSALS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct proposals_entry {
    uint64_t config, replicate_offset;
    double values[]; /* one for each factor */
};

struct proposals {
    char *entries; /* NULL unless the study is a search */
    uint64_t length;
    size_t entry_bytes;
};

static inline size_t proposals_entry_bytes(int factors)
{
    return sizeof(struct proposals_entry) + (size_t)factors * sizeof(double);
}

/* Where a config's entry belongs. */
static inline struct proposals_entry *proposals_entry(const struct proposals *proposals, uint64_t config)
{
    return (void *)(proposals->entries + config % proposals->length * proposals->entry_bytes);
}

/* Enter copies of entries that lie one after another. */
static inline void proposals_enter(const struct proposals *proposals, const void *entries, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += proposals->entry_bytes) {
        const struct proposals_entry *entry = (const void *)((const char *)entries + at);
        memcpy(proposals_entry(proposals, entry->config), entry, proposals->entry_bytes);
    }
}

#endif
