#include "measure/condition.h"

#include "base/alloc.h"
#include "base/number.h"

#include <string.h>

/* In the order of enum comparison, which puts the longer signs first. */
static const char *const signs[] = {"<=", ">=", "==", "!=", "<", ">"};

bool condition_parse(struct condition *condition, const char *text)
{
    text += strspn(text, " ");
    for (int at = 0; at < COUNT_OF(signs); at++) {
        size_t length = strlen(signs[at]);
        if (strncmp(text, signs[at], length) == 0) {
            condition->comparison = (enum comparison)at;
            return number_parse(text + length + strspn(text + length, " "), &condition->threshold);
        }
    }
    return false;
}

const char *condition_sign(struct condition condition)
{
    return signs[condition.comparison];
}

bool condition_holds(struct condition condition, double value)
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
    case MORE_THAN:
        return value > condition.threshold;
    }
    return false;
}
