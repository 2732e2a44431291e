/* A parameter's values, to and from text. */
#ifndef PLAN_VALUE_H
#define PLAN_VALUE_H

#include "base/error.h"
#include "base/text.h"
#include "common/model.h"

/* Check the type and the range. Bools and labels may be in any case. */
int value_parse(const struct drove_param *param, const char *text, struct place place, double *value,
                struct error *err);

/* Add the value as value_parse() takes it. */
void value_write(const struct drove_param *param, double value, struct text *out);

/* The same as a JSON or TOML value. */
void value_write_literal(const struct drove_param *param, double value, struct text *out);

/* How many values a bool or a choice has; 0 for a number. */
int value_label_count(const struct drove_param *param);

/* The labels of a bool or a choice, separated by |; NULL for a number. */
const char *value_labels(const struct drove_param *param);

const char *value_type_name(const struct drove_param *param);

#endif
