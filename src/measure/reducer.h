/* Reducers fold one stat's samples into one number for the run. This names them, and kernels/reduce/kinds.h has what
 * they compute. */
#ifndef MEASURE_REDUCER_H
#define MEASURE_REDUCER_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/names.h"
#include "measure/condition.h"
#include "reduce/fold.h"

struct reducer {
    const char *name; /* STAT:KIND */
    /* If it is one of a row of reducers, one for each element of a vector: the name of the dataset that they share. */
    const char *vector_name;
    const char *kind; /* the part after the colon, spelled one way */
    bool asked_for;   /* not merely a default */
    struct reducer_rule rule;
};

static inline const char *reducer_dataset_name(const struct reducer *reducer)
{
    return reducer->vector_name ? reducer->vector_name : reducer->name;
}

/* Whether STAT:KIND is a first-passage time, which a run that never gets there lacks. */
bool reducer_is_passage(const char *name);

struct names reducer_kind_names(void);
/* Of what must follow a kind's name, such as @50 or >=500. Empty if nothing must. */
const char *reducer_kind_example(int index);

/* `kind` is such as max, first>=500 or mean@100..300. Names are kept in the arena. */
int reducer_parse(struct reducer *reducer, int stat, const char *stat_name, const char *kind, struct place place,
                  struct arena *arena, struct error *err);

#endif
