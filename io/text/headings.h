/* Tables whose headings name their columns: passing over titles and index columns, and matching the rest to names. */
#ifndef IO_TEXT_HEADINGS_H
#define IO_TEXT_HEADINGS_H

#include "base/names.h"
#include "io/text/csv.h"

#include <stdint.h>

struct headings {
    struct names names;
    struct names indices; /* what a column that numbers the rows may be called, besides what pandas and R call it */
    int *meanings;        /* the caller's, with room for every name. Gets the name of each column after the skipped */
    int skipped, count;
};

/* The name that a heading means, in any case and with blanks for underscores, or -1. */
int headings_match(struct names names, const char *heading);

/* Whether pandas or R would put this above the column that numbers the rows. */
bool headings_is_index(const char *heading);

/* Read on to the first row that holds one of the names. `what` is what they are, such as "parameter". */
int headings_find(const struct headings *headings, struct csv *csv, const char *what, struct error *err);

/* Take the latest row as the headings. Fails on one that is unknown or repeated. */
int headings_read(struct headings *headings, const struct csv *csv, struct error *err);

/* Find the first named cell of the latest row, which has `rows_before` rows of values above it. Fails if the row is too
 * long, but not if it is short. */
int headings_align(const struct headings *headings, const struct csv *csv, uint64_t rows_before, int *first,
                   struct error *err);

#endif
