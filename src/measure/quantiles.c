#include "measure/quantiles.h"

#include "base/alloc.h"
#include "base/number.h"
#include "drove/maths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct summary_quantile summary_quantiles[QUANTILES] = {{"median", 0.5}, {"q05", 0.05}, {"q95", 0.95}};

enum { DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS, FEW = 4096, MOST_KEPT = 1 << 18 };

/* Each quantile needs the value below it and the one above. */
enum { WANTED = 2 * QUANTILES };

struct quantile_search {
    int pass;
    uint64_t count;
    uint64_t first_key, varied_bits;      /* those in which some key differs from the first */
    uint64_t keys[WANTED], ranks[WANTED]; /* the digits that are settled, and the rank among values that have those */
    /* Those that have the same digits so far share one table of counts. */
    int table_count, tables[WANTED];
    uint64_t table_keys[WANTED];
    uint32_t counts[WANTED][DIGITS];
    /* The values that a pass after the first has counted. If all fit, the passes after it need only those. */
    uint64_t kept_count;
    double kept[MOST_KEPT];
};

static uint64_t rank_of(int wanted, uint64_t count)
{
    return smaller((uint64_t)(summary_quantiles[wanted / 2].share * (double)(count - 1)) + (uint64_t)wanted % 2,
                   count - 1);
}

static void interpolate(const double found[WANTED], uint64_t count, double quantiles[QUANTILES])
{
    for (size_t at = 0; at < QUANTILES; at++) {
        double low = found[2 * at], high = found[2 * at + 1], place = summary_quantiles[at].share * (double)(count - 1);
        double share = place - floor(place);
        double between = isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
        quantiles[at] = count ? between + 0.0 : NAN;
    }
}

void quantiles_of(double *values, uint64_t count, double quantiles[QUANTILES])
{
    if (count > FEW) {
        struct quantile_search *search = quantile_search_create();
        do
            quantile_search_add(search, values, count);
        while (quantile_search_end_pass(search));
        quantile_search_finish(search, quantiles);
        return;
    }
    double found[WANTED] = {0};
    number_sort(values, count);
    for (int at = 0; count && at < WANTED; at++)
        found[at] = values[rank_of(at, count)];
    interpolate(found, count, quantiles);
}

struct quantile_search *quantile_search_create(void)
{
    struct quantile_search *search = alloc_zeroed(1, sizeof *search);
    search->table_count = 1;
    return search;
}

/* Keys are in the order of their values. */
static uint64_t key_of(double value)
{
    uint64_t bits = (union drove_maths_bits){.real = value}.bits;
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static double value_of(uint64_t key)
{
    return (union drove_maths_bits){.bits = key >> 63 ? key ^ 1ULL << 63 : ~key}.real;
}

void quantile_search_add(struct quantile_search *search, const double *values, uint64_t count)
{
    if (search->pass == 0 && count) {
        uint64_t first_key = search->first_key = search->count ? search->first_key : key_of(values[0]), varied = 0;
        for (uint64_t at = 0; at < count; at++)
            varied |= key_of(values[at]) ^ first_key;
        search->varied_bits |= varied;
        search->count += count;
    }
    int shift = 64 - DIGIT_BITS * (search->pass + 1);
    uint64_t kept = search->kept_count;
    for (int table = 0; table < search->table_count; table++) {
        uint64_t lowest = search->table_keys[table] * DIGITS;
        for (uint64_t at = 0; at < count; at++) {
            uint64_t digit = (key_of(values[at]) >> shift) - lowest;
            if (digit >= DIGITS)
                continue;
            search->counts[table][digit]++;
            if (search->pass && kept++ < MOST_KEPT)
                search->kept[kept - 1] = values[at];
        }
    }
    search->kept_count = kept;
}

static uint64_t unsettled_bits(const struct quantile_search *search)
{
    return search->pass * DIGIT_BITS < 64 ? UINT64_MAX >> search->pass * DIGIT_BITS : 0;
}

static bool settle_digit(struct quantile_search *search)
{
    for (int at = 0; at < WANTED && search->count; at++) {
        uint64_t digit = 0, rank = search->pass ? search->ranks[at] : rank_of(at, search->count);
        const uint32_t *counts = search->counts[search->tables[at]];
        for (; digit + 1 < DIGITS && rank >= counts[digit]; digit++)
            rank -= counts[digit];
        search->keys[at] = search->keys[at] * DIGITS + digit;
        search->ranks[at] = rank;
    }
    memset(search->counts, 0, (size_t)search->table_count * sizeof *search->counts);
    search->table_count = 0;
    for (int at = 0; at < WANTED; at++) {
        int table = 0;
        while (table < search->table_count && search->table_keys[table] != search->keys[at])
            table++;
        search->table_count += table == search->table_count;
        search->table_keys[search->tables[at] = table] = search->keys[at];
    }
    search->pass++;
    /* Whole numbers, for one, are all alike in their last digits. */
    return search->varied_bits & unsettled_bits(search);
}

bool quantile_search_end_pass(struct quantile_search *search)
{
    uint64_t count = search->kept_count;
    bool goes_on = settle_digit(search);
    /* With no room left, nothing more is kept. */
    for (search->kept_count = MOST_KEPT; goes_on && count && count <= MOST_KEPT; goes_on = settle_digit(search))
        quantile_search_add(search, search->kept, count);
    search->kept_count = 0;
    return goes_on;
}

void quantile_search_finish(struct quantile_search *search, double quantiles[QUANTILES])
{
    double found[WANTED];
    uint64_t unsettled = unsettled_bits(search);
    for (int at = 0; at < WANTED; at++)
        found[at] = value_of(search->keys[at] * (unsettled + 1) | (search->first_key & unsettled));
    interpolate(found, search->count, quantiles);
    free(search);
}
