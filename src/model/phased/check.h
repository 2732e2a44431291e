/* What the checks of a plan share. phased_check() in phased.h calls them all. */
#ifndef MODEL_PHASED_CHECK_H
#define MODEL_PHASED_CHECK_H

#include "model/phased/phased.h"

struct checking {
    const struct drove_model *model;
    const struct plan *plan;
    const struct column *columns;
    const struct input *inputs;
    struct text *warnings;
    struct error *err;
};

/* The highest value of each parameter in any config. */
void check_find_highest(const struct checking *checking, double values[DROVE_MAX_PARAMS]);

/* Each layer's edge list or generator, and the room for them all. */
int check_network(const struct checking *checking);

#endif
