/* Standard test functions, and the comparison of search methods on them at equal budgets. */
#ifndef TESTS_LANDSCAPES_H
#define TESTS_LANDSCAPES_H

#include "tests/unit/function_search.h"

/* Each has its usual range and a least value of 0, which is off the middle of the range so that no start is lucky. */
struct landscape {
    const char *name;
    double (*height)(const double *values, int factors);
    objective_function *run; /* the height, with any noise or failure */
    int factors;
    double reach;      /* each factor is from -reach to reach */
    const char *space; /* in place of that, or NULL */
};

enum {
    SPHERE_2,
    SPHERE_10,
    ROSENBROCK_2,
    ROSENBROCK_5,
    RASTRIGIN_2,
    RASTRIGIN_10,
    ACKLEY_5,
    NOISY_SPHERE_5,   /* plus a standard normal draw */
    FAILING_SPHERE_5, /* whose runs fail beyond 4 from the optimum, which is over 95% of the space */
    MIXED_6,          /* a real, a log-scaled, a stepped and a listed factor, an integer and a choice */
    LANDSCAPES
};
extern const struct landscape landscapes[LANDSCAPES];

struct contender {
    const char *algorithm;
    int budget;
    const char *keys; /* more of [search], such as "lookahead = 0\ngenetic.population = 8", or NULL */
};

/* With one replicate and independent seeds. The caller destroys it. */
struct study *landscape_study(const struct landscape *landscape, struct contender contender, int seed);

/* For each seed, the height without noise at the config that the search reports as best, or infinity if it has none. */
enum { SEEDS = 20 };
struct scores {
    double of_seed[SEEDS];
};
struct scores landscape_scores(const struct landscape *landscape, struct contender contender);

double scores_median(struct scores scores);
/* On how many seeds `one` is the lower. By chance it is 15 or more 2% of the time, and 17 or more 0.1%. */
int scores_below(struct scores one, struct scores other);

#endif
