#include "search/gaussian_process.h"

#include "base/number.h"
#include "drove/maths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A step of the fit takes the cube of its points, so it uses an even sample of them. */
enum { FEWEST_POINTS = 4, MOST_FITTED = 200, FIT_STEPS = 30, GROWTH_PARTS = 5, TIGHTEN_ROWS = 32 };

/* The natural logs of a length scale, and of the noise's share of the signal's variance, have normal priors. The least
 * noise keeps the matrix positive definite. */
struct prior {
    double mean, sd, least, most, start;
};
static const struct prior length_prior = {-0.7, 1.2, -5, 4, -0.7}, noise_prior = {-9, 5, -18, 3, -5};

struct gaussian_process {
    const struct variation *variation;
    int factors;
    size_t capacity;
    struct arena arena;
    bool *is_label;
    double *logs;    /* of each length scale, and then of the noise */
    double *weights; /* 5 over each length scale's square */
    double noise;
    size_t fitted_at;
    /* The lower Cholesky factor of the correlations, packed by rows: first the points learnt, and then those expected.
     */
    double *factor;
    const double **points;
    size_t learnt, rows;
    double mean, variance;
    double *values, *pulls; /* the inverse of the matrix, times the values less the mean */
    double *work;
};

struct gaussian_process *gaussian_process_create(const struct variation *variation, int factors, size_t capacity)
{
    struct gaussian_process *process = alloc_zeroed(1, sizeof *process);
    *process = (struct gaussian_process){.variation = variation, .factors = factors, .capacity = capacity};
    struct arena *arena = &process->arena;
    process->is_label = arena_zeroed(arena, (size_t)factors, sizeof(bool));
    process->logs = arena_zeroed(arena, (size_t)factors + 1, sizeof(double));
    process->weights = arena_zeroed(arena, (size_t)factors, sizeof(double));
    process->factor = arena_zeroed(arena, capacity * (capacity + 1) / 2, sizeof(double));
    process->points = arena_zeroed(arena, capacity, sizeof *process->points);
    process->values = arena_zeroed(arena, capacity, sizeof(double));
    process->pulls = arena_zeroed(arena, capacity, sizeof(double));
    process->work = arena_zeroed(arena, capacity, sizeof(double));
    for (int at = 0; at < factors; at++)
        process->is_label[at] = variation_is_label(variation, at);
    return process;
}

void gaussian_process_destroy(struct gaussian_process *process)
{
    if (!process)
        return;
    arena_free(&process->arena);
    free(process);
}

/* Four sums, since one would wait for each addition. */
static double dot(const double *one, const double *other, size_t count)
{
    double sums[4] = {0};
    size_t at = 0;
    for (; at + 4 <= count; at += 4) {
        sums[0] += one[at] * other[at];
        sums[1] += one[at + 1] * other[at + 1];
        sums[2] += one[at + 2] * other[at + 2];
        sums[3] += one[at + 3] * other[at + 3];
    }
    for (; at < count; at++)
        sums[0] += one[at] * other[at];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static double *row_of(const struct gaussian_process *process, size_t row)
{
    return process->factor + row * (row + 1) / 2;
}

/* Any two labels are half a range apart. */
static double square_along(const struct gaussian_process *process, const double *one, const double *other, int at)
{
    double gap = one[at] - other[at];
    return process->weights[at] * (process->is_label[at] && gap != 0 ? 0.25 : gap * gap);
}

static double distance(const struct gaussian_process *process, const double *one, const double *other)
{
    double sum = 0;
    for (int at = 0; at < process->factors; at++)
        sum += square_along(process, one, other, at);
    return sqrt(sum);
}

static void correlate(const struct gaussian_process *process, const double *point, double *correlations)
{
    for (size_t row = 0; row < process->rows; row++) {
        double far = distance(process, point, process->points[row]);
        correlations[row] = (1 + far + far * far / 3) * natural_exp(-far);
    }
}

/* Forward substitution, in place, for some rows. Those before them must be done. */
static void solve_lower(const struct gaussian_process *process, double *vector, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++)
        vector[row] = (vector[row] - dot(row_of(process, row), vector, row)) / row_of(process, row)[row];
}

static void add_row(struct gaussian_process *process, const double *point, double noise)
{
    size_t count = process->rows;
    double *row = row_of(process, count);
    correlate(process, point, row);
    solve_lower(process, row, 0, count);
    row[count] = sqrt(fmax(1 - dot(row, row, count), 0) + noise);
    process->points[process->rows++] = point;
}

/* With hardly any noise, or a noisy model's point would look as promising as before, and take a whole batch. */
void gaussian_process_expect(struct gaussian_process *process, const double *point)
{
    add_row(process, point, natural_exp(noise_prior.least));
}

/* The mean and the variance are those of greatest likelihood. Unlike a plain average, that mean is not drawn toward the
 * many points that a search puts near an optimum. */
static void condition(struct gaussian_process *process, const double *const *points, const double *values, size_t count)
{
    for (process->rows = process->learnt; process->rows < count;)
        add_row(process, points[process->rows], process->noise);
    process->learnt = count;
    double *ones = process->work, *pulls = process->pulls;
    for (size_t at = 0; at < count; at++) {
        ones[at] = 1;
        pulls[at] = process->values[at] = values[at];
    }
    solve_lower(process, ones, 0, count);
    solve_lower(process, pulls, 0, count);
    process->mean = dot(ones, pulls, count) / dot(ones, ones, count);
    for (size_t at = 0; at < count; at++)
        pulls[at] -= process->mean * ones[at];
    process->variance = fmax(dot(pulls, pulls, count) / (double)count, 1e-100);
    for (size_t at = count; at--;) {
        const double *row = row_of(process, at);
        pulls[at] /= row[at];
        for (size_t before = 0; before < at; before++)
            pulls[before] -= row[before] * pulls[at];
    }
}

static void apply_logs(struct gaussian_process *process)
{
    for (int at = 0; at < process->factors; at++)
        process->weights[at] = 5 * natural_exp(-2 * process->logs[at]);
    process->noise = natural_exp(process->logs[process->factors]);
    process->learnt = 0;
}

/* Of the log likelihood, by each of the logs. `columns` is room for those of the factor's inverse. */
static void find_slopes(const struct gaussian_process *process, double *columns, double *slopes)
{
    size_t count = process->learnt;
    memset(slopes, 0, ((size_t)process->factors + 1) * sizeof *slopes);
    for (size_t one = 0; one < count; one++) {
        double *column = columns + one * count;
        for (size_t row = one; row < count; row++)
            column[row] =
                ((row == one) - dot(row_of(process, row) + one, column + one, row - one)) / row_of(process, row)[row];
        for (size_t other = 0; other <= one; other++) {
            const double *here = process->points[one], *there = process->points[other];
            double share = process->pulls[one] * process->pulls[other] / process->variance -
                           dot(column + one, columns + other * count + one, count - one);
            if (other == one) {
                slopes[process->factors] += share * process->noise / 2;
                continue;
            }
            double far = distance(process, here, there), slope = share * (1 + far) * natural_exp(-far) / 3;
            for (int at = 0; at < process->factors; at++)
                slopes[at] += slope * square_along(process, here, there, at);
        }
    }
}

/* Climbs the posterior by resilient propagation, which needs only the signs of the slopes. It starts afresh each time,
 * so that what a few points suggested does not last. */
static void fit(struct gaussian_process *process, const double *const *points, const double *values, size_t count)
{
    struct arena arena = {0};
    size_t used = smaller(count, MOST_FITTED), logs = (size_t)process->factors + 1;
    const double **some_points = arena_zeroed(&arena, used, sizeof *some_points);
    double *some_values = arena_zeroed(&arena, used, sizeof(double));
    double *columns = arena_zeroed(&arena, used * used, sizeof(double));
    double *slopes = arena_zeroed(&arena, logs, sizeof(double)), *steps = arena_zeroed(&arena, logs, sizeof(double));
    for (size_t at = 0; at < used; at++) {
        some_points[at] = points[at * count / used];
        some_values[at] = values[at * count / used];
    }
    for (size_t at = 0; at < logs; at++)
        process->logs[at] = (at + 1 < logs ? length_prior : noise_prior).start;
    apply_logs(process);
    for (int step = 0; step < FIT_STEPS; step++) {
        condition(process, some_points, some_values, used);
        find_slopes(process, columns, slopes);
        for (size_t at = 0; at < logs; at++) {
            const struct prior *prior = at + 1 < logs ? &length_prior : &noise_prior;
            double slope = slopes[at] - (process->logs[at] - prior->mean) / (prior->sd * prior->sd);
            double size = step ? fabs(steps[at]) * (slope * steps[at] > 0 ? 1.2 : 0.5) : prior->sd / 5;
            steps[at] = copysign(fmin(size, prior->sd / 2), slope);
            process->logs[at] = fmin(fmax(process->logs[at] + steps[at], prior->least), prior->most);
        }
        apply_logs(process);
    }
    process->fitted_at = count;
    arena_free(&arena);
}

bool gaussian_process_learn(struct gaussian_process *process, const double *const *points, const double *values,
                            size_t count)
{
    bool varies = false;
    for (size_t at = 1; at < count; at++)
        varies |= values[at] != values[0];
    if (count < FEWEST_POINTS || !varies)
        return false;
    if (count > process->fitted_at + process->fitted_at / GROWTH_PARTS)
        fit(process, points, values, count);
    condition(process, points, values, count);
    return true;
}

struct gaussian_process *gaussian_process_copy(const struct gaussian_process *process)
{
    struct gaussian_process *copy = gaussian_process_create(process->variation, process->factors, process->capacity);
    memcpy(copy->logs, process->logs, ((size_t)process->factors + 1) * sizeof *copy->logs);
    copy->fitted_at = process->fitted_at;
    apply_logs(copy);
    return copy;
}

double gaussian_process_fitted(const struct gaussian_process *process, size_t index)
{
    return process->values[index] - process->noise * process->pulls[index];
}

struct prediction gaussian_process_predict(struct gaussian_process *process, const double *point)
{
    correlate(process, point, process->work);
    return (struct prediction){.mean = process->mean + dot(process->work, process->pulls, process->learnt),
                               .sd = sqrt(process->variance),
                               .variance = 1};
}

bool gaussian_process_tighten(struct gaussian_process *process, struct prediction *prediction)
{
    size_t first = prediction->used, end = smaller(first + TIGHTEN_ROWS, process->rows);
    if (first == end)
        return false;
    solve_lower(process, process->work, first, end);
    prediction->used = end;
    prediction->variance -= dot(process->work + first, process->work + first, end - first);
    prediction->sd = sqrt(process->variance * fmax(prediction->variance, 1e-14));
    return true;
}
