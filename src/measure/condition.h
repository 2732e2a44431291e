/* A comparison with a constant as text, such as ">= 500". */
#ifndef MEASURE_CONDITION_H
#define MEASURE_CONDITION_H

#include "reduce/condition.h"

#define CONDITION_SIGNS "<>=!"

bool condition_parse(struct condition *condition, const char *text);
const char *condition_sign(struct condition condition);

#endif
