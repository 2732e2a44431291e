/* The rates and weights are the standard ones of CMA-ES, with negative weights for the worse half (the active update).
 */
#include "search/strategy.h"

#include "drove/maths.h"
#include "plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Samples from before the last update move the mean this much less. At the full rate it swings between two tracks. */
#define STALE_DISCOUNT 0.35

static void set_rates(struct strategy *strategy)
{
    double n = strategy->size, *weights = strategy->weights, sums[2] = {0}, squares[2] = {0};
    for (int rank = 0; rank < strategy->population; rank++) {
        double weight = weights[rank] = natural_log((strategy->population + 1.0) / (2 * rank + 2));
        sums[weight < 0] += fabs(weight);
        squares[weight < 0] += weight * weight;
    }
    double mass = strategy->mass = sums[0] * sums[0] / squares[0], negative_mass = sums[1] * sums[1] / squares[1];
    strategy->c_sigma = (mass + 2) / (n + mass + 5);
    strategy->damping = 1 + 2 * fmax(0, sqrt((mass - 1) / (n + 1)) - 1) + strategy->c_sigma;
    strategy->c_path = (4 + mass / n) / (n + 4 + 2 * mass / n);
    double c_one = strategy->c_one = 2 / ((n + 1.3) * (n + 1.3) + mass);
    double c_mu = strategy->c_mu = fmin(1 - c_one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) * (n + 2) + mass));
    double negative = fmin(fmin(1 + c_one / c_mu, 1 + 2 * negative_mass / (mass + 2)), (1 - c_one - c_mu) / (n * c_mu));
    for (int rank = 0; rank < strategy->population; rank++)
        weights[rank] *= weights[rank] < 0 ? negative / sums[1] : 1 / sums[0];
}

struct strategy *strategy_create(int size, int population, double sigma)
{
    struct strategy *strategy = alloc_zeroed(1, sizeof *strategy);
    *strategy = (struct strategy){.size = size, .population = population, .sigma = sigma, .path_fading = 1};
    size_t n = (size_t)size;
    strategy->mean = arena_zeroed(&strategy->arena, n, sizeof(double));
    strategy->sigma_path = arena_zeroed(&strategy->arena, n, sizeof(double));
    strategy->covariance_path = arena_zeroed(&strategy->arena, n, sizeof(double));
    strategy->covariance = arena_zeroed(&strategy->arena, n * n, sizeof(double));
    strategy->weights = arena_zeroed(&strategy->arena, (size_t)population, sizeof(double));
    for (size_t at = 0; at < n; at++)
        strategy->covariance[at * n + at] = 1;
    axes_init(&strategy->axes, size);
    set_rates(strategy);
    return strategy;
}

void strategy_destroy(struct strategy *strategy)
{
    if (!strategy)
        return;
    axes_free(&strategy->axes);
    arena_free(&strategy->arena);
    free(strategy);
}

void strategy_draw(const struct strategy *strategy, struct rng *rng, double reach, struct sample *sample)
{
    for (int at = 0; at < strategy->size; at++)
        sample->position[at] = reach * rng_normal(rng);
    axes_stretch(&strategy->axes, sample->position, sample->step);
    for (int at = 0; at < strategy->size; at++)
        sample->position[at] = strategy->mean[at] + strategy->sigma * sample->step[at];
    sample->updates = strategy->updates;
}

double strategy_deviation(const struct strategy *strategy, int coordinate)
{
    return strategy->sigma * sqrt(strategy->covariance[(size_t)coordinate * (size_t)(strategy->size + 1)]);
}

static void add_square(struct strategy *strategy, double weight, const double *vector)
{
    double *cell = strategy->covariance;
    for (int row = 0; row < strategy->size; row++)
        for (int column = 0; column < strategy->size; column++)
            *cell++ += weight * (vector[row] * vector[column]);
}

/* The length of a step in deviations. */
static double length_of(const struct strategy *strategy, const double *step, double *white)
{
    axes_whiten(&strategy->axes, step, white);
    return sqrt(dot_product(white, white, strategy->size));
}

/* What shortens a step that is too long to be the distribution's own, and would throw the update off. */
static double clipping(const struct strategy *strategy, double length)
{
    double n = strategy->size, most = sqrt(n) + 2 * n / (n + 2) + 1;
    return length > most ? most / length : 1;
}

/* Returns whether the mean is moving so fast that sigma is about to grow. */
static bool move_mean(struct strategy *strategy, const struct sample *ranked, int parents, double *sigma_change)
{
    int n = strategy->size;
    double shift[MAX_COLUMNS] = {0}, step[MAX_COLUMNS] = {0}, white[MAX_COLUMNS], sum = 0, squares = 0, stale = 0;
    for (int rank = 0; rank < parents; rank++) {
        double weight = strategy->weights[rank];
        for (int at = 0; at < n; at++)
            step[at] = (ranked[rank].position[at] - strategy->mean[at]) / strategy->sigma;
        double scale = weight * clipping(strategy, length_of(strategy, step, white));
        for (int at = 0; at < n; at++)
            shift[at] += scale * step[at];
        sum += weight;
        squares += weight * weight;
        stale += ranked[rank].updates < strategy->updates ? weight : 0;
    }
    double c_sigma = strategy->c_sigma, c_path = strategy->c_path;
    axes_whiten(&strategy->axes, shift, white);
    for (int at = 0; at < n; at++) {
        strategy->mean[at] += (1 - STALE_DISCOUNT * stale / sum) * strategy->sigma * shift[at] / sum;
        strategy->sigma_path[at] =
            (1 - c_sigma) * strategy->sigma_path[at] + sqrt(c_sigma * (2 - c_sigma) / squares) * white[at];
    }
    double expected = sqrt(n) * (1 - 1.0 / (4 * n) + 1.0 / (21 * n * n));
    double length = sqrt(dot_product(strategy->sigma_path, strategy->sigma_path, n)) / expected;
    *sigma_change = natural_exp(fmin(1, c_sigma / strategy->damping * (length - 1)));
    strategy->path_fading *= (1 - c_sigma) * (1 - c_sigma);
    bool is_racing = length / sqrt(1 - strategy->path_fading) >= 1.4 + 2.0 / (n + 1);
    for (int at = 0; at < n; at++)
        strategy->covariance_path[at] = (1 - c_path) * strategy->covariance_path[at] +
                                        (is_racing ? 0 : sqrt(c_path * (2 - c_path) / squares) * shift[at]);
    return is_racing;
}

/* A stale sample counts by its own step. That from the present mean would teach the covariance the last move again. */
static void adapt_covariance(struct strategy *strategy, const struct sample *ranked, int parents, bool is_racing)
{
    int n = strategy->size;
    double total = 0, white[MAX_COLUMNS];
    for (int rank = 0; rank < strategy->population; rank++)
        total += rank < parents || strategy->weights[rank] < 0 ? strategy->weights[rank] : 0;
    double withheld = is_racing ? strategy->c_path * (2 - strategy->c_path) : 0;
    for (int at = 0; at < n * n; at++)
        strategy->covariance[at] *= 1 - strategy->c_one * (1 - withheld) - strategy->c_mu * total;
    add_square(strategy, strategy->c_one, strategy->covariance_path);
    for (int rank = 0; rank < strategy->population; rank++) {
        double weight = strategy->weights[rank], length = length_of(strategy, ranked[rank].step, white);
        double scale = weight < 0 ? sqrt(n) / length : clipping(strategy, length);
        if ((rank < parents || weight < 0) && length > 0)
            add_square(strategy, strategy->c_mu * weight * scale * scale, ranked[rank].step);
    }
}

static void bound_deviations(struct strategy *strategy, const double *least, double most)
{
    size_t n = (size_t)strategy->size;
    double scales[MAX_COLUMNS];
    for (size_t at = 0; at < n; at++) {
        double *variance = &strategy->covariance[at * n + at], lowest = least[at] / strategy->sigma;
        *variance = fmax(*variance, fmax(lowest * lowest, 1e-30));
        scales[at] = fmin(most / strategy_deviation(strategy, (int)at), 1);
        strategy->covariance_path[at] *= scales[at];
    }
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            strategy->covariance[row * n + column] *= scales[row] * scales[column];
}

/* Sigma takes over the scale of the widest coordinate, so that neither it nor the covariance drifts out of range. */
static void rescale(struct strategy *strategy)
{
    int n = strategy->size;
    double widest = 0;
    for (int at = 0; at < n; at++)
        widest = fmax(widest, strategy_deviation(strategy, at));
    double scale = strategy->sigma / widest;
    for (int at = 0; at < n; at++) {
        strategy->covariance_path[at] *= scale;
        strategy->axes.lengths[at] *= scale;
    }
    for (int at = 0; at < n * n; at++)
        strategy->covariance[at] *= scale * scale;
    strategy->sigma = widest;
}

void strategy_update(struct strategy *strategy, const struct sample *ranked, int usable, const double *least,
                     double most)
{
    int parents = usable < strategy->population / 2 ? usable : strategy->population / 2;
    double sigma_change = 1;
    bool is_racing = move_mean(strategy, ranked, parents, &sigma_change);
    adapt_covariance(strategy, ranked, parents, is_racing);
    strategy->sigma *= sigma_change;
    bound_deviations(strategy, least, most);
    rescale(strategy);
    strategy->updates++;
    /* With many factors the covariance changes slowly, and fitting its axes is the main cost. */
    if (++strategy->unfitted + 1 > 0.5 / (strategy->size * (strategy->c_one + strategy->c_mu))) {
        axes_fit(&strategy->axes, strategy->covariance);
        strategy->unfitted = 0;
    }
}
