/* What is the same for every item of a phase. Each phase keeps its own copy, so that the compiler can see that no
 * write to a plane changes it. */
#ifndef PHASED_SCENE_H
#define PHASED_SCENE_H

#include "phased/shared.h"
#include "phased/types.h"

struct scene {
    GLOBAL struct store *store;
    struct cue cue;
    Params params;
    uint64_t seed;
    size_t slots;
    uint32_t member_count;
    bool is_listed;
#ifdef MEMBER_FIELDS
    struct member_planes members;
#endif
#ifdef CELL_FIELDS
    struct cell_planes cells; /* at cell (0, 0), as the step or action found them */
    int width, height;
    ptrdiff_t stride;
#endif
#ifdef READS_STATS
    Stats last;
#endif
#ifdef TABLE
    Table table;
#endif
    uintptr_t failure, refusal; /* the number of a message that some rule gave, or 0 */
};

#ifdef MEMBER_FIELDS
INLINE void members_find(GLOBAL struct store *store, enum part part, struct member_planes *planes)
{
    GLOBAL char *next = store_part(store, part);
    size_t slots = store->slots;
#define FIELD(type, name, help) planes->name = (GLOBAL type *)next, next += slots * sizeof(type);
    FIELD(int, id, ) MEMBER_FIELDS
#undef FIELD
}

INLINE void member_load(const struct member_planes *planes, size_t slot, Member *member)
{
#define FIELD(type, name, help) member->name = planes->name[slot];
    FIELD(int, id, ) MEMBER_FIELDS
#undef FIELD
}

/* All but its id, which no rule may change. */
INLINE void member_store(const struct member_planes *planes, size_t slot, const Member *member)
{
#define FIELD(type, name, help) planes->name[slot] = member->name;
    MEMBER_FIELDS
#undef FIELD
}

INLINE void member_copy(const struct member_planes *from, size_t slot, const struct member_planes *to, size_t place)
{
#define FIELD(type, name, help) to->name[place] = from->name[slot];
    FIELD(int, id, ) MEMBER_FIELDS
#undef FIELD
}
#endif

#ifdef CELL_FIELDS
/* Cells whose rule reads others are written to the spare planes, so the two change places at each step. */
INLINE void cells_find(GLOBAL struct store *store, uint32_t tick, struct cell_planes *planes)
{
    GLOBAL char *next = store_part(store, CELL_REACH > 0 && tick % 2 ? PART_SPARE_CELLS : PART_CELLS);
    size_t cells = store->plane_cells, origin = store->origin;
#define FIELD(type, name, help) planes->name = (GLOBAL type *)next + origin, next += cells * sizeof(type);
    CELL_FIELDS
#undef FIELD
}

INLINE void cell_load(const struct cell_planes *planes, ptrdiff_t at, Cell *cell)
{
#define FIELD(type, name, help) cell->name = planes->name[at];
    CELL_FIELDS
#undef FIELD
}

INLINE void cell_store(const struct cell_planes *planes, ptrdiff_t at, const Cell *cell)
{
#define FIELD(type, name, help) planes->name[at] = cell->name;
    CELL_FIELDS
#undef FIELD
}
#endif

#ifdef TABLE
/* The latest row that is not after the tick. The first is at tick 0. */
INLINE void table_look_up(GLOBAL struct store *store, uint32_t tick, Table *table)
{
    GLOBAL const double *rows = (GLOBAL const double *)store_part(store, PART_TABLE);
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

INLINE void scene_open(struct scene *scene, GLOBAL struct store *store, const struct cue *cue)
{
    scene->store = store;
    scene->cue = *cue;
    params_read(store->values, &scene->params);
    scene->seed = store->seed;
    scene->slots = store->slots;
    scene->member_count = store->members;
    scene->is_listed = store->is_listed;
    scene->failure = scene->refusal = 0;
#ifdef MEMBER_FIELDS
    members_find(store, PART_MEMBERS, &scene->members);
#endif
#ifdef CELL_FIELDS
    cells_find(store, cue->tick - (cue->deed == DEED_STEP), &scene->cells);
    scene->width = (int)store->width;
    scene->height = (int)store->height;
    scene->stride = store->stride;
#endif
#ifdef READS_STATS
    int stat = 0;
#define STAT(field, name, help) scene->last.field = store->stats[stat++];
    STATS
#undef STAT
#endif
#ifdef TABLE
    table_look_up(store, cue->tick, &scene->table);
#endif
}

/* Messages are kept as numbers, since the largest of those is something that a vectorised loop can find. */
INLINE void scene_close(const struct scene *scene)
{
    complaint_file(&scene->store->trouble.failure, scene->cue.tick, scene->failure);
    complaint_file(&scene->store->trouble.refusal, scene->cue.tick, scene->refusal);
}

/* On a device, close a scene and read it again. A compiler would keep every parameter and every plane's address in
 * registers, through a whole loop and the rule in it, and a GPU has few for each work-item. It cannot see through the
 * volatile zero, so it reads them from the cache where they are needed. */
INLINE void drove_scene_renew(struct scene *scene)
{
#ifdef __OPENCL_VERSION__
    volatile uint32_t zero = 0;
    struct cue cue = scene->cue;
    scene_close(scene);
    scene_open(scene, (GLOBAL struct store *)((GLOBAL char *)scene->store + zero), &cue);
#endif
}

#endif
