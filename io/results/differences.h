/* The group compare/: how each config's reducers differ from those of its baseline. */
#ifndef IO_RESULTS_DIFFERENCES_H
#define IO_RESULTS_DIFFERENCES_H

#include "io/results/layout.h"
#include "io/results/results.h"
#include "measure/difference.h"

#define COMPARE_GROUP "compare/"
#define COMPARE_BASELINE "compare/baseline:config"
#define COMPARE_IS_PAIRED "compare/baseline:is_paired"

void differences_lay_out(struct layout *layout);

/* Of these configs, once every run is done. Does nothing in a file that compares nothing. */
int differences_write(struct results *results, struct range configs, struct error *err);

/* The parts for a reducer, which may be an element of a vector. False if the file has none. */
bool differences_find(struct results *results, const struct array *reducer, struct array *parts[DIFFERENCE_PARTS]);

#endif
