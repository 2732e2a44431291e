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

DROVE_INLINE uint64_t drove_digest_links(const struct drove_context *context)
{
    uint64_t digest = 0;
#ifdef DROVE_HAS_LINKS
    struct drove_links links;
    drove_store_find_links(context->store, DROVE_PART_LINKS, &links);
#ifdef DROVE_HAS_EDGES
    struct drove_edge_planes planes;
    drove_edges_find(context->store, DROVE_PART_LINKS, &links, &planes);
#endif
    DROVE_EACH_ITEM (node, context->args, context->member_count) {
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++) {
            uint64_t term = drove_digest_begin(4, (uint64_t)node << 32 | links.ends[link]);
            term = drove_digest_add(term, links.weights[link]);
#define FIELD(type, name, help) term = drove_digest_add(term, planes.name[link]);
            DROVE_EDGE_FIELDS
#undef FIELD
            digest += term;
        }
    }
#endif
    return digest;
}

DROVE_INLINE uint64_t drove_digest_all_but_links(const struct drove_context *context)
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
    return digest;
}

#endif
