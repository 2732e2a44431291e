/* A comparison with a constant, such as ">= 500", on host and device alike. */
#ifndef REDUCE_CONDITION_H
#define REDUCE_CONDITION_H

#include "common/portable.h"

enum comparison { AT_MOST, AT_LEAST, EQUAL_TO, OTHER_THAN, LESS_THAN, MORE_THAN };

struct condition {
    double threshold;
    uint32_t comparison, padding;
};

/* NaN meets no condition. */
DROVE_INLINE bool condition_holds(struct condition condition, double value)
{
    switch (condition.comparison) {
    case AT_MOST:
        return value <= condition.threshold;
    case AT_LEAST:
        return value >= condition.threshold;
    case EQUAL_TO:
        return value == condition.threshold;
    case OTHER_THAN:
        return value < condition.threshold || value > condition.threshold;
    case LESS_THAN:
        return value < condition.threshold;
    default:
        return value > condition.threshold;
    }
}

#endif
