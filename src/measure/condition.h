/* A comparison with a constant, such as ">= 500". */
#ifndef MEASURE_CONDITION_H
#define MEASURE_CONDITION_H

#include <stdbool.h>

#define CONDITION_SIGNS "<>=!"

enum comparison { AT_MOST, AT_LEAST, EQUAL_TO, OTHER_THAN, LESS_THAN, MORE_THAN };

struct condition {
    enum comparison comparison;
    double threshold;
};

bool condition_parse(struct condition *condition, const char *text);
const char *condition_sign(struct condition condition);

/* NaN meets no condition. */
bool condition_holds(struct condition condition, double value);

#endif
