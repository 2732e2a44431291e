/* A way of searching. It proposes points of the unit cube, one for each config, and is told of configs in their order.
 * It knows no clock and must not look at the budget, so a larger budget carries on the same course. With a lookahead
 * it is asked for more before all that it proposed has been told. Each is a file in methods/, and a row in methods.c.
 */
#ifndef SEARCH_METHOD_H
#define SEARCH_METHOD_H

#include "base/text.h"
#include "search/history.h"
#include "search/rng.h"

/* After this many points that were taken already or break a constraint, the config gets a random new one instead. */
enum { MAX_ATTEMPTS = 32, MAX_TABLES = 24 };

struct proposal {
    struct rng rng;
    int attempt; /* for this config, from 0 */
    /* The method's answer. A point is brought into [0, 1). */
    enum origin origin;
    double *point;
    uint64_t first; /* in place of a point, for ORIGIN_REEVALUATION: a first evaluation */
};

enum offer {
    OFFER_MADE,
    OFFER_LATER, /* which ends the batch; only while some config has not been told */
    OFFER_NEVER  /* as the method has finished */
};

/* A dataset under search/. An axis is `config`, `factor`, or an earlier table that has a length. */
struct search_table {
    const char *name, *about;
    uint64_t length;     /* of an axis, whose cells count from 0 */
    const char *axes[2]; /* none for a scalar */
    bool is_whole;       /* int64, not float64 */
};

struct method {
    const char *name;
    /* The keys of [search.NAME]. */
    const struct drove_param *settings;
    int setting_count;
    uint64_t batch_size, lookahead; /* unless the spec says */
    uint64_t most_evaluations;      /* or 0 for MAX_EVALUATIONS */
    bool trades_off;                /* several `objectives`, in place of one */
    bool is_blind;                  /* to outcomes, so that any lookahead gives the same course */
    bool has_axes;                  /* x_axis and y_axis, and then it needs no objective */
    bool samples_posterior; /* so that it minimises, seeds are independent, and two candidates may have one config */
    bool needs_likelihood;  /* as its objective: the distance of one run, in a form that is one */

    /* All but propose may be NULL. This one refuses settings that do not fit together, fills in those whose
     * default depends on the rest, and says whether the search re-evaluates. */
    int (*check)(struct search_options *options, struct place place, struct error *err);
    /* Adds a line for what is allowed, but unlikely to give an answer. */
    void (*warn)(const struct search_options *options, struct text *warnings);
    /* The history, with its options, outlives the state. */
    void *(*create)(const struct history *history);
    void (*destroy)(void *state);
    /* For the config history->asked. Called again, with the next attempt, if the point is taken. */
    enum offer (*propose)(void *state, const struct history *history, struct proposal *proposal);
    /* The config history->asked - 1 has been added, with the last point proposed or else with ORIGIN_RANDOM. */
    void (*accept)(void *state, const struct history *history);
    /* The config history->told - 1 has been told. */
    void (*tell)(void *state, const struct history *history);
    /* Replace each told config's cost by an estimate that allows for noise, without changing the course. */
    void (*smooth)(const void *state, const struct history *history, double *costs);

    /* List up to MAX_TABLES, and return how many. */
    int (*describe)(const struct search_options *options, struct search_table *tables);
    /* Give a table that is no axis, as things stand, without changing the course. Cells start as NaN, or -1 if whole.
     */
    void (*fill)(void *state, const struct history *history, int table, double *cells);
};

struct names method_names(void);
const struct method *method_at(int index);

#endif
