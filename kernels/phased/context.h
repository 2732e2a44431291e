/* What is the same for every item of a phase: the parameters, and where the planes lie. Each phase keeps its own copy,
 * so that the compiler can see that no write to a plane changes it, and can vectorise the loop. */
#ifndef DROVE_PHASED_CONTEXT_H
#define DROVE_PHASED_CONTEXT_H

#include "phased/stages.h"
#include "phased/types.h"
#include "phased/work_sharing.h"
#ifndef __OPENCL_VERSION__
#include "phased/places_host.h"
#ifdef DROVE_SKIPS_UPDATES
#include "phased/draws_ahead_host.h"
#endif
#endif

struct drove_context {
    DROVE_GLOBAL struct drove_store *store;
    struct drove_phase_args args;
    Params params;
    uint64_t seed;
    size_t slots;
    uint32_t member_count;
    bool is_listed;
#ifdef TICK_STAGES
    struct drove_stage stage;
#endif
#ifdef DROVE_MEMBER_FIELDS
    struct drove_member_planes members;
#endif
#ifdef DROVE_CELL_FIELDS
    struct drove_cell_planes cells; /* at cell (0, 0), as the step or action found them */
    int width, height;
    ptrdiff_t stride;
#endif
#ifdef READS_STATS
    union drove_sample last;
#endif
#ifdef TABLE
    Table table;
#endif
#ifndef __OPENCL_VERSION__
    struct drove_places *places;           /* while members start or act, and otherwise NULL */
    struct drove_draws_ahead *draws_ahead; /* likewise, while the nodes that are due step */
#endif
    uintptr_t failure, refusal; /* the number of a message that some rule gave, or 0 */
};

#ifdef DROVE_MEMBER_FIELDS
DROVE_INLINE void drove_members_find(DROVE_GLOBAL struct drove_store *store, enum drove_part part,
                                     struct drove_member_planes *planes)
{
    DROVE_GLOBAL char *next = drove_store_part(store, part);
    size_t slots = store->slots;
#define FIELD(type, name, help) planes->name = (DROVE_GLOBAL type *)next, next += slots * sizeof(type);
    FIELD(int, id, ) DROVE_MEMBER_FIELDS
#undef FIELD
}

DROVE_INLINE void drove_member_load(const struct drove_member_planes *planes, size_t slot, drove_member *member)
{
#define FIELD(type, name, help) member->name = planes->name[slot];
    FIELD(int, id, ) DROVE_MEMBER_FIELDS
#undef FIELD
}

/* All but its id, which no rule may change. */
DROVE_INLINE void drove_member_store(const struct drove_member_planes *planes, size_t slot, const drove_member *member)
{
#define FIELD(type, name, help) planes->name[slot] = member->name;
    DROVE_MEMBER_FIELDS
#undef FIELD
}

DROVE_INLINE void drove_member_copy(const struct drove_member_planes *from, size_t slot,
                                    const struct drove_member_planes *to, size_t place)
{
#define FIELD(type, name, help) to->name[place] = from->name[slot];
    FIELD(int, id, ) DROVE_MEMBER_FIELDS
#undef FIELD
}
#endif

#ifdef DROVE_CELL_FIELDS
/* Cells whose rule reads others are written to the spare planes, so the two change places at each update. */
DROVE_INLINE void drove_cells_find(DROVE_GLOBAL struct drove_store *store, uint32_t generation,
                                   struct drove_cell_planes *planes)
{
    DROVE_GLOBAL char *next =
        drove_store_part(store, DROVE_CELL_REACH > 0 && generation % 2 ? DROVE_PART_SPARE_CELLS : DROVE_PART_CELLS);
    size_t cells = store->plane_cells, origin = store->origin;
#define FIELD(type, name, help) planes->name = (DROVE_GLOBAL type *)next + origin, next += cells * sizeof(type);
    DROVE_CELL_FIELDS
#undef FIELD
}

DROVE_INLINE void drove_cell_load(const struct drove_cell_planes *planes, ptrdiff_t at, Cell *cell)
{
#define FIELD(type, name, help) cell->name = planes->name[at];
    DROVE_CELL_FIELDS
#undef FIELD
}

DROVE_INLINE void drove_cell_store(const struct drove_cell_planes *planes, ptrdiff_t at, const Cell *cell)
{
#define FIELD(type, name, help) planes->name[at] = cell->name;
    DROVE_CELL_FIELDS
#undef FIELD
}
#endif

#ifdef DROVE_HAS_EDGES
DROVE_INLINE void drove_edges_find(DROVE_GLOBAL struct drove_store *store, enum drove_part part,
                                   struct drove_links *links, struct drove_edge_planes *planes)
{
    drove_store_find_links(store, part, links);
    DROVE_GLOBAL char *next = (DROVE_GLOBAL char *)links->weights;
#define FIELD(type, name, help) planes->name = (DROVE_GLOBAL type *)next, next += store->links * sizeof(type);
    FIELD(float, weight, ) DROVE_EDGE_FIELDS
#undef FIELD
}

/* `end` is the link's far end. */
DROVE_INLINE void drove_edge_load(const struct drove_edge_planes *planes, size_t link, uint32_t end, Edge *edge)
{
#ifdef EDGE_LAYERS
    edge->layer = (int)drove_link_layer(end);
#endif
#define FIELD(type, name, help) edge->name = planes->name[link];
    FIELD(float, weight, ) DROVE_EDGE_FIELDS
#undef FIELD
}

DROVE_INLINE void drove_edge_store(const struct drove_edge_planes *planes, size_t link, const Edge *edge)
{
#define FIELD(type, name, help) planes->name[link] = edge->name;
    FIELD(float, weight, ) DROVE_EDGE_FIELDS
#undef FIELD
}
#endif

/* How many counts of DROVE_PART_TURNOVER are to be scanned. */
DROVE_INLINE uint32_t drove_turnover_length(DROVE_GLOBAL const struct drove_store *store)
{
#ifdef DROVE_HAS_EDGES
    return store->edits ? store->members : 0;
#else
    return 2 * store->members;
#endif
}

#ifdef TABLE
/* The latest row that is not after the tick. The first is at tick 0. */
DROVE_INLINE void drove_table_look_up(DROVE_GLOBAL struct drove_store *store, uint32_t tick, Table *table)
{
    DROVE_GLOBAL const double *rows = (DROVE_GLOBAL const double *)drove_store_part(store, DROVE_PART_TABLE);
    size_t width = 1 + sizeof(Table) / sizeof(double), low = 0;
    for (size_t high = store->table_rows; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (rows[middle * width] <= tick)
            low = middle;
        else
            high = middle;
    }
    size_t at = low * width;
#define COLUMN(name, preset, help) table->name = rows[++at];
    TABLE
#undef COLUMN
}
#endif

DROVE_INLINE void drove_context_open(struct drove_context *context, DROVE_GLOBAL struct drove_store *store,
                                     const struct drove_phase_args *args)
{
    context->store = store;
    context->args = *args;
    drove_params_read(store->values, &context->params);
    context->seed = store->seed;
    context->slots = store->slots;
    context->member_count = store->members;
    context->is_listed = store->is_listed;
    context->failure = context->refusal = 0;
#ifndef __OPENCL_VERSION__
    context->places = NULL;
    context->draws_ahead = NULL;
#endif
#ifdef TICK_STAGES
    context->stage = drove_stage_of(args->rule == DROVE_RULE_STEP ? drove_stage_of_event(args->stream) : 0);
#endif
#ifdef DROVE_MEMBER_FIELDS
    drove_members_find(store, DROVE_PART_MEMBERS, &context->members);
#endif
#ifdef DROVE_CELL_FIELDS
    drove_cells_find(store, drove_cell_generation(args, false), &context->cells);
    context->width = (int)store->width;
    context->height = (int)store->height;
    context->stride = store->stride;
#endif
#ifdef READS_STATS
    for (int stat = 0; stat < DROVE_STAT_COUNT; stat++)
        context->last.each[stat] = drove_store_stats(store)[stat];
#endif
#ifdef TABLE
    drove_table_look_up(store, args->tick, &context->table);
#endif
}

/* Messages are kept as numbers, since the largest of those is something that a vectorised loop can find. */
DROVE_INLINE void drove_context_close(const struct drove_context *context)
{
    drove_diagnostic_record(&context->store->diagnostics.failure, context->args.tick, context->failure);
    drove_diagnostic_record(&context->store->diagnostics.refusal, context->args.tick, context->refusal);
}

/* On a device, close a context and read it again. A compiler would keep every parameter and every plane's address in
 * registers, through a whole loop and the rule in it, and a GPU has few for each work-item. It cannot see through the
 * volatile zero, so it reads them from the cache where they are needed. */
DROVE_INLINE void drove_context_reload(struct drove_context *context)
{
#ifdef __OPENCL_VERSION__
    volatile uint32_t zero = 0;
    struct drove_phase_args args = context->args;
    drove_context_close(context);
    drove_context_open(context, (DROVE_GLOBAL struct drove_store *)((DROVE_GLOBAL char *)context->store + zero), &args);
#endif
}

#endif
