/* Reducers fold one stat's samples into one number for the run. All but `final` and `first` pass over samples that
 * are not finite. One with nothing to report gives NaN. Each kind is a file in reducers/, and a row in reducers.c. */
#ifndef MEASURE_REDUCER_H
#define MEASURE_REDUCER_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/names.h"
#include "measure/condition.h"

#include <stdint.h>

/* What the sampler keeps of every stat. The default reducers need no more, and so cost no call for a sample. */
struct totals {
    double last;           /* NaN before any sample */
    double low, high, sum; /* of the finite samples */
    uint32_t finite;       /* how many those are */
};

/* A reducer's own progress through one run. It starts zeroed. */
struct fold {
    double value, spare[2];
    uint32_t seen;
};

struct reducer {
    const char *name; /* STAT:KIND, the dataset's name */
    const char *kind; /* the part after the colon, spelled one way */
    int stat;
    bool asked_for; /* not merely a default */
    /* Take a sample. NULL if the stat's totals are enough. */
    void (*push)(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value);
    /* NULL for the fold's value, or NaN if that has seen nothing. */
    double (*result)(const struct reducer *reducer, const struct fold *fold, const struct totals *totals);
    /* What the suffixes below set. */
    struct condition condition;
    uint32_t from, to; /* the ticks that it looks at */
};

/* What may follow a kind's name. */
struct reducer_suffix {
    const char *example, *advice;
    /* Returns the text as it is spelled in the dataset's name, or NULL if it cannot be read. */
    const char *(*parse)(struct reducer *reducer, char *text, struct arena *arena);
};

/* Such as @100..300, which may be left out, and >=500. */
extern const struct reducer_suffix reducer_window, reducer_comparison;

struct reducer_kind {
    /* As in struct reducer. */
    void (*push)(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value);
    double (*result)(const struct reducer *reducer, const struct fold *fold, const struct totals *totals);
    const struct reducer_suffix *suffix; /* or NULL */
    bool pushes_only_with_suffix;
};

struct names reducer_kind_names(void);
const struct reducer_kind *reducer_kind_at(int index);

/* `kind` is such as max, first>=500 or mean@100..300. Names are kept in the arena. */
int reducer_parse(struct reducer *reducer, int stat, const char *stat_name, const char *kind, struct place place,
                  struct arena *arena, struct error *err);

double reducer_result(const struct reducer *reducer, const struct fold *fold, const struct totals *totals);

#endif
