/* A comparison with a constant as text, such as ">= 500". */
#ifndef MEASURE_CONDITION_H
#define MEASURE_CONDITION_H

#include "reduce/condition.h"

#include <stddef.h>

#define CONDITION_SIGNS "<>=!"

bool condition_parse(struct condition *condition, const char *text);
/* Where the last comparison in a text begins, or 0 if it has none. A name before it may hold one of its own. */
size_t condition_find(const char *text);
const char *condition_sign(struct condition condition);

#endif
