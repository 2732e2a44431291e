/* Which runs there are. A run is (config, replicate), its id is config * replicates + replicate, and any rank derives
 * its values and seed from that id alone, or in a search from that and the proposals. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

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

/* One of a config's values: a parameter, or the tick of a scheduled action. */
struct column {
    struct drove_param param; /* a tick's is an integer called action.NAME */
    double fixed;             /* where no factor varies it */
    double low, high;         /* over all configs */
    bool fixed_is_used;       /* by some block */
};

/* One [[action]] of the spec. */
struct scheduled_action {
    int action; /* in the model */
    uint32_t stream;
};

struct plan {
    struct column columns[MAX_COLUMNS]; /* the model's parameters, then a tick for each scheduled action */
    struct scheduled_action schedule[MAX_SCHEDULED];
    int param_count, scheduled_count;
    struct block *blocks;
    int block_count;
    uint64_t configs, replicates, root_seed;
    bool independent_seeds;
    struct proposals proposals;
};

/* Call order: plan_init, then set fixed values, scheduled actions and at least one block, then plan_finish. */
void plan_init(struct plan *plan, const struct drove_schema *schema);
/* `column_name` is action.NAME, and must outlive the plan. */
int plan_schedule_action(struct plan *plan, int action, const char *column_name, struct place place, struct error *err);
/* The seed of a sampled block that names none. */
uint64_t plan_design_seed(const struct plan *plan, int block);
int plan_finish(struct plan *plan, struct error *err);

static inline int plan_column_count(const struct plan *plan)
{
    return plan->param_count + plan->scheduled_count;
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
/* The same for checks that come before any run. A search gives a random config of its space. */
int plan_example(const struct plan *plan, uint64_t config, double *values);

/* List a config's scheduled actions as they fire: by tick, and at one tick in the spec's order. */
void plan_order_actions(const struct plan *plan, const double *values, int *order);

/* A run's replicate, counted on from those of the config that it evaluates again. */
uint64_t plan_replicate(const struct plan *plan, uint64_t run);

/* Never depends on the number of replicates, so adding more leaves the old runs as they were. */
uint64_t plan_seed(const struct plan *plan, uint64_t config, uint64_t replicate);
uint64_t plan_run_seed(const struct plan *plan, uint64_t run);

#endif
