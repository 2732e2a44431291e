/* Numbers such as -9999 that stand for a missing value: those that a spec lists, and those that only look like one. */
#ifndef IO_INPUTS_MISSING_H
#define IO_INPUTS_MISSING_H

#include "io/inputs/file_keys.h"

/* Programs print the lowest float to any number of digits, so vast codes need only agree to six. */
bool missing_is_same(double value, double code);

/* Whether the cell is one of the list, as text or by its value, which is NaN if it has none. */
bool missing_lists(struct names codes, const char *cell, double value);

/* What has been seen of one column. Zeroed at the start. */
struct missing_watch {
    bool has_others, has_negatives, has_fractions;
    double largest; /* in size, of the other values */
    struct suspect {
        double value;
        int line; /* 0 if there is none */
    } lowest, highest, small;
};

void missing_watch(struct missing_watch *watch, const struct file_keys *keys, double value, int line);

/* The value that is most like a code and stands apart from the others, or NULL. Among counts, -1 and -9 may be one. */
const struct suspect *missing_suspect(const struct missing_watch *watch, bool may_be_counts);

/* Fail if there is such a value, unless the keys have settled it. `what` names the column. */
int missing_check(const struct suspect *suspect, const struct file_keys *keys, const char *path, const char *what,
                  struct error *err);

#endif
