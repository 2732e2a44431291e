/* A hash of all of a run's state that a rule can see, field by field, so that padding and slots have no part in it. */
#ifndef DROVE_SEQUENTIAL_DIGEST_H
#define DROVE_SEQUENTIAL_DIGEST_H

DROVE_INLINE uint64_t drove_digest_int(uint64_t digest, int value)
{
    return drove_hash_mix(digest + DROVE_KEY_STEP + (uint32_t)value);
}

/* NaNs differ between processors. */
DROVE_INLINE uint64_t drove_digest_double(uint64_t digest, double value)
{
    union drove_maths_bits number = {.real = value};
    return drove_hash_mix(digest + DROVE_KEY_STEP + (value == value ? number.bits : ~(uint64_t)0));
}

DROVE_INLINE uint64_t drove_digest_float(uint64_t digest, float value)
{
    return drove_digest_double(digest, (double)value);
}

DROVE_INLINE uint64_t drove_digest_byte(uint64_t digest, byte value)
{
    return drove_digest_int(digest, value);
}

DROVE_INLINE uint64_t drove_digest_Event(uint64_t digest, Event handle)
{
    return drove_digest_int(digest, (int)handle.drove_order);
}

enum { DROVE_OF_WORLD = 1, DROVE_OF_AGENT, DROVE_OF_CELL, DROVE_OF_EDGE, DROVE_OF_EVENT };

#define TYPE(name, count, preset)
#define FIELD(type, name, help) drove_hash = drove_digest_##type(drove_hash, drove_record->name);
#define ARRAY(type, name, length, help)                     \
    for (int drove_at = 0; drove_at < (length); drove_at++) \
        drove_hash = drove_digest_##type(drove_hash, drove_record->name[drove_at]);

DROVE_INLINE uint64_t drove_digest_world(const World *drove_record)
{
    uint64_t drove_hash = drove_digest_int(0, DROVE_OF_WORLD);
    WORLD_FIELDS
    return drove_hash;
}

DROVE_INLINE uint64_t drove_digest_agent(const Agent *drove_record)
{
    uint64_t drove_hash =
        drove_digest_int((uint64_t)(DROVE_OF_AGENT + 8 * drove_type_of(drove_record)) << 32, drove_record->id);
#ifdef DROVE_HAS_LATTICE
    drove_hash = drove_digest_int(drove_hash, drove_record->y * DROVE_MAX_GRID_SIZE + drove_record->x);
#elif defined(DROVE_IS_CONTINUOUS)
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++)
        drove_hash = drove_digest_double(drove_hash, drove_coordinate(drove_record, axis));
#endif
    DROVE_AGENT_FIELDS
    return drove_hash;
}

#ifdef DROVE_HAS_CELLS
DROVE_INLINE uint64_t drove_digest_cell(const Cell *drove_record)
{
    uint64_t drove_hash =
        drove_digest_int((uint64_t)DROVE_OF_CELL << 32, drove_record->y * DROVE_MAX_GRID_SIZE + drove_record->x);
    CELL_FIELDS
    return drove_hash;
}
#endif

#ifdef NETWORK
DROVE_INLINE uint64_t drove_digest_edge(const Run *run, const Edge *drove_record)
{
    uint64_t drove_hash = drove_digest_int((uint64_t)DROVE_OF_EDGE << 32, edge_from(run, drove_record)->id);
    drove_hash =
        drove_digest_double(drove_digest_int(drove_hash, edge_to(run, drove_record)->id), drove_record->weight);
    EDGE_FIELDS
    return drove_hash;
}
#endif

#undef TYPE
#undef FIELD
#undef ARRAY

/* It is a sum, so that the hashes of many records overlap in the processor. */
DROVE_APART uint64_t drove_digest(drove_store *store)
{
    Run opened, *run = &opened;
    drove_run_open(run, store);
    uint64_t digest = drove_digest_world(run->world);
    FOR_AGENTS (agent)
        digest += drove_digest_agent(agent);
#ifdef DROVE_HAS_CELLS
    FOR_CELLS (cell)
        digest += drove_digest_cell(cell);
#endif
#ifdef NETWORK
    FOR_EDGES (edge)
        digest += drove_digest_edge(run, edge);
#endif
#ifdef EVENTS
    const struct drove_heap heap = drove_heap_of(store);
    for (uint32_t place = 1; place <= heap.part->count; place++) {
        const drove_event *event = heap.events + heap.entries[place].event;
        uint64_t hash = drove_digest_int((uint64_t)(DROVE_OF_EVENT + 8 * event->rule) << 32, event->agent);
        digest += drove_digest_double(drove_digest_double(hash + event->order, heap.entries[place].time), event->value);
    }
#endif
    return digest;
}

#endif
