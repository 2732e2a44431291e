/* Reducers fold one stat's samples into one number for the run. All but `final` and `first` pass over samples that
 * are not finite. One with nothing to report gives NaN. */
#ifndef MEASURE_REDUCER_H
#define MEASURE_REDUCER_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/names.h"
#include "measure/condition.h"

#include <stdint.h>

/* A reducer's progress through one run. It starts zeroed. */
struct fold {
    double value, extreme;
    uint32_t seen;
};

struct reducer {
    const char *name; /* STAT:KIND, the dataset's name */
    const char *kind; /* the part after the colon, spelled one way */
    int stat;
    bool asked_for; /* not merely a default */
    void (*push)(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value);
    bool averages;
    struct condition condition; /* of `first` */
    uint32_t from, to;          /* the ticks that it looks at */
};

struct names reducer_kind_names(void);

/* `kind` is final, min, max, mean, argmax, argmin, first>=500 or mean@100..300. Names are kept in the arena. */
int reducer_parse(struct reducer *reducer, int stat, const char *stat_name, const char *kind, struct place place,
                  struct arena *arena, struct error *err);

double reducer_result(const struct reducer *reducer, const struct fold *fold);

#endif
