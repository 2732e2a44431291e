/* The values in the head of a run's store, on a device. Expects the model's declarations. Each function is for one
 * work-item, while no other reads them. */
#include "common/pack.h"

/* `config` has where each input's numbers are among the pack's. The store is given where they are from `values`. */
DROVE_INLINE void drove_values_find_data(DROVE_GLOBAL double *values, DROVE_GLOBAL const uint32_t *config,
                                         DROVE_GLOBAL const struct drove_slot *slots,
                                         const struct drove_pack_options *options)
{
    DROVE_GLOBAL const double *given = (DROVE_GLOBAL const double *)config;
    int64_t to_data = (DROVE_GLOBAL const char *)drove_pack_data(slots, options) - (DROVE_GLOBAL const char *)values;
    for (int at = DROVE_DECLARED_PARAMS; at < DROVE_DECLARED_PARAMS + 2 * DROVE_DECLARED_DATA; at += 2) {
        union drove_maths_bits address = {.bits = drove_data_bits(given[at]) + (uint64_t)to_data};
        values[at] = address.real;
        values[at + 1] = given[at + 1];
    }
}

/* Carry out an action that sets parameters. `schedule` is the slot's first. */
DROVE_INLINE void drove_values_set(DROVE_GLOBAL double *values, DROVE_GLOBAL const struct drove_slot_action *schedule,
                                   uint32_t values_at, const struct drove_pack_options *options)
{
    DROVE_GLOBAL const double *set =
        (DROVE_GLOBAL const double *)((DROVE_GLOBAL const uint32_t *)schedule -
                                      (options->schedule_at - options->values_at) + values_at);
    for (int at = 0; at < DROVE_DECLARED_PARAMS; at++)
        values[at] = set[at];
}
