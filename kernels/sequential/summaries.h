/* Measures that papers report, and that need more memory than a rule has. */
#ifndef DROVE_SEQUENTIAL_SUMMARIES_H
#define DROVE_SEQUENTIAL_SUMMARIES_H

#define GINI(run, field, type) drove_gini(run, DROVE_FIELD_OF_AGENT_##field, type)

#define TYPE(name, count, preset)
#define ARRAY(type, name, length, help)
#define FIELD(type, name, help) DROVE_FIELD_OF_AGENT_##name,
enum { DROVE_AGENT_FIELDS DROVE_FIELDS_OF_AGENT };
#undef FIELD

#define DROVE_NUMBER_FROM_float(field) (double)(field)
#define DROVE_NUMBER_FROM_double(field) (field)
#define DROVE_NUMBER_FROM_int(field) (field)
#define DROVE_NUMBER_FROM_byte(field) (field)
#define DROVE_NUMBER_FROM_Event(field) DROVE_MATHS_NAN

DROVE_INLINE double drove_field_of(const Agent *agent, int field)
{
#define FIELD(type, name, help)               \
    if (field == DROVE_FIELD_OF_AGENT_##name) \
        return DROVE_NUMBER_FROM_##type(agent->name);
    DROVE_AGENT_FIELDS
#undef FIELD
    return 0;
}
#undef TYPE
#undef ARRAY

DROVE_INLINE void drove_sink_value(DROVE_GLOBAL double *values, uint32_t count, uint32_t place, double value)
{
    for (uint32_t child = 2 * place + 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && values[child + 1] > values[child];
        if (!(values[child] > value))
            break;
        values[place] = values[child];
    }
    values[place] = value;
}

/* Heapsort, which needs no recursion. */
DROVE_APART void drove_sort_values(DROVE_GLOBAL double *values, uint32_t count)
{
    for (uint32_t place = count / 2; place-- > 0;)
        drove_sink_value(values, count, place, values[place]);
    while (count-- > 1) {
        double last = values[count];
        values[count] = values[0];
        drove_sink_value(values, count, 0, last);
    }
}

/* The mean difference between two agents, drawn with replacement, over twice the mean. It is 0 if all are equal. */
DROVE_INLINE double drove_gini(Run *run, int field, int type)
{
    DROVE_GLOBAL double *values = DROVE_PART(run->store, double, DROVE_VALUES);
    uint32_t count = 0;
    if (!drove_use(run->store, DROVE_VALUES, drove_roster(run, drove_checked_type(run, type))->count))
        return 0;
    FOR_TYPE (agent, type)
        values[count++] = drove_field_of(agent, field);
    drove_sort_values(values, count);
    double total = 0, differences = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        total += values[rank];
        differences += (2.0 * rank + 1 - count) * (values[rank] - values[0]);
    }
    return differences == 0 ? 0 : differences / (count * total);
}

#ifdef NETWORK
/* An entry is the slot of its parent in a tree of joined agents, or a root's size with this bit. */
#define DROVE_ROOT_BIT 0x80000000U

DROVE_INLINE uint32_t drove_root_of(DROVE_GLOBAL struct drove_entry *trees, uint32_t slot)
{
    while (!(trees[slot].slot & DROVE_ROOT_BIT))
        slot = trees[slot].slot;
    return slot;
}

/* Its agents. The directions of edges are ignored. */
DROVE_INLINE int largest_component(Run *run)
{
    struct drove_loop loop = drove_loop_begin(run);
    DROVE_GLOBAL struct drove_entry *trees = loop.entries;
    uint32_t slots = run->store->parts[DROVE_AGENTS].used, largest = run->store->parts[DROVE_AGENTS].count > 0;
    if (!drove_loop_has_room(&loop, slots))
        return 0;
    for (uint32_t slot = 0; slot < slots; slot++)
        trees[slot].slot = DROVE_ROOT_BIT | 1;
    FOR_EDGES (edge) {
        uint32_t a = drove_root_of(trees, edge->drove_ends[0]), b = drove_root_of(trees, edge->drove_ends[1]);
        if (a == b)
            continue;
        uint32_t larger = trees[a].slot < trees[b].slot ? b : a, size = trees[a].slot + trees[b].slot;
        trees[a + b - larger].slot = larger;
        trees[larger].slot = DROVE_ROOT_BIT | size;
        largest = size > largest ? size : largest;
    }
    return (int)largest;
}
#endif

#endif
