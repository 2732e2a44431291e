/* The run that a sequential model's rule is in: its draws, its failure, and room in its store. */
#ifndef DROVE_SEQUENTIAL_RUN_H
#define DROVE_SEQUENTIAL_RUN_H

#include "common/mix.h"
#include "common/philox.h"

/* For what is long or rare. Such a function takes the store and opens a Run of its own, so that its caller's can stay
 * in registers. */
#define DROVE_APART static __attribute__((noinline, unused))
#define DROVE_RARE(condition) __builtin_expect(!!(condition), 0)

/* Hides where a value came from. A compiler then neither makes a branch of a choice that it is in, nor vectorises its
 * loop, which in a loop of a few turns adds more branches than it saves work. */
#ifdef __OPENCL_VERSION__
#define DROVE_OPAQUE(value)
#else
#define DROVE_OPAQUE(value) __asm__("" : "+r"(value))
#endif
#if defined(__SSE2__) && !defined(__OPENCL_VERSION__)
#define DROVE_OPAQUE_REAL(value) __asm__("" : "+x"(value))
#else
#define DROVE_OPAQUE_REAL(value)
#endif

/* The draws that the driver makes for a rule: where a new agent goes, and which of the nearest is taken. */
enum { DROVE_DRAW_PLACE = DROVE_DRAW_NAMES, DROVE_DRAW_TIE, DROVE_ALL_DRAW_NAMES };

/* A model reads the first group, and leaves the rest to the functions of this folder. */
typedef struct {
    uint32_t tick; /* that a step reaches, or at which an action fires */
    double time;   /* of the event, and otherwise the tick */
    double value;  /* that the event was scheduled with */
    bool is_listed;
    World *world;
#ifdef TABLE
    const Table *table;
#endif

    drove_store *store;
    Agent *agents;
    DROVE_GLOBAL struct drove_cell *cells;
    DROVE_GLOBAL byte *marks;
    DROVE_GLOBAL struct drove_entry *lists;
#ifdef DROVE_HAS_CELLS
    int width, height;
#endif
#ifdef DROVE_IS_CONTINUOUS
    double sides[DROVE_MAX_DIMENSIONS];
#endif
    uint32_t top;          /* of the lists */
    uint32_t values_top;   /* of the distributions that this call has gathered */
    uint32_t removals;     /* by this Run, of agents and edges. A loop looks for the removed only once this changes */
    uint32_t placed_types; /* in setup, the store's */
    double latest_reach;   /* of a search for neighbours, or -1 */
    uint64_t key, draws[DROVE_ALL_DRAW_NAMES];
} Run;

#define DROVE_PART(store, type, part) ((DROVE_GLOBAL type *)((DROVE_GLOBAL char *)(store) + (store)->parts[part].at))

DROVE_INLINE void drove_run_set_time(Run *run, double time)
{
    run->time = run->store->time = time;
#ifdef TABLE
    drove_store *store = run->store;
    const Table *rows = DROVE_PART(store, struct drove_table_row, DROVE_TABLE);
    while (store->table_row + 1 < store->parts[DROVE_TABLE].used && rows[store->table_row + 1].drove_tick <= time)
        store->table_row++;
    run->table = rows + store->table_row;
#endif
}

/* Begin one call of a rule. Each name's draws are numbered afresh in it. */
DROVE_INLINE void drove_run_set_key(Run *run, uint64_t key)
{
    run->key = key;
    run->values_top = 0;
    run->draws[DROVE_DRAW_PLACE] = run->draws[DROVE_DRAW_TIE] = 0;
    UNROLL
    for (int name = 0; name < DROVE_DRAW_NAMES / 2; name++)
        run->draws[name] = run->draws[name + DROVE_DRAW_NAMES / 2] = 0;
}

DROVE_INLINE void drove_run_open(Run *run, drove_store *store)
{
    Params params = drove_params_from(store->values);
    (void)params;
    run->tick = store->tick;
    run->value = 0;
    run->latest_reach = -1;
    run->is_listed = store->is_listed;
    run->world = DROVE_PART(store, struct drove_world, DROVE_WORLD);
    run->store = store;
    run->agents = DROVE_PART(store, struct drove_agent, DROVE_AGENTS);
    run->cells = DROVE_PART(store, struct drove_cell, DROVE_CELLS);
    run->marks = DROVE_PART(store, byte, DROVE_MARKS);
    run->lists = DROVE_PART(store, struct drove_entry, DROVE_LISTS);
#ifdef DROVE_HAS_CELLS
    run->width = params.DROVE_WIDTH;
    run->height = params.DROVE_HEIGHT;
#endif
#ifdef DROVE_IS_CONTINUOUS
    run->sides[0] = params.world_width;
    run->sides[1] = params.world_height;
#if DROVE_DIMENSIONS == 3
    run->sides[2] = params.world_depth;
#endif
#endif
    run->top = run->removals = run->placed_types = 0;
    drove_run_set_time(run, store->time);
}

#ifdef __OPENCL_VERSION__
/* A device cannot jump out of a rule. So after a failure each function here gives something harmless, such as slot 0,
 * and the driver looks for the failure between calls. */
#define DROVE_HALTS DROVE_APART
#define drove_abandon()
#define drove_has_failed(store) ((store)->diagnostics.failure.after_tick != 0)
typedef __constant const char *drove_message;
#else
#define DROVE_HALTS DROVE_APART __attribute__((cold, noreturn))
static void drove_abandon(void) __attribute__((noreturn));
#define drove_has_failed(store) false
typedef const char *drove_message;
#endif

DROVE_APART void drove_keep_message(DROVE_GLOBAL struct drove_diagnostic *kept, uint32_t tick, drove_message message)
{
    if (kept->after_tick)
        return;
    kept->after_tick = tick + 1;
    for (int at = 0; at + 1 < DROVE_DIAGNOSTIC_CHARS && message[at]; at++)
        kept->text[at] = message[at];
}

DROVE_HALTS void drove_fail(drove_store *store, drove_message message)
{
    drove_keep_message(&store->diagnostics.failure, store->tick, message);
    drove_abandon();
}

/* End this run alone as failed, at this tick. The message must be a literal. */
DROVE_INLINE void run_fail(const Run *run, drove_message message)
{
    drove_fail(run->store, message);
}

/* From an action: say that it did nothing. The run goes on, and stays ok. */
DROVE_INLINE void run_refuse(const Run *run, drove_message message)
{
    drove_keep_message(&run->store->diagnostics.refusal, run->tick, message);
}

/* Returns `holds`, and fails the run unless it does. */
DROVE_INLINE bool drove_require(const Run *run, bool holds, drove_message message)
{
    if (DROVE_RARE(!holds))
        run_fail(run, message);
    return holds;
}

/* To add to a count. It rises once the run has failed, so that a loop that adds agents or edges until there are enough
 * still ends. */
DROVE_INLINE int drove_refused(const Run *run)
{
    return drove_has_failed(run->store) ? (int)(run->store->refused++ % 0x40000000U) : 0;
}

DROVE_INLINE Agent *drove_or_nobody(const Run *run, Agent *agent)
{
    return !agent && drove_has_failed(run->store) ? run->agents : agent;
}

/* Whether `function` may use this agent. If not, the run has failed. */
#define DROVE_USABLE(run, agent, function)                                           \
    (drove_require(run, (agent) != NULL, function " was given NULL for an agent") && \
     drove_require(run, (agent)->is_alive, function " was given an agent that has been removed"))

DROVE_APART bool drove_has_room_after_all(drove_store *store, int which, uint64_t needed)
{
    DROVE_GLOBAL struct drove_array *part = &store->parts[which];
    store->wants_room = true;
    part->ample = part->capacity;
    if (needed <= part->capacity)
        return true;
    if (!drove_has_failed(store)) {
        store->outgrown = (uint32_t)which + 1;
        store->needed = needed;
    }
    drove_fail(store, "the run needs more memory than there is");
    return false;
}

/* Count at least so much of a part as used. Returns false if the run has outgrown its store. */
DROVE_INLINE bool drove_use(drove_store *store, int which, uint64_t needed)
{
    DROVE_GLOBAL struct drove_array *part = &store->parts[which];
    if (needed <= part->used)
        return true;
    if (DROVE_RARE(needed > part->ample) && !drove_has_room_after_all(store, which, needed))
        return false;
    part->used = (uint32_t)needed;
    return true;
}

DROVE_INLINE bool drove_use_one_more(drove_store *store, int which)
{
    return drove_use(store, which, (uint64_t)store->parts[which].used + 1);
}

/* More than there are living, and a few over, so that a small population is not compacted all the time. */
DROVE_INLINE bool drove_has_many_holes(DROVE_GLOBAL const struct drove_array *part)
{
    return part->used > 2 * part->count + 64;
}

/* A record has constant members, so it cannot be assigned. */
DROVE_INLINE void drove_copy_record(DROVE_GLOBAL void *to, DROVE_GLOBAL const void *from, size_t bytes)
{
#ifdef __OPENCL_VERSION__
    for (size_t at = 0; at < bytes; at++)
        ((DROVE_GLOBAL char *)to)[at] = ((DROVE_GLOBAL const char *)from)[at];
#else
    __builtin_memcpy(to, from, bytes);
#endif
}

DROVE_INLINE void drove_clear_record(DROVE_GLOBAL void *record, size_t bytes)
{
#ifdef __OPENCL_VERSION__
    for (size_t at = 0; at < bytes; at++)
        ((DROVE_GLOBAL char *)record)[at] = 0;
#else
    __builtin_memset(record, 0, bytes);
#endif
}

/* Draws have no state but their count, as in other kinds. Philox gives a key for each stage of each tick, and the rest
 * is SplitMix64, which costs a fifth as much: one step from that key to an agent's, and one from there to a draw.
 * docs/internals/random-numbers.md has the definitions. */
#define DROVE_KEY_STEP 0x9E3779B97F4A7C15U
#define DROVE_NAME_STEP 0xD1B54A32D192ED03U

DROVE_INLINE uint64_t drove_split(uint64_t key, uint64_t branch)
{
    return drove_hash_mix(key + branch * DROVE_KEY_STEP);
}

DROVE_INLINE uint64_t drove_next_bits(Run *run, uint32_t name)
{
    return drove_split(run->key + name * DROVE_NAME_STEP, run->draws[name]++);
}

DROVE_INLINE uint64_t draw_bits(Run *run, int name)
{
    drove_require(run, (uint32_t)name < DROVE_DRAW_NAMES, "a draw's name must be from 0 to 31");
    return drove_next_bits(run, (uint32_t)name % DROVE_DRAW_NAMES);
}

/* The whole part of bits * count / 2^64. It needs no division, and no value's chance is off by more than 2^-64. */
DROVE_INLINE uint32_t drove_scaled(uint64_t bits, uint32_t count)
{
    return (uint32_t)((drove_product((uint32_t)(bits >> 32), count) + (drove_product((uint32_t)bits, count) >> 32)) >>
                      32);
}

#define DROVE_DRAWS_WAIT_QUICKLY
#include "drove/draws.h"

DROVE_INLINE uint32_t drove_slot_of(const Run *run, const Agent *agent)
{
    return (uint32_t)(agent - run->agents);
}

DROVE_INLINE Agent *drove_agent_or_null(const Run *run, uint32_t slot)
{
    return drove_or_nobody(run, slot ? run->agents + slot : NULL);
}

DROVE_INLINE int drove_type_of(const Agent *agent)
{
#ifdef TYPES
    return agent->type;
#else
    return 0;
#endif
}

DROVE_INLINE int drove_checked_type(const Run *run, int type)
{
    return drove_require(run, type >= ANY && type < DROVE_DECLARED_TYPES, "a type must be ANY, or one of TYPES") ? type
                                                                                                                 : ANY;
}

DROVE_INLINE bool drove_is_of(const Agent *agent, int type)
{
    return type == ANY || drove_type_of(agent) == type;
}

/* A roster lists the agents of a type, at places from 1. That of ANY is the agents' own part. */
DROVE_INLINE DROVE_GLOBAL struct drove_array *drove_roster(const Run *run, int type)
{
    return &run->store->parts[type == ANY ? DROVE_AGENTS : DROVE_ROSTERS + type];
}

DROVE_INLINE Agent *drove_on_roster(const Run *run, int type, uint32_t place)
{
    return run->agents +
           (type == ANY ? place : DROVE_PART(run->store, struct drove_entry, DROVE_ROSTERS + type)[place].slot);
}

#endif
