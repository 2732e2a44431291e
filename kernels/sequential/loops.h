/* What the FOR_ loops share. Each visits what was there when it began, less what has been removed since, so its body
 * may change anything. Most first copy the slots that they will visit onto a stack. That copy has no branch that
 * depends on the state, which also makes it faster than looking while the body runs. */
#ifndef DROVE_SEQUENTIAL_LOOPS_H
#define DROVE_SEQUENTIAL_LOOPS_H

struct drove_loop {
    Run *run;
    DROVE_GLOBAL struct drove_entry *entries;
    size_t at, count;
    uint32_t held;
    uint32_t top, removals; /* the run's, when it began */
    int type;               /* of a loop over a roster */
    bool is_open;
};

DROVE_INLINE struct drove_loop drove_loop_begin(Run *run)
{
    struct drove_loop loop = {run, run->lists + run->top, 0, 0, 0, run->top, run->removals, ANY, true};
    return loop;
}

/* Whether so many entries can be written. One more can too, since a copy writes each candidate before it judges it. */
DROVE_INLINE bool drove_loop_has_room(const struct drove_loop *loop, uint64_t most)
{
    return drove_use(loop->run->store, DROVE_LISTS, loop->top + most + 1);
}

DROVE_INLINE void drove_loop_add_if(struct drove_loop *loop, uint32_t slot, bool is_wanted)
{
    loop->entries[loop->count].slot = slot;
    loop->count += is_wanted;
}

/* Keep its entries from being overwritten by a loop in its body. */
DROVE_INLINE struct drove_loop drove_loop_hold(struct drove_loop loop)
{
    loop.held = (uint32_t)loop.count;
    loop.run->top += loop.held;
    return loop;
}

DROVE_INLINE void drove_loop_end(const struct drove_loop *loop)
{
    loop->run->top = loop->top;
}

/* OpenCL C has no way to act on a `return` from a loop's body. On a device those entries stay until the enclosing loop
 * or the driver moves on, which costs only room. */
#ifdef __OPENCL_VERSION__
#define DROVE_ENDED_ON_RETURN
#else
#define DROVE_ENDED_ON_RETURN __attribute__((cleanup(drove_loop_end)))
#endif

DROVE_INLINE void drove_loop_drop_inner(const struct drove_loop *loop)
{
    loop->run->top = loop->top + loop->held;
}

/* The outer `for` goes round once. It is there to own the loop's state, also after a `break`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define DROVE_FOR(type, item, first_state, next)                                                             \
    for (struct drove_loop drove_loop_##item DROVE_ENDED_ON_RETURN = first_state; drove_loop_##item.is_open; \
         drove_loop_end(&drove_loop_##item), drove_loop_##item.is_open = false)                              \
        for (type *item = NULL; next(&drove_loop_##item, &item); drove_loop_drop_inner(&drove_loop_##item))
/* NOLINTEND(bugprone-macro-parentheses) */

#define DROVE_FOR_LISTED(type, item, list, next) DROVE_FOR(type, item, drove_loop_hold(list), next)

DROVE_INLINE bool drove_next_agent(struct drove_loop *loop, Agent **agent)
{
    while (loop->at < loop->count) {
        *agent = loop->run->agents + loop->entries[loop->at++].slot;
        DROVE_OPAQUE(*agent);
        if (loop->removals == loop->run->removals || (*agent)->is_alive)
            return true;
    }
    return false;
}

DROVE_INLINE void drove_loop_keep_type(struct drove_loop *loop, int type)
{
    size_t count = loop->count;
    if (drove_checked_type(loop->run, type) == ANY)
        return;
    loop->count = 0;
    for (size_t at = 0; at < count; at++)
        drove_loop_add_if(loop, loop->entries[at].slot, drove_is_of(loop->run->agents + loop->entries[at].slot, type));
}

/* A uniform one of its entries, or 0 if it has none. */
DROVE_INLINE uint32_t drove_loop_pick(const struct drove_loop *loop, uint64_t bits)
{
    return loop->count ? loop->entries[drove_scaled(bits, (uint32_t)loop->count)].slot : 0;
}

/* Fisher and Yates' shuffle. */
DROVE_INLINE void drove_loop_shuffle(const struct drove_loop *loop, uint64_t key)
{
    for (uint32_t at = 1; at < loop->count; at++) {
        uint32_t other = drove_scaled(drove_split(key, at), at + 1), slot = loop->entries[at].slot;
        loop->entries[at].slot = loop->entries[other].slot;
        loop->entries[other].slot = slot;
    }
}

#endif
