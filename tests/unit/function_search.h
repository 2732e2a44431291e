/* Searching a function, with no model run. The spec is read as a user's is, on the model `knobs`. */
#ifndef TESTS_FUNCTION_SEARCH_H
#define TESTS_FUNCTION_SEARCH_H

#include "search/search.h"
#include "tests/unit/unit.h"

/* Set each output that the search uses from a value for each factor. `seed` is the run's. NaN is a failed run. */
typedef void objective_function(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS]);

/* Take the study's search to its end. The caller destroys it. */
struct search *function_search_run(const struct study *study, objective_function *function);

/* The cells of one of the method's tables, as a results file would have them. The caller frees them. */
double *function_search_table(const struct search *search, const char *name) __attribute__((returns_nonnull));

#endif
