/* A run's digest is a sum of terms, so that it can be shared out. docs/internals/random-numbers.md defines them. */
#ifndef DROVE_PHASED_DIGEST_H
#define DROVE_PHASED_DIGEST_H

#include "common/mix.h"
#include "phased/context.h"
#ifdef DROVE_HAS_MESSAGES
#include "phased/messages.h"
#endif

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

#ifdef DROVE_HAS_MESSAGES
/* Those that have been sent and not yet read. */
DROVE_INLINE uint64_t drove_digest_messages(const struct drove_context *context)
{
    DROVE_GLOBAL const struct drove_list_item *items = drove_list_items(context->store, DROVE_PART_SENT);
    uint64_t digest = 0;
    DROVE_EACH_ITEM (at, context->args, context->store->messages_sent) {
        uint64_t key = items[at + 1].key, term = drove_digest_begin(5, key >> 32);
        term = drove_digest_add(drove_digest_add(term, (uint32_t)key), items[at + 1].owner);
#define FIELD(type, name, help) \
    term = drove_digest_add(term, drove_message_at(context->store, DROVE_PART_SENT, (uint32_t)at + 1)->name);
        MESSAGE_FIELDS
#undef FIELD
        digest += term;
    }
    return digest;
}
#endif

#ifdef DROVE_HAS_EDGES
DROVE_INLINE uint64_t drove_digest_edges(const struct drove_context *context)
{
    struct drove_links links;
    struct drove_edge_planes planes;
    uint64_t digest = 0;
    drove_edges_find(context->store, DROVE_PART_LINKS, &links, &planes);
    DROVE_EACH_ITEM (node, context->args, context->member_count) {
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++) {
            uint64_t term = drove_digest_begin(4, (uint64_t)node << 32 | links.ends[link]);
#define FIELD(type, name, help) term = drove_digest_add(term, planes.name[link]);
            FIELD(float, weight, )
            DROVE_EDGE_FIELDS
#undef FIELD
            digest += term;
        }
    }
    return digest;
}
#endif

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
#ifdef DROVE_HAS_MESSAGES
    digest += drove_digest_messages(context);
#endif
#if defined(DROVE_HAS_EDGES)
    digest += drove_digest_edges(context);
#elif defined(DROVE_HAS_LINKS)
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
