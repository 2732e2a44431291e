/* How the work of a phase is shared out. On the host each tile takes a run of items, and a place that several may want
 * is written by only one (routes.h). On a device work-items take them in turn, and such writes are atomic. */
#ifndef DROVE_PHASED_WORK_SHARING_H
#define DROVE_PHASED_WORK_SHARING_H

#include "common/diagnostics.h"
#include "phased/phases.h"

#ifdef __OPENCL_VERSION__

#define drove_message __constant char *
#define DROVE_VECTORISED
#define DROVE_ITEM uint32_t /* a wider one takes two registers */
#define DROVE_SHARE_FIRST(args, count) ((args).worker)
#define DROVE_SHARE_END(args, count) ((uint32_t)(count))
#define DROVE_SHARE_STRIDE(args) ((args).workers)

#define drove_shared_add atomic_add
#define drove_shared_swap atomic_xchg
#define drove_shared_swap_if atomic_cmpxchg

DROVE_INLINE bool drove_shared_set_once(DROVE_GLOBAL uint32_t *place, uint32_t value)
{
    return atomic_cmpxchg(place, 0, value) == 0;
}

DROVE_INLINE void drove_shared_max(const struct drove_phase_args *args, DROVE_GLOBAL float *place, float value)
{
    DROVE_GLOBAL uint32_t *bits = (DROVE_GLOBAL uint32_t *)place;
    for (uint32_t seen = atomic_or(bits, 0), old = ~seen; seen != old && value > as_float(seen);) {
        old = seen;
        seen = atomic_cmpxchg(bits, old, as_uint(value));
    }
}

#else

#define drove_message const char *
#define DROVE_ITEM size_t

/* Marks a loop that is vectorised if the rule in it allows, and keeps it from being unrolled first. It must not tell
 * the compiler that its turns are independent: all lanes would then share a rule's local arrays. So such a loop writes
 * only to locals, or through restricted pointers. */
#define DROVE_VECTORISED _Pragma("GCC unroll 1")

#define DROVE_SHARE_FIRST(args, count) ((size_t)(count) * (args).worker / (args).workers)
#define DROVE_SHARE_END(args, count) ((size_t)(count) * ((args).worker + 1) / (args).workers)
#define DROVE_SHARE_STRIDE(args) 1

DROVE_INLINE uint32_t drove_shared_swap(uint32_t *place, uint32_t value)
{
    uint32_t old = *place;
    *place = value;
    return old;
}

DROVE_INLINE uint32_t drove_shared_add(uint32_t *place, uint32_t term)
{
    return drove_shared_swap(place, *place + term);
}

DROVE_INLINE uint32_t drove_shared_swap_if(uint32_t *place, uint32_t expected, uint32_t value)
{
    return *place == expected ? drove_shared_swap(place, value) : *place;
}

/* Any tile may call this one. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it is written */
DROVE_INLINE bool drove_shared_set_once(uint32_t *place, uint32_t value)
{
    uint32_t none = 0;
    return __atomic_compare_exchange_n(place, &none, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Likewise. */
DROVE_INLINE void drove_shared_max(const struct drove_phase_args *args, float *place, float value)
{
    float seen;
    if (args->workers == 1) {
        *place = value > *place ? value : *place;
        return;
    }
    __atomic_load(place, &seen, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange(place, &seen, &value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define DROVE_EACH_ITEM(item, args, count)                                                            \
    for (DROVE_ITEM item = DROVE_SHARE_FIRST(args, count), item##_end = DROVE_SHARE_END(args, count); \
         item < item##_end; item += DROVE_SHARE_STRIDE(args))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A message as a number, which is never 0: on some devices that is the address of the first constant. A rule only notes
 * the number, since a loop that copied text could not be vectorised. */
DROVE_INLINE uintptr_t drove_message_number(drove_message text)
{
    return (uintptr_t)text + 1;
}

/* Does nothing if `number` is 0, or if there is a message already. */
DROVE_INLINE void drove_diagnostic_record(DROVE_GLOBAL struct drove_diagnostic *diagnostic, uint32_t tick,
                                          uintptr_t number)
{
    drove_message text = (drove_message)(number - 1); /* NOLINT(performance-no-int-to-ptr) */
    if (!number || !drove_shared_set_once(&diagnostic->after_tick, tick + 1))
        return;
    for (int at = 0; at < DROVE_DIAGNOSTIC_CHARS - 1 && text[at]; at++)
        diagnostic->text[at] = text[at];
}

#endif
