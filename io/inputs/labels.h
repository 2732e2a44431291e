/* Matching the labels of a file's rows or columns to those of a named axis. */
#ifndef IO_INPUTS_LABELS_H
#define IO_INPUTS_LABELS_H

#include "base/names.h"

#include <stdbool.h>

/* Whether they only number the rows or columns in order, as 0, 1, 2 from pandas, or 1, 2, 3 or V1, V2, V3 from R. */
bool labels_count_up(struct names labels);

/* Whether the given labels are the wanted ones in some order. If so, and `order` is not NULL, order[k] is where the
 * wanted label k is among them.
 *
 * Failing an exact match, case and punctuation do not count, so that R's X0.17 is 0-17. Failing that, groups such as
 * [0,18) and 0-17 are matched by the number that they start at. */
bool labels_match(struct names wanted, struct names given, int *order);

/* The first few, for a message. */
struct label_list {
    char text[200];
};

struct label_list labels_list(struct names labels);

#endif
