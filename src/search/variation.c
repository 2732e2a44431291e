#include "search/variation.h"

#include "base/number.h"
#include "drove/maths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BELOW_ONE (1 - 0x1p-53)

struct sorted_level {
    double value;
    uint64_t level;
};

struct gene {
    const struct factor *factor;
    uint64_t count; /* of different values, or 0 for reals */
    bool is_label;
    /* Of a list: its different values by size, and the place among them of each level. */
    struct sorted_level *sorted_levels;
    uint64_t *ranks;
};

struct variation {
    struct arena arena;
    struct gene *genes; /* one for each factor */
    int count, movable, reals;
};

static int compare_sorted_levels(const void *a, const void *b)
{
    const struct sorted_level *one = a, *other = b;
    if (one->value != other->value)
        return one->value < other->value ? -1 : 1;
    return (one->level > other->level) - (one->level < other->level);
}

static void order_list(struct gene *gene, struct arena *arena)
{
    uint64_t levels = gene->factor->levels;
    gene->sorted_levels = arena_zeroed(arena, levels, sizeof *gene->sorted_levels);
    gene->ranks = arena_zeroed(arena, levels, sizeof *gene->ranks);
    for (uint64_t level = 0; level < levels; level++)
        gene->sorted_levels[level] = (struct sorted_level){gene->factor->values[level], level};
    qsort(gene->sorted_levels, levels, sizeof *gene->sorted_levels, compare_sorted_levels);
    gene->count = 0;
    for (uint64_t at = 0; at < levels; at++) {
        struct sorted_level sorted = gene->sorted_levels[at];
        if (at == 0 || sorted.value != gene->sorted_levels[gene->count - 1].value)
            gene->sorted_levels[gene->count++] = sorted;
        gene->ranks[sorted.level] = gene->count - 1;
    }
}

struct variation *variation_create(const struct block *space)
{
    struct variation *variation = alloc_zeroed(1, sizeof *variation);
    variation->count = space->factor_count;
    variation->genes = arena_zeroed(&variation->arena, (size_t)variation->count, sizeof *variation->genes);
    for (int at = 0; at < variation->count; at++) {
        const struct factor *factor = &space->factors[at];
        struct gene *gene = &variation->genes[at];
        *gene = (struct gene){.factor = factor,
                              .count = factor_distinct(factor),
                              .is_label =
                                  factor->param->type == DROVE_PARAM_BOOL || factor->param->type == DROVE_PARAM_CHOICE};
        if (factor->form == FACTOR_LIST)
            order_list(gene, &variation->arena);
        variation->movable += gene->count != 1;
        variation->reals += gene->count == 0;
    }
    return variation;
}

void variation_destroy(struct variation *variation)
{
    if (!variation)
        return;
    arena_free(&variation->arena);
    free(variation);
}

static uint64_t share_at(double fraction, uint64_t count)
{
    return smaller((uint64_t)(fraction * (double)count), count - 1);
}

/* Which of its different values, by size. */
static uint64_t rank_at(const struct gene *gene, double fraction)
{
    const struct factor *factor = gene->factor;
    if (!factor->levels)
        return (uint64_t)(factor_at(factor, fraction) - factor->min);
    return gene->ranks ? gene->ranks[share_at(fraction, factor->levels)] : share_at(fraction, factor->levels);
}

static double fraction_of_rank(const struct gene *gene, uint64_t rank)
{
    return factor_fraction_of(gene->factor, gene->sorted_levels ? gene->sorted_levels[rank].level : rank);
}

/* A position is like a fraction, but grows with the value, and is the same for all the fractions of one level. */
static double position_at(const struct gene *gene, double fraction)
{
    return gene->factor->levels ? ((double)rank_at(gene, fraction) + 0.5) / (double)gene->count : fraction;
}

static double moved(const struct gene *gene, double fraction, double by)
{
    double position = fabs(position_at(gene, fraction) + by);
    position -= 2 * floor(position / 2);
    position = fmin(position > 1 ? 2 - position : position, BELOW_ONE);
    return gene->factor->levels ? fraction_of_rank(gene, share_at(position, gene->count)) : position;
}

static double changed(const struct gene *gene, double fraction, double step, struct rng *rng)
{
    if (gene->is_label) {
        uint64_t ahead = 1 + share_at(rng_uniform(rng), gene->count - 1);
        return fraction_of_rank(gene, (rank_at(gene, fraction) + ahead) % gene->count);
    }
    double by = step * rng_normal(rng), readback = moved(gene, fraction, by);
    if (!gene->count || rank_at(gene, readback) != rank_at(gene, fraction))
        return readback;
    uint64_t rank = rank_at(gene, fraction);
    return fraction_of_rank(gene, rank == 0 || (by > 0 && rank + 1 < gene->count) ? rank + 1 : rank - 1);
}

/* Half way through the attempts a step is at least a tenth of the range, however short it began. */
static double widened(double step, int attempt)
{
    if (attempt == 0)
        return step;
    double least = 0.1 * power(4, attempt - MAX_ATTEMPTS / 2.0);
    return fmin(fmax(step * power(1.25, attempt), least), 1);
}

void variation_draw(const struct variation *variation, struct proposal *proposal)
{
    proposal->origin = ORIGIN_RANDOM;
    for (int at = 0; at < variation->count; at++)
        proposal->point[at] = rng_uniform(&proposal->rng);
}

void variation_copy(const struct variation *variation, struct proposal *proposal, const double *point)
{
    proposal->origin = ORIGIN_MUTATION;
    memcpy(proposal->point, point, (size_t)variation->count * sizeof *point);
}

int variation_mutate(const struct variation *variation, struct proposal *proposal, double step, double chance,
                     bool must)
{
    step = widened(step, proposal->attempt);
    chance += 0.5 * proposal->attempt / MAX_ATTEMPTS;
    int changes = 0;
    for (int at = 0; at < variation->count; at++)
        if (variation->genes[at].count != 1 && chance > 0 && rng_uniform(&proposal->rng) < chance) {
            proposal->point[at] = changed(&variation->genes[at], proposal->point[at], step, &proposal->rng);
            changes++;
        }
    if (changes || !must || !variation->movable)
        return changes;
    int at = 0;
    for (int skip = rng_below(&proposal->rng, variation->movable); variation->genes[at].count == 1 || skip--;)
        at++;
    proposal->point[at] = changed(&variation->genes[at], proposal->point[at], step, &proposal->rng);
    return 1;
}

void variation_jitter(const struct variation *variation, struct proposal *proposal, double step)
{
    step = widened(step, proposal->attempt);
    for (int at = 0; at < variation->count; at++)
        if (!variation->genes[at].is_label)
            proposal->point[at] = moved(&variation->genes[at], proposal->point[at], step * rng_normal(&proposal->rng));
}

void variation_shift(const struct variation *variation, struct proposal *proposal, const double *from, const double *to,
                     double times)
{
    for (int at = 0; at < variation->count; at++) {
        const struct gene *gene = &variation->genes[at];
        if (!gene->is_label && (!gene->count || rank_at(gene, from[at]) != rank_at(gene, to[at])))
            proposal->point[at] =
                moved(gene, proposal->point[at], times * (position_at(gene, to[at]) - position_at(gene, from[at])));
    }
}

void variation_mix(const struct variation *variation, struct proposal *proposal, const double *other)
{
    for (int at = 0; at < variation->count; at++)
        if (rng_uniform(&proposal->rng) < 0.5)
            proposal->point[at] = other[at];
}

void variation_blend(const struct variation *variation, struct proposal *proposal, const double *other, double index)
{
    struct rng *rng = &proposal->rng;
    for (int at = 0; at < variation->count; at++) {
        const struct gene *gene = &variation->genes[at];
        if (rng_uniform(rng) < 0.5)
            continue;
        if (gene->is_label) {
            proposal->point[at] = other[at];
            continue;
        }
        double own = position_at(gene, proposal->point[at]), half = (position_at(gene, other[at]) - own) / 2;
        double chance = rng_uniform(rng),
               spread = power(chance < 0.5 ? 2 * chance : 0.5 / (1 - chance), 1 / (index + 1));
        double child = own + half + (rng_uniform(rng) < 0.5 ? -spread : spread) * half;
        /* The end of a normal factor may be any number of deviations away. */
        if (gene->factor->sd == 0)
            child = fmin(fmax(child, 0), 1);
        proposal->point[at] = moved(gene, proposal->point[at], child - own);
    }
}

void variation_locate(const struct variation *variation, const double *point, double *positions)
{
    for (int at = 0; at < variation->count; at++) {
        const struct gene *gene = &variation->genes[at];
        positions[at] = position_at(gene, gene->count ? fraction_of_rank(gene, rank_at(gene, point[at])) : point[at]);
    }
}

bool variation_is_label(const struct variation *variation, int factor)
{
    return variation->genes[factor].is_label;
}

double variation_distance(const struct variation *variation, const double *one, const double *other)
{
    double sum = 0;
    for (int at = 0; at < variation->count; at++)
        if (!variation->genes[at].count)
            sum += (one[at] - other[at]) * (one[at] - other[at]);
    return variation->reals ? sqrt(sum / variation->reals) : 0;
}

double variation_step_between(struct rng *rng, double least, double most)
{
    return least * power(most / least, rng_uniform(rng));
}
