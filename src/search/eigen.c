/* Jacobi's method, which keeps small eigenvalues accurate when coordinates differ greatly in scale. */
#include "search/eigen.h"

#include "base/alloc.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SWEEPS = 64 };

static void turn(double *one, double *other, size_t size, double cosine, double sine)
{
    for (size_t at = 0; at < size; at++) {
        double first = one[at], second = other[at];
        one[at] = cosine * first - sine * second;
        other[at] = sine * first + cosine * second;
    }
}

/* Make the element (p, q) zero. Returns false if it was negligible. */
static bool rotate(double *matrix, double *vectors, size_t size, size_t p, size_t q)
{
    double *row_p = matrix + p * size, *row_q = matrix + q * size, pp = row_p[p], qq = row_q[q], pq = row_p[q];
    if (!(fabs(pq) > 0x1p-53 * sqrt(fabs(pp)) * sqrt(fabs(qq))))
        return false;
    double cotangent = (qq - pp) / (2 * pq),
           tangent = (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
    turn(row_p, row_q, size, cosine, sine);
    turn(vectors + p * size, vectors + q * size, size, cosine, sine);
    row_p[p] = pp - tangent * pq;
    row_q[q] = qq + tangent * pq;
    row_p[q] = row_q[p] = 0;
    for (size_t at = 0; at < size; at++) {
        matrix[at * size + p] = row_p[at];
        matrix[at * size + q] = row_q[at];
    }
    return true;
}

static void set_identity(double *matrix, size_t size)
{
    for (size_t at = 0; at < size * size; at++)
        matrix[at] = at % (size + 1) == 0;
}

void eigen_solve(const double *matrix, int size, double *values, double *vectors)
{
    size_t n = (size_t)size;
    double *work = memcpy(alloc_resize(NULL, n * n, sizeof *work), matrix, n * n * sizeof *work);
    set_identity(vectors, n);
    bool changed = true;
    for (int sweep = 0; sweep < MAX_SWEEPS && changed; sweep++) {
        changed = false;
        for (size_t p = 0; p < n; p++)
            for (size_t q = p + 1; q < n; q++)
                changed |= rotate(work, vectors, n, p, q);
    }
    for (size_t at = 0; at < n; at++)
        values[at] = work[at * n + at];
    free(work);
}

void axes_init(struct axes *axes, int size)
{
    size_t n = (size_t)size;
    *axes = (struct axes){size, alloc_zeroed(n, sizeof(double)), alloc_zeroed(n * n, sizeof(double))};
    set_identity(axes->directions, n);
    for (int at = 0; at < size; at++)
        axes->lengths[at] = 1;
}

void axes_free(struct axes *axes)
{
    free(axes->lengths);
    free(axes->directions);
}

void axes_fit(struct axes *axes, const double *covariance)
{
    eigen_solve(covariance, axes->size, axes->lengths, axes->directions);
    double least = 1e-28;
    for (int at = 0; at < axes->size; at++)
        least = fmax(least, 1e-16 * axes->lengths[at]);
    for (int at = 0; at < axes->size; at++)
        axes->lengths[at] = sqrt(fmax(axes->lengths[at], least));
}

static void scale_along(const struct axes *axes, bool divides, const double *from, double *to)
{
    memset(to, 0, (size_t)axes->size * sizeof *to);
    const double *direction = axes->directions;
    for (int axis = 0; axis < axes->size; axis++, direction += axes->size) {
        double along = dot_product(direction, from, axes->size);
        along = divides ? along / axes->lengths[axis] : along * axes->lengths[axis];
        for (int at = 0; at < axes->size; at++)
            to[at] += along * direction[at];
    }
}

void axes_stretch(const struct axes *axes, const double *from, double *to)
{
    scale_along(axes, false, from, to);
}

void axes_whiten(const struct axes *axes, const double *from, double *to)
{
    scale_along(axes, true, from, to);
}
