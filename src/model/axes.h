/* The labels of a model's named axes, and the names of a vector stat's elements. */
#ifndef MODEL_AXES_H
#define MODEL_AXES_H

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "common/model.h"

/* NULL for a stat that is one number. */
const struct drove_named_axis *axes_of_stat(const struct drove_schema *schema, int stat);

/* The number that labels an element of a numeric axis: the one that a person would type, such as 0.3 for 3 × 0.1. */
double axis_value(const struct drove_named_axis *axis, int element);

/* One for each element, kept in the arena. */
const char **axis_labels(const struct drove_named_axis *axis, struct arena *arena);

/* The element that a label names, or else -1. An index from 0 names one too, unless some label is a number. */
int axis_find(struct names labels, const char *text);

/* Take apart an element's name, as in Infected[65+] or Infected[65+]:max. Sets the length of the vector's name, adds
 * the label, and returns what follows the brackets, or NULL if this names no element. */
const char *axis_split_element(const char *name, size_t *stem, struct text *label);

/* Check what a user has declared. */
int axes_check(const struct drove_schema *schema, struct place place, struct error *err);

#endif
