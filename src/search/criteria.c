#include "search/criteria.h"

#include "base/number.h"
#include "measure/condition.h"

#include <math.h>

/* Equality misses a strict bound by this much. */
#define LEAST_MISS 0x1p-60
#define MOST_MISS 0x1p100

double criterion_value_of(const struct output_options *criterion, double cost)
{
    return (criterion->maximizes ? -cost : cost) + 0.0;
}

double criterion_cost_of(const struct output_options *criterion, double value)
{
    return isfinite(value) ? criterion_value_of(criterion, value) : INFINITY;
}

bool requirement_is_met(const struct output_options *requirement, double cost)
{
    return condition_holds(requirement->condition, criterion_value_of(requirement, cost));
}

double requirement_excess(const struct output_options *requirement, double cost)
{
    return cost - criterion_cost_of(requirement, requirement->condition.threshold);
}

void requirement_write(const struct output_options *requirement, struct text *out)
{
    text_printf(out, "%s %s %s", requirement->reducer->name, condition_sign(requirement->condition),
                number_text(requirement->condition.threshold).text);
}

double requirements_miss(const struct search_options *options, const double *costs)
{
    double miss = 0;
    for (int at = 0; at < options->requirement_count; at++) {
        const struct output_options *requirement = search_requirement(options, at);
        double size = fabs(requirement->condition.threshold);
        if (!requirement_is_met(requirement, costs[at]))
            miss += fmax(requirement_excess(requirement, costs[at]) / (size > 0 ? size : 1), LEAST_MISS);
    }
    return miss;
}

double cost_of_missing(double miss)
{
    return isfinite(miss) ? LEAST_COST_OF_MISSING / LEAST_MISS * fmin(miss, MOST_MISS) : INFINITY;
}
