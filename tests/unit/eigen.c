#include "tests/unit/unit.h"

#include "base/number.h"
#include "search/eigen.h"
#include "search/rng.h"

#include <gsl/gsl_eigen.h>
#include <math.h>

enum { MOST = 24 };

/* The sum of `rank` random squares. */
static void make_covariance(int size, int rank, double *matrix)
{
    struct rng rng = {.seed = (uint64_t)size};
    double vector[MOST];
    memset(matrix, 0, sizeof(double[MOST * MOST]));
    for (int square = 0; square < rank; square++) {
        for (int at = 0; at < size; at++)
            vector[at] = rng_normal(&rng);
        for (int at = 0; at < size * size; at++)
            matrix[at] += vector[at / size] * vector[at % size];
    }
}

static void eigenvalues_are_gsls_and_vectors_belong_to_them(void)
{
    for (int size = 1; size <= MOST; size++) {
        double matrix[MOST * MOST], vectors[MOST * MOST], values[MOST], expected[MOST], worst = 0;
        size_t n = (size_t)size;
        make_covariance(size, size % 3 ? 2 * size : size / 3, matrix);
        eigen_solve(matrix, size, values, vectors);
        for (size_t one = 0; one < n; one++)
            for (size_t other = 0; other < n; other++) {
                double image = dot_product(matrix + other * n, vectors + one * n, size);
                worst = fmax(worst, fabs(image - values[one] * vectors[one * n + other]));
                worst = fmax(worst, fabs(dot_product(vectors + one * n, vectors + other * n, size) - (one == other)));
            }
        CU_ASSERT(worst < 1e-12);
        gsl_matrix_view view = gsl_matrix_view_array(matrix, n, n);
        gsl_vector_view found = gsl_vector_view_array(expected, n);
        gsl_eigen_symm_workspace *workspace = gsl_eigen_symm_alloc(n);
        gsl_eigen_symm(&view.matrix, &found.vector, workspace);
        gsl_eigen_symm_free(workspace);
        number_sort(values, n);
        number_sort(expected, n);
        for (int at = 0; at < size; at++)
            CU_ASSERT(fabs(values[at] - expected[at]) < 1e-12);
    }
}

static void axes_are_a_square_root_that_can_always_be_undone(void)
{
    for (int rank = 0; rank <= 8; rank += 4) {
        double matrix[MOST * MOST], unit[5] = {1}, once[5], twice[5], back[5];
        struct axes axes;
        make_covariance(5, rank, matrix);
        axes_init(&axes, 5);
        axes_fit(&axes, matrix);
        axes_stretch(&axes, unit, once);
        axes_stretch(&axes, once, twice);
        axes_whiten(&axes, once, back);
        for (int at = 0; at < 5; at++)
            CU_ASSERT(fabs(twice[at] - matrix[at]) < 1e-12 && fabs(back[at] - unit[at]) < 1e-6);
        axes_free(&axes);
    }
}

SUITE(eigen, TEST(eigenvalues_are_gsls_and_vectors_belong_to_them),
      TEST(axes_are_a_square_root_that_can_always_be_undone));
