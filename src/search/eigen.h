/* Symmetric matrices, in basic arithmetic: a BLAS would choose its code, and so its rounding, by the processor. */
#ifndef SEARCH_EIGEN_H
#define SEARCH_EIGEN_H

/* The eigenvalues of a symmetric matrix, in no order. Row i of `vectors` is the unit eigenvector of values[i]. */
void eigen_solve(const double *matrix, int size, double *values, double *vectors);

/* An ellipsoid: the axes of a covariance, and the standard deviation along each. */
struct axes {
    int size;
    double *lengths, *directions;
};

/* Starts as the unit sphere. */
void axes_init(struct axes *axes, int size);
void axes_free(struct axes *axes);
/* No axis comes out shorter than 10^-8 of the longest, or than 10^-14, so that all can be divided by. */
void axes_fit(struct axes *axes, const double *covariance);

/* Multiply by the covariance's symmetric square root, or by the inverse of that. `to` is not `from`. */
void axes_stretch(const struct axes *axes, const double *from, double *to);
void axes_whiten(const struct axes *axes, const double *from, double *to);

static inline double dot_product(const double *one, const double *other, int size)
{
    double sum = 0;
    for (int at = 0; at < size; at++)
        sum += one[at] * other[at];
    return sum;
}

#endif
