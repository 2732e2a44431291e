/* Where things lie in a pack's buffers, for one study. kernels/drove/pack.h has the picture. */
#include "gpu/rig_kernels.h"

#include "base/number.h"
#include "reduce/plan.h"

#include <math.h>

enum { MAX_SAMPLES = 256, MAX_SAMPLE_WORDS = 4096 }; /* of one run in a submission */
enum { ALIGNMENT_WORDS = 32 };

/* In a submission: where one launch does them all, and where each takes its own. */
enum { MAX_TURNS = 1024, MAX_LAUNCHED_TURNS = 256 };

static uint32_t room_at_extreme(const struct rig *rig, bool is_high)
{
    const struct plan *plan = &rig->study->plan;
    double values[MAX_PARAMS];
    for (int at = 0; at < plan->param_count; at++)
        values[at] = is_high ? plan->columns[at].high : plan->columns[at].low;
    return (uint32_t)smaller(rig->kind->room(rig, values), UINT32_MAX);
}

static struct pack_orders orders_of_study(const struct study *study)
{
    const struct measure *measure = &study->measure;
    struct condition stop = measure->stop.condition;
    struct pack_orders orders = {
        .stop_threshold_bits = (union maths_bits){.real = stop.threshold}.bits,
        .warmup = measure->warmup,
        .last_tick = measure->last_tick,
        .stats_every = measure->stats_every,
        .series_every = measure->series_every,
        .stop_stat = (uint32_t)measure->stop.stat,
        .stop_min_tick = measure->stop.from,
        .firing_count = (uint32_t)study->plan.firing_count,
        .stat_count = (uint32_t)measure->stat_count,
    };
    if (measure->stop.set)
        orders.stop_ways = (condition_holds(stop, -INFINITY) ? STAT_BELOW : 0U) |
                           (condition_holds(stop, stop.threshold) ? STAT_LEVEL : 0U) |
                           (condition_holds(stop, INFINITY) ? STAT_ABOVE : 0U);
    return orders;
}

static uint32_t stat_words(const struct rig *rig)
{
    return rig->has_rules ? rig->orders.stat_count * WORDS_OF(double) : 0;
}

/* The most ticks, `every` apart or the last, that can fall in so many turns. */
static uint32_t most_points(const struct pack_orders *orders, uint32_t every, uint32_t turns)
{
    return every ? (uint32_t)smaller((turns - 1) / every + 2, drove_points_before(orders, every, NO_TICK)) : 0;
}

void rig_lay_out(struct rig *rig)
{
    const struct study *study = rig->study;
    struct pack_orders *orders = &rig->orders;
    *orders = orders_of_study(study);
    rig->kind->lay_out(rig);
    rig->smallest_room = room_at_extreme(rig, false);
    rig->largest_room = room_at_extreme(rig, true);
    rig->most_samples = (uint32_t)smaller(MAX_SAMPLE_WORDS / (orders->tally_words + stat_words(rig)), MAX_SAMPLES);

    uint32_t config_words = (uint32_t)study->plan.param_count * WORDS_OF(double);
    orders->values_at = (uint32_t)study->measure.reducer_count * WORDS_OF(struct reducer_state);
    orders->firings_at = orders->values_at + config_words;
    orders->tables_at =
        (uint32_t)round_up(orders->firings_at + orders->firing_count * WORDS_OF(struct seat_firing), ALIGNMENT_WORDS);
    orders->config_end = orders->tables_at + rig->tables * orders->table_words;
    orders->planes_at =
        rig->kind->has_table_in_planes ? orders->tables_at : (uint32_t)round_up(orders->config_end, ALIGNMENT_WORDS);
    orders->numbers_at = WORDS_OF(struct landing) + rig->trouble_words;
}

uint32_t rig_most_turns(const struct rig *rig, bool rides)
{
    const struct pack_orders *orders = &rig->orders;
    uint64_t turns = smaller(rides ? MAX_TURNS : MAX_LAUNCHED_TURNS, (uint64_t)orders->last_tick + 1);
    if (most_points(orders, orders->stats_every, (uint32_t)turns) <= rig->most_samples)
        return (uint32_t)turns;
    return (uint32_t)smaller(turns, (uint64_t)(rig->most_samples - 1) * orders->stats_every);
}

struct pack_orders rig_orders(const struct rig *rig, uint32_t room, int seats, int used, uint32_t turns)
{
    struct pack_orders orders = rig->orders;
    orders.turns = turns;
    orders.words_at = (uint32_t)seats * ALIGNMENT_WORDS;
    orders.seat_words = orders.planes_at + (uint32_t)round_up(room, ALIGNMENT_WORDS);
    orders.samples = most_points(&orders, orders.stats_every, turns);
    orders.points = most_points(&orders, orders.series_every, turns);
    orders.landing_words = orders.numbers_at + orders.points * stat_words(rig);
    orders.landing_words += rig->has_rules ? (uint32_t)rig->study->measure.reducer_count * WORDS_OF(double) : 0;
    orders.samples_at = (uint32_t)used * orders.landing_words;
    orders.sample_words =
        (uint32_t)round_up((uint64_t)orders.samples * orders.tally_words, 2) + orders.samples * stat_words(rig);
    return orders;
}

struct seat_needs rig_seat_needs(const struct rig *rig, uint32_t room)
{
    struct pack_orders orders = rig_orders(rig, room, 1, 1, rig_most_turns(rig, true));
    uint64_t words = orders.planes_at + round_up(room, ALIGNMENT_WORDS);
    return (struct seat_needs){.lasting = orders.words_at + words,
                               .landing = orders.landing_words,
                               .samples = orders.sample_words,
                               .sent = WORDS_OF(struct drove_start) + orders.config_end - orders.values_at,
                               .read = orders.landing_words + (rig->has_rules ? 0 : orders.sample_words),
                               .image = rig->given == DROVE_GIVEN_NOTHING ? 0 : words};
}
