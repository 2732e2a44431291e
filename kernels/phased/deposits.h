/* Applying what agents have deposited on the layers. A largest value is the same in any order. A sum of floats is not,
 * so deposits that are ADDED go to a 96-bit fixed-point accumulator for their cell, in units of 2^-32. Each total is
 * then rounded once, into the layer. */
#ifndef DROVE_PHASED_DEPOSITS_H
#define DROVE_PHASED_DEPOSITS_H

#include "phased/cells.h"
#include "phased/routes.h"

enum { DROVE_ACCUMULATOR_FRACTION, DROVE_ACCUMULATOR_LOW, DROVE_ACCUMULATOR_HIGH, DROVE_ACCUMULATOR_IS_USED };

DROVE_INLINE DROVE_GLOBAL uint32_t *drove_accumulator_at(const struct drove_context *context, int accumulator,
                                                         uint32_t cell)
{
    size_t row = (size_t)accumulator * (size_t)context->height + drove_cell_y(cell);
    return drove_store_words(context->store, DROVE_PART_ACCUMULATORS) +
           (row * (size_t)context->width + drove_cell_x(cell)) * DROVE_ACCUMULATOR_WORDS;
}

#ifndef __OPENCL_VERSION__
/* Sums go by row. A largest value needs no route, since most of a crowd's deposits only read it. */
DROVE_INLINE void drove_deposits_route(const struct drove_context *context)
{
    __attribute__((unused)) char *deposits = drove_store_part(context->store, DROVE_PART_DEPOSITS);
#define LARGEST(layer)
#define ADDED(layer)                                           \
    drove_route_scatter(context, DROVE_ACCUMULATOR_ON_##layer, \
                        drove_deposit_cells(deposits, context->slots, DROVE_DEPOSIT_ON_##layer), DROVE_CELL_X_BITS);
    DEPOSITS
#undef LARGEST
#undef ADDED
}
#endif

/* Adding 0 leaves only one zero, as two that compare equal would depend on the order. */
DROVE_INLINE void drove_deposits_take_largest(const struct drove_context *context, int deposit,
                                              DROVE_GLOBAL float *layer)
{
    DROVE_GLOBAL char *deposits = drove_store_part(context->store, DROVE_PART_DEPOSITS);
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        uint32_t cell = drove_deposit_cells(deposits, context->slots, deposit)[slot];
        if (cell == DROVE_NO_PLACE)
            continue;
        float value = (float)drove_deposit_values(deposits, context->slots, deposit)[slot] + 0.0F;
        DROVE_EACH_IMAGE (column, row, context, (int)drove_cell_x(cell), (int)drove_cell_y(cell))
            drove_shared_max(&context->args, &layer[row * context->stride + column], value);
    }
}

/* Atomics have 32 bits, so carries are passed on by hand. */
DROVE_INLINE void drove_accumulator_add(DROVE_GLOBAL uint32_t *accumulator, int64_t units)
{
    uint64_t carry = 0;
    for (int word = DROVE_ACCUMULATOR_FRACTION; word <= DROVE_ACCUMULATOR_HIGH; word++) {
        uint64_t term =
            carry + (word < DROVE_ACCUMULATOR_HIGH ? (uint32_t)((uint64_t)units >> 32 * word) : 0U - (units < 0));
        carry = (term + drove_shared_add(&accumulator[word], (uint32_t)term)) >> 32;
    }
    drove_shared_swap(&accumulator[DROVE_ACCUMULATOR_IS_USED], 1);
}

DROVE_INLINE void drove_deposits_accumulate(const struct drove_context *context, int deposit, int accumulator)
{
    DROVE_GLOBAL char *deposits = drove_store_part(context->store, DROVE_PART_DEPOSITS);
    DROVE_EACH_ROUTED (slot, context, accumulator) {
        uint32_t cell = drove_deposit_cells(deposits, context->slots, deposit)[slot];
        if (cell == DROVE_NO_PLACE)
            continue;
        double units = round_down(drove_deposit_values(deposits, context->slots, deposit)[slot] * 0x1p32 + 0.5);
        drove_accumulator_add(drove_accumulator_at(context, accumulator, cell), (int64_t)units);
    }
}

DROVE_INLINE void drove_deposits_apply(const struct drove_context *context)
{
#define LARGEST(layer) drove_deposits_take_largest(context, DROVE_DEPOSIT_ON_##layer, context->cells.layer);
#define ADDED(layer) drove_deposits_accumulate(context, DROVE_DEPOSIT_ON_##layer, DROVE_ACCUMULATOR_ON_##layer);
    DEPOSITS
#undef LARGEST
#undef ADDED
}

/* Whether this agent is the one to clear the accumulator that it added to. If so, gives the accumulator's cell and
 * total. */
DROVE_INLINE bool drove_accumulator_take(const struct drove_context *context, size_t slot, int deposit, int accumulator,
                                         int *x, int *y, double *total)
{
    uint32_t cell =
        drove_deposit_cells(drove_store_part(context->store, DROVE_PART_DEPOSITS), context->slots, deposit)[slot];
    if (cell == DROVE_NO_PLACE ||
        !drove_shared_swap(drove_accumulator_at(context, accumulator, cell) + DROVE_ACCUMULATOR_IS_USED, 0))
        return false;
    DROVE_GLOBAL uint32_t *words = drove_accumulator_at(context, accumulator, cell);
    *total = (double)(int64_t)((uint64_t)words[DROVE_ACCUMULATOR_HIGH] << 32 | words[DROVE_ACCUMULATOR_LOW]) +
             words[DROVE_ACCUMULATOR_FRACTION] * 0x1p-32;
    words[DROVE_ACCUMULATOR_FRACTION] = words[DROVE_ACCUMULATOR_LOW] = words[DROVE_ACCUMULATOR_HIGH] = 0;
    *x = (int)drove_cell_x(cell);
    *y = (int)drove_cell_y(cell);
    return true;
}

/* What a layer of so many bytes can hold of a sum: whole numbers are rounded, and must fit. */
DROVE_INLINE double drove_accumulator_fit(struct drove_context *context, double sum, bool is_whole, size_t bytes)
{
    double whole = round_down(sum + 0.5);
    if (!is_whole || (bytes == 1 ? whole >= 0 && whole <= 255 : whole >= -0x1p31 && whole < 0x1p31))
        return is_whole ? whole : sum;
    context->failure = drove_message_number("deposits took an int or byte layer beyond what it can hold");
    return 0;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
/* NOLINTBEGIN(bugprone-narrowing-conversions): a total becomes the layer's own type */
DROVE_INLINE void drove_deposits_add_totals(struct drove_context *context)
{
    __attribute__((unused)) int x, y;
    __attribute__((unused)) double total, one_half = 0.5;
    __attribute__((unused)) Cell sample;
#define LARGEST(layer)
#define ADDED(layer)                                                                                              \
    DROVE_EACH_ROUTED (slot, context, DROVE_ACCUMULATOR_ON_##layer)                                               \
        if (drove_accumulator_take(context, slot, DROVE_DEPOSIT_ON_##layer, DROVE_ACCUMULATOR_ON_##layer, &x, &y, \
                                   &total)) {                                                                     \
            sample.layer = one_half;                                                                              \
            total = drove_accumulator_fit(context, context->cells.layer[y * context->stride + x] + total,         \
                                          sample.layer == 0, sizeof sample.layer);                                \
            DROVE_EACH_IMAGE (column, row, context, x, y)                                                         \
                context->cells.layer[row * context->stride + column] = total;                                     \
        }
    DEPOSITS
#undef LARGEST
#undef ADDED
}
/* NOLINTEND(bugprone-narrowing-conversions) */
#pragma GCC diagnostic pop

#endif
