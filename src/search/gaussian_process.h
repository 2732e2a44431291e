/* Gaussian-process regression: a constant mean, a Matérn 5/2 kernel with a length scale for each factor, and noise of
 * one size. It uses only the engine's own maths, and sums in a fixed order, so it gives the same bits on any machine.
 */
#ifndef SEARCH_GAUSSIAN_PROCESS_H
#define SEARCH_GAUSSIAN_PROCESS_H

#include "search/variation.h"

struct gaussian_process;

/* With room for that many points. The variation, which says which factors have no order, must outlive it. */
struct gaussian_process *gaussian_process_create(const struct variation *variation, int factors, size_t capacity);
void gaussian_process_destroy(struct gaussian_process *process);

/* Condition it on values of about unit size at some points, as variation_locate() gives them. The points must begin
 * with those of the last call, and stay where they are. The length scales and the noise are fitted again whenever the
 * points have grown by a fifth. Returns false, and must not be asked to predict, if the values are too few or all
 * equal. */
bool gaussian_process_learn(struct gaussian_process *process, const double *const *points, const double *values,
                            size_t count);

/* A copy that has the same length scales and noise, and no points. */
struct gaussian_process *gaussian_process_copy(const struct gaussian_process *process);

/* Until it next learns, act as if the value at this point were known to be as predicted. */
void gaussian_process_expect(struct gaussian_process *process, const double *point);

/* The mean at one of the points that it learnt. */
double gaussian_process_fitted(const struct gaussian_process *process, size_t index);

/* The mean at a point, with a bound on its deviation. Neither includes the noise. */
struct prediction {
    double mean, sd;
    size_t used; /* private */
    double variance;
};
struct prediction gaussian_process_predict(struct gaussian_process *process, const double *point);

/* Lower the latest prediction's deviation by using more of the points. Returns false, with no change, once it is exact.
 * That takes the square of their number in all, which a caller can often spare. */
bool gaussian_process_tighten(struct gaussian_process *process, struct prediction *prediction);

#endif
