/* Which runs there are. A run is (config, replicate), its id is config * replicates + replicate, and any rank derives
 * its values and seed from that id alone, or in a search from that and the proposals. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "base/text.h"
#include "plan/design.h"
#include "plan/proposals.h"

enum {
    MAX_SCHEDULED = 256,
    MAX_COLUMNS = DROVE_MAX_PARAMS + MAX_SCHEDULED,
    MAX_TICK = 2000000000,
    MAX_REPLICATES = 2000000000
};
#define MAX_RUNS 1000000000000U

#define ACTION_PREFIX "action."

/* What an input's column is called, and its file in the resolved spec and under provenance/. */
#define INPUT_PREFIX "input."

/* One of a config's values: a parameter, the tick of a scheduled action, a value that an action sets, a
 * variable that only formulas use, or which of an input's files it has. */
struct column {
    /* A tick's is an integer called action.NAME, and a file's a choice called input.NAME. That of a value which is set
     * is its parameter's, but called action.NAME.PARAM. */
    struct drove_param param;
    double fixed;     /* where no factor varies it */
    double low, high; /* over all configs */
    bool is_derived;
    bool fixed_is_used; /* by some block */
    bool is_left_out;   /* of the saved spec and the results file, as it has its default and nothing uses it */
};

/* One [[action]] of the spec. */
struct scheduled_action {
    int action; /* in the model, or SETS_PARAMS */
    uint32_t stream;
    /* The parameters that it sets, whose values are in so many columns from the first. */
    const int *params;
    int first_setting, setting_count;
};

enum { SETS_PARAMS = -1 };

/* A size or count that follows from which file an input has, in the blocks that do not vary it. */
struct implication {
    int param, column;
    const double *by_file; /* 0 for a file that says nothing of it */
    double least;          /* that the inputs which are not factors imply, or 0 */
};

struct plan {
    struct column columns[MAX_COLUMNS]; /* parameters, ticks, values that are set, variables, and then inputs */
    struct scheduled_action schedule[MAX_SCHEDULED];
    int param_count, scheduled_count, setting_count, variable_count, input_count;
    int kind_param_count;                        /* the first parameters, which shape a run's state */
    const struct formula *derived, *constraints; /* the first in the order that they are worked out */
    int derived_count, constraint_count;
    struct arena *arena; /* these two are needed only if there are formulas */
    struct text *warnings;
    const struct implication *implications; /* of those for one parameter, the largest counts */
    int implication_count;
    struct block *blocks;
    int block_count;
    uint64_t configs, replicates, root_seed;
    bool independent_seeds;
    bool small_seeds; /* from 1 to 2^31 - 1, which every language and generator takes */
    struct proposals proposals;
};

/* Call order: plan_init, then set fixed values, scheduled actions and at least one block, then plan_finish. */
void plan_init(struct plan *plan, const struct drove_schema *schema);
/* `column_name` is action.NAME, and must outlive the plan. */
int plan_schedule_action(struct plan *plan, int action, const char *column_name, struct place place, struct error *err);
/* Once every action is scheduled: add a column for a value that one sets, and after all those, for each input that is
 * a factor. `count` is the plan's count of that sort. The param's strings must outlive the plan. */
int plan_add_column(struct plan *plan, struct drove_param param, int *count, struct place place, struct error *err);
/* The seed of a sampled block that names none. */
uint64_t plan_design_seed(const struct plan *plan, int block);
int plan_finish(struct plan *plan, struct error *err);
/* The part of that which gives each column its `low`, `high` and `fixed_is_used`. */
void plan_bound_columns(struct plan *plan);

static inline int plan_column_count(const struct plan *plan)
{
    return plan->param_count + plan->scheduled_count + plan->setting_count + plan->variable_count + plan->input_count;
}

static inline bool plan_is_variable(const struct plan *plan, int column)
{
    int first = plan->param_count + plan->scheduled_count + plan->setting_count;
    return column >= first && column < first + plan->variable_count;
}

static inline uint64_t plan_runs(const struct plan *plan)
{
    return plan->configs * plan->replicates;
}

static inline bool column_varies(const struct column *column)
{
    return column->low != column->high;
}

/* The block that sensitivity indices come from, or NULL. */
const struct block *plan_analysed_block(const struct plan *plan);

/* Fill one value per column. Returns the config's block. A search's config must be among the proposals. */
int plan_config(const struct plan *plan, uint64_t config, double *values);
/* The same from the values that a search has given its factors. */
void plan_proposal(const struct plan *plan, const double *factors, double *values);
/* The same from an index of a block's design, whatever the constraints. */
void plan_place(const struct plan *plan, const struct block *block, uint64_t index, double *values);
/* The same for checks that come before any run. A search gives a random config of its space. */
int plan_example(const struct plan *plan, uint64_t config, double *values);

/* List a config's scheduled actions as they fire: by tick, and at one tick in the spec's order. */
void plan_order_actions(const struct plan *plan, const double *values, int *order);

/* Change a run's parameters as one action does, or as all do up to and including those of a tick. */
void plan_apply_settings(const struct scheduled_action *scheduled, const double *config, double *params);
void plan_apply_settings_until(const struct plan *plan, const double *config, uint32_t tick, double *params);

/* The one that varies a column, or NULL. */
const struct factor *plan_find_factor(const struct block *block, int column);

/* Whether some of a block's configs have a column's fixed value. */
bool plan_block_uses_fixed(const struct block *block, int column);

/* A run's replicate, counted on from those of the config that it evaluates again. */
uint64_t plan_replicate(const struct plan *plan, uint64_t run);

/* Never depends on the number of replicates, so adding more leaves the old runs as they were. */
uint64_t plan_seed(const struct plan *plan, uint64_t config, uint64_t replicate);
uint64_t plan_run_seed(const struct plan *plan, uint64_t run);

#endif
