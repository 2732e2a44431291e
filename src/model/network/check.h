/* Whether a plan suits the generators of its networks. */
#ifndef MODEL_NETWORK_CHECK_H
#define MODEL_NETWORK_CHECK_H

#include "base/text.h"
#include "model/input.h"
#include "plan/plan.h"

/* Where a generated network, or one layer of it, finds its values. The first `counts` of them add up to its nodes. */
struct network_columns {
    int counts, degree, generator, shape;
};

/* `sequence` is the input of degrees. */
int network_check_generator(const struct plan *plan, struct network_columns columns, const struct input *sequence,
                            struct error *err);

/* For any model, once its plan is finished. It refuses to vary a parameter of generators that no config uses. A study
 * then records only those parameters and choices that it has a use for, so adding a generator changes no other file. */
int network_settle_plan(const struct drove_schema *schema, const struct input *inputs, struct plan *plan,
                        struct text *warnings, struct error *err);

#endif
