#include "search/mixture.h"

#include "base/alloc.h"
#include "base/number.h"
#include "drove/maths.h"
#include "plan/plan.h"
#include "search/eigen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A weight costs a term for each centre, so their number does not grow with the population. */
enum { MAX_CENTRES = 200 };

/* Most draws are near a centre. One broad normal covers the tails, and the prior itself bounds every weight. Widths are
 * in deviations of the points. Narrower ones accept more, but leave heavy weights in the tails. */
#define PRIOR_SHARE 0.02
#define BROAD_SHARE 0.28
#define BROAD_WIDTH 2.0
#define NEAR_WIDTH 0.8

struct mixture {
    int size, centre_count;
    double *mean;
    struct axes axes; /* of the points' covariance */
    double *centres;  /* from the mean, and whitened */
    double log_broad, log_near, log_typical;
};

/* Shares that sum to 1, with the largest weights cut down so that a few points cannot make the mixture collapse. */
static double *shares_of(const double *weights, size_t count, int size)
{
    double *shares = memcpy(alloc_resize(NULL, count, sizeof *shares), weights, count * sizeof *weights), sum = 0;
    number_sort(shares, count);
    double most = shares[count - smaller(count, (size_t)sqrt((double)count) / 2 + (size_t)size + 1)];
    for (size_t at = 0; at < count; at++)
        sum += shares[at] = fmin(weights[at], most);
    for (size_t at = 0; at < count; at++)
        shares[at] /= sum;
    return shares;
}

static void fit_axes(struct mixture *mixture, const double *const *points, const double *shares, size_t count)
{
    size_t n = (size_t)mixture->size;
    double *mean = mixture->mean, *covariance = alloc_zeroed(n * n, sizeof *covariance), squares = 0;
    for (size_t point = 0; point < count; point++) {
        squares += shares[point] * shares[point];
        for (size_t at = 0; at < n; at++)
            mean[at] += shares[point] * points[point][at];
    }
    for (size_t point = 0; point < count; point++)
        for (size_t row = 0; row < n; row++)
            for (size_t column = 0; column < n; column++)
                covariance[row * n + column] +=
                    shares[point] * ((points[point][row] - mean[row]) * (points[point][column] - mean[column]));
    /* Correlations among few points are not believed, which keeps the covariance from being singular. */
    for (size_t at = 0; at < n; at++)
        covariance[at * n + at] *= 1 + (double)n * squares * squares;
    axes_fit(&mixture->axes, covariance);
    free(covariance);
}

static void whiten(const struct mixture *mixture, const double *point, double *white)
{
    double offset[MAX_COLUMNS] = {0};
    for (int at = 0; at < mixture->size; at++)
        offset[at] = point[at] - mixture->mean[at];
    axes_whiten(&mixture->axes, offset, white);
}

static double log_of_sum(const double *logs, int count)
{
    double most = -INFINITY, sum = 0;
    for (int at = 0; at < count; at++)
        most = logs[at] > most ? logs[at] : most;
    for (int at = 0; at < count; at++)
        sum += logs[at] - most > -40 ? natural_exp(logs[at] - most) : 0;
    return most + natural_log(sum);
}

/* A centre that is weighed `as_stranger` gets no density from itself, as a new draw would not. */
static double log_ratio(const struct mixture *mixture, const double *point, bool as_stranger)
{
    int n = mixture->size, count = 2;
    double white[MAX_COLUMNS], logs[MAX_CENTRES + 2], log_prior = -dot_product(point, point, n) / 2;
    whiten(mixture, point, white);
    logs[0] = natural_log(PRIOR_SHARE) + log_prior;
    logs[1] = mixture->log_broad - dot_product(white, white, n) / (2 * BROAD_WIDTH * BROAD_WIDTH);
    const double *centre = mixture->centres;
    for (int index = 0; index < mixture->centre_count; index++, centre += n) {
        double square = 0;
        for (int at = 0; at < n; at++)
            square += (white[at] - centre[at]) * (white[at] - centre[at]);
        if (square > 0 || !as_stranger)
            logs[count++] = mixture->log_near - square / (2 * NEAR_WIDTH * NEAR_WIDTH);
    }
    return log_prior - log_of_sum(logs, count);
}

struct mixture *mixture_create(int size, const double *const *points, const double *weights, size_t count)
{
    struct mixture *mixture = alloc_zeroed(1, sizeof *mixture);
    mixture->size = size;
    if (count == 0)
        return mixture;
    int centres = mixture->centre_count = (int)smaller(count, MAX_CENTRES);
    mixture->mean = alloc_zeroed((size_t)size, sizeof(double));
    mixture->centres = alloc_zeroed((size_t)centres, (size_t)size * sizeof(double));
    axes_init(&mixture->axes, size);
    double *shares = shares_of(weights, count, size), reached = shares[0], log_volume = 0;
    fit_axes(mixture, points, shares, count);
    for (int at = 0; at < size; at++)
        log_volume += natural_log(mixture->axes.lengths[at]);
    mixture->log_broad = natural_log(BROAD_SHARE) - log_volume - size * natural_log(BROAD_WIDTH);
    mixture->log_near =
        natural_log((1 - PRIOR_SHARE - BROAD_SHARE) / centres) - log_volume - size * natural_log(NEAR_WIDTH);

    const double *chosen[MAX_CENTRES];
    size_t point = 0;
    for (int index = 0; index < centres; index++) {
        while (reached < (index + 0.5) / centres && point + 1 < count)
            reached += shares[++point];
        chosen[index] = points[point];
        whiten(mixture, chosen[index], mixture->centres + (size_t)index * (size_t)size);
    }
    double logs[MAX_CENTRES];
    for (int index = 0; index < centres; index++)
        logs[index] = log_ratio(mixture, chosen[index], true);
    number_sort(logs, (size_t)centres);
    mixture->log_typical = logs[centres / 2];
    free(shares);
    return mixture;
}

void mixture_destroy(struct mixture *mixture)
{
    if (!mixture)
        return;
    axes_free(&mixture->axes);
    free(mixture->mean);
    free(mixture->centres);
    free(mixture);
}

void mixture_draw(const struct mixture *mixture, struct rng *rng, double *point)
{
    int n = mixture->size;
    double part = rng_uniform(rng), white[MAX_COLUMNS];
    for (int at = 0; at < n; at++)
        point[at] = rng_normal(rng);
    if (mixture->centre_count == 0 || part < PRIOR_SHARE)
        return;
    const double *centre = mixture->centres + (size_t)rng_below(rng, mixture->centre_count) * (size_t)n;
    for (int at = 0; at < n; at++)
        white[at] = part < PRIOR_SHARE + BROAD_SHARE ? BROAD_WIDTH * point[at] : centre[at] + NEAR_WIDTH * point[at];
    axes_stretch(&mixture->axes, white, point);
    for (int at = 0; at < n; at++)
        point[at] += mixture->mean[at];
}

double mixture_log_weight(const struct mixture *mixture, const double *point)
{
    return mixture->centre_count ? log_ratio(mixture, point, false) - mixture->log_typical : 0;
}
