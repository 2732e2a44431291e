/* How the work of a phase is shared out. On the host each tile takes a run of items, and only a lone thread writes to
 * places that several items may want. On a device work-items take them in turn, and such writes are atomic. */
#ifndef PHASED_SHARED_H
#define PHASED_SHARED_H

#include "drove/trouble.h"
#include "phased/phases.h"

#ifdef __OPENCL_VERSION__

#define Message __constant char *
#define VECTORISED
#define DROVE_ITEM uint32_t /* a wider one takes two registers */
#define SHARE_FIRST(cue, count) ((cue).worker)
#define SHARE_END(cue, count) ((uint32_t)(count))
#define SHARE_STRIDE(cue) ((cue).workers)

#define shared_add atomic_add
#define shared_swap atomic_xchg
#define shared_swap_if atomic_cmpxchg

INLINE bool shared_take(GLOBAL uint32_t *place, uint32_t value)
{
    return atomic_cmpxchg(place, 0, value) == 0;
}

INLINE void shared_raise(GLOBAL float *place, float value)
{
    GLOBAL uint32_t *bits = (GLOBAL uint32_t *)place;
    for (uint32_t seen = atomic_or(bits, 0), old = ~seen; seen != old && value > as_float(seen);) {
        old = seen;
        seen = atomic_cmpxchg(bits, old, as_uint(value));
    }
}

#else

#define Message const char *
#define DROVE_ITEM size_t

/* Marks a loop that is vectorised if the rule in it allows, and keeps it from being unrolled first. It must not tell
 * the compiler that its turns are independent: all lanes would then share a rule's local arrays. So such a loop writes
 * only to locals, or through restricted pointers. */
#define VECTORISED _Pragma("GCC unroll 1")

#define SHARE_FIRST(cue, count) ((size_t)(count) * (cue).worker / (cue).workers)
#define SHARE_END(cue, count) ((size_t)(count) * ((cue).worker + 1) / (cue).workers)
#define SHARE_STRIDE(cue) 1

INLINE uint32_t shared_swap(uint32_t *place, uint32_t value)
{
    uint32_t old = *place;
    *place = value;
    return old;
}

INLINE uint32_t shared_add(uint32_t *place, uint32_t term)
{
    return shared_swap(place, *place + term);
}

INLINE uint32_t shared_swap_if(uint32_t *place, uint32_t expected, uint32_t value)
{
    return *place == expected ? shared_swap(place, value) : *place;
}

/* Any tile may call this one. */
INLINE bool shared_take(uint32_t *place, uint32_t value) /* NOLINT(readability-non-const-parameter): it is written */
{
    uint32_t none = 0;
    return __atomic_compare_exchange_n(place, &none, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

INLINE void shared_raise(float *place, float value)
{
    *place = value > *place ? value : *place;
}

#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define EACH_ITEM(item, cue, count)                                                                        \
    for (DROVE_ITEM item = SHARE_FIRST(cue, count), item##_end = SHARE_END(cue, count); item < item##_end; \
         item += SHARE_STRIDE(cue))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A message as a number, which is never 0: on some devices that is the address of the first constant. */
INLINE uintptr_t message_number(Message text)
{
    return (uintptr_t)text + 1;
}

INLINE void complaint_file(GLOBAL struct complaint *complaint, uint32_t tick, uintptr_t number)
{
    Message text = (Message)(number - 1); /* NOLINT(performance-no-int-to-ptr) */
    if (!number || !shared_take(&complaint->after_tick, tick + 1))
        return;
    for (int at = 0; at < COMPLAINT_CHARS - 1 && text[at]; at++)
        complaint->text[at] = text[at];
}

#endif
