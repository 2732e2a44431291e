/* Which block of a StochasticBlock network a node is in. A sequential model with AVERAGE_DEGREE always has this. One of
 * the network kind includes this file after drove/network.h. */
#ifndef DROVE_BLOCKS_H
#define DROVE_BLOCKS_H

#ifndef DROVE_COMMON_NETWORK_PARAMS_H
#error "include drove/blocks.h after drove/network.h"
#endif

DROVE_INLINE int drove_first_nodes(const Params *p)
{
#if defined(DROVE_SEQUENTIAL_H) && defined(TYPES)
#undef TYPE
#undef EMPTY_TYPE
#define TYPE(name, count, preset) +p->count /* NOLINT(bugprone-macro-parentheses): one term of a sum */
#define EMPTY_TYPE(name)
#define FIELD(type, name, help)
#define ARRAY(type, name, length, help)
    return 0 TYPES;
#undef TYPE
#undef EMPTY_TYPE
#undef FIELD
#undef ARRAY
#define EMPTY_TYPE(name) TYPE(name, , 0)
#else
    return p->num_agents;
#endif
}

/* From 0, or -1 for an id that the run did not start with. Other networks have the same ranges of ids, so that a sweep
 * can compare them group by group. */
DROVE_INLINE int block_of(const Params *p, int id)
{
    return id >= 0 && id < drove_first_nodes(p) ? (int)((int64_t)id * p->drove_blocks / drove_first_nodes(p)) : -1;
}

#endif
