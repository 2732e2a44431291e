/* What a results file keeps of a search's several objectives, and of its requirements. For io/results/search.c. */
#ifndef IO_RESULTS_CRITERIA_H
#define IO_RESULTS_CRITERIA_H

#include "io/results/search.h"

void criteria_lay_out(struct layout *layout, const struct field *config);

/* The values of some configs that have been told. The validation's have none of their own. */
int criteria_write_configs(struct results *results, const struct search *search, struct range configs,
                           struct error *err);

/* The front, and how the best config fares. `best` is NULL if there is none. */
int criteria_write_answer(struct results *results, const struct search *search, const uint64_t *best,
                          struct error *err);

#endif
