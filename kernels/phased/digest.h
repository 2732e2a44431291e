/* A run's digest is a sum of terms, so that it can be shared out. docs/internals/random-numbers.md defines them. */
#ifndef DROVE_PHASED_DIGEST_H
#define DROVE_PHASED_DIGEST_H

#include "common/mix.h"
#include "phased/context.h"

/* NaNs differ between processors. */
DROVE_INLINE uint64_t drove_digest_add(uint64_t term, double value)
{
    union drove_maths_bits number = {.real = value};
    return drove_hash_mix(term + (value != value ? ~(uint64_t)0 : number.bits));
}

DROVE_INLINE uint64_t drove_digest_begin(uint64_t tag, uint64_t entity)
{
    return drove_hash_mix(tag << 60 | entity);
}

DROVE_INLINE uint64_t drove_digest_share(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    uint64_t digest = context->args.worker ? 0 : drove_digest_begin(1, (uint64_t)store->width << 32 | store->next_id);
#ifdef DROVE_MEMBER_FIELDS
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        uint64_t term = drove_digest_begin(2, (uint64_t)context->members.id[slot]);
#define FIELD(type, name, help) term = drove_digest_add(term, context->members.name[slot]);
        DROVE_MEMBER_FIELDS
#undef FIELD
        digest += term;
    }
#endif
#ifdef DROVE_CELL_FIELDS
    DROVE_EACH_ITEM (item, context->args, (size_t)context->width * (size_t)context->height) {
        uint64_t term = drove_digest_begin(3, item);
        ptrdiff_t at = (int)item / context->width * context->stride + (int)item % context->width;
#define FIELD(type, name, help) term = drove_digest_add(term, context->cells.name[at]);
        DROVE_CELL_FIELDS
#undef FIELD
        digest += term;
    }
#endif
#ifdef DROVE_HAS_LINKS
    struct drove_links links;
    drove_store_find_links(store, DROVE_PART_LINKS, &links);
    DROVE_EACH_ITEM (node, context->args, context->member_count)
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++)
            digest +=
                drove_digest_add(drove_digest_begin(4, (uint64_t)node << 32 | links.ends[link]), links.weights[link]);
#endif
    return digest;
}

#endif
