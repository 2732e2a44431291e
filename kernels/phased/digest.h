/* A run's digest is a sum of terms, so that it can be shared out. docs/reproducibility.md defines them. */
#ifndef PHASED_DIGEST_H
#define PHASED_DIGEST_H

#include "drove/mix.h"
#include "phased/scene.h"

/* NaNs differ between processors. */
INLINE uint64_t digest_add(uint64_t term, double value)
{
    union maths_bits number = {.real = value};
    return hash_mix(term + (value != value ? ~(uint64_t)0 : number.bits));
}

INLINE uint64_t digest_begin(uint64_t sort, uint64_t entity)
{
    return hash_mix(sort << 60 | entity);
}

INLINE uint64_t digest_share(const struct scene *scene)
{
    GLOBAL struct store *store = scene->store;
    uint64_t digest = scene->cue.worker ? 0 : digest_begin(1, (uint64_t)store->width << 32 | store->next_id);
#ifdef MEMBER_FIELDS
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        uint64_t term = digest_begin(2, (uint64_t)scene->members.id[slot]);
#define FIELD(type, name, help) term = digest_add(term, scene->members.name[slot]);
        MEMBER_FIELDS
#undef FIELD
        digest += term;
    }
#endif
#ifdef CELL_FIELDS
    EACH_ITEM (item, scene->cue, (size_t)scene->width * (size_t)scene->height) {
        uint64_t term = digest_begin(3, item);
        ptrdiff_t at = (int)item / scene->width * scene->stride + (int)item % scene->width;
#define FIELD(type, name, help) term = digest_add(term, scene->cells.name[at]);
        CELL_FIELDS
#undef FIELD
        digest += term;
    }
#endif
#ifdef HAS_LINKS
    struct links links;
    store_find_links(store, PART_LINKS, &links);
    EACH_ITEM (node, scene->cue, scene->member_count)
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++)
            digest += digest_add(digest_begin(4, (uint64_t)node << 32 | links.ends[link]), links.weights[link]);
#endif
    return digest;
}

#endif
