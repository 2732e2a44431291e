#include "executor/slots.h"

#include <stdlib.h>
#include <string.h>

struct slab {
    struct slot slots[BATCH_SLOTS];
    struct slab *older;
};

void slots_init(struct slots *slots, struct executor *executor)
{
    pthread_mutex_init(&slots->lock, NULL);
    slots->executor = executor;
}

void slots_free(struct slots *slots)
{
    for (struct slab *slab = slots->slabs, *older; slab; slab = older) {
        older = slab->older;
        free(slab);
    }
    free(slots->free);
    pthread_mutex_destroy(&slots->lock);
}

static void add_slab(struct slots *slots)
{
    struct slab *slab = alloc_lines(1, sizeof *slab);
    slab->older = slots->slabs;
    slots->slabs = slab;
    /* The stack doubles whenever the count passes a power of two. */
    if ((slots->slot_count & (slots->slot_count - 1)) == 0)
        slots->free = alloc_resize(slots->free, 2 * slots->slot_count + BATCH_SLOTS, sizeof(struct slot *));
    slots->slot_count += BATCH_SLOTS;
    for (int at = BATCH_SLOTS; at--;) {
        slab->slots[at].executor = slots->executor;
        slots->free[slots->free_count++] = &slab->slots[at];
    }
}

static void take_batch(struct slots *slots, struct slot_cache *cache)
{
    pthread_mutex_lock(&slots->lock);
    if (slots->free_count == 0)
        add_slab(slots);
    slots->free_count -= BATCH_SLOTS;
    memcpy(cache->stack, slots->free + slots->free_count, BATCH_SLOTS * sizeof(struct slot *));
    pthread_mutex_unlock(&slots->lock);
    cache->count = BATCH_SLOTS;
    for (int at = BATCH_SLOTS; at--;)
        slot_prefetch(cache->stack[at]);
}

/* The older half goes, since the newer is likelier to be in this core's cache. */
static void give_batch(struct slots *slots, struct slot_cache *cache)
{
    pthread_mutex_lock(&slots->lock);
    memcpy(slots->free + slots->free_count, cache->stack, BATCH_SLOTS * sizeof(struct slot *));
    slots->free_count += BATCH_SLOTS;
    pthread_mutex_unlock(&slots->lock);
    memcpy(cache->stack, cache->stack + BATCH_SLOTS, BATCH_SLOTS * sizeof(struct slot *));
    cache->count = BATCH_SLOTS;
}

struct slot *slots_take(struct slots *slots, struct slot_cache *cache)
{
    if (cache->count == 0)
        take_batch(slots, cache);
    return cache->stack[--cache->count];
}

void slots_give(struct slots *slots, struct slot_cache *cache, struct slot *slot)
{
    if (cache->count == COUNT_OF(cache->stack))
        give_batch(slots, cache);
    cache->stack[cache->count++] = slot;
}

void slots_visit(struct slots *slots, void (*visit)(struct slot *slot, void *context), void *context)
{
    for (struct slab *slab = slots->slabs; slab; slab = slab->older)
        for (struct slot *slot = slab->slots; slot < slab->slots + BATCH_SLOTS; slot++)
            if (slot->type)
                visit(slot, context);
}
