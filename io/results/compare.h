/* Comparing two results files bit for bit, in everything outside execution/ and provenance/. */
#ifndef IO_RESULTS_COMPARE_H
#define IO_RESULTS_COMPARE_H

#include "io/results/results.h"

/* Describe the first difference, or leave `difference` empty if there is none. What a file holds for a pending run or
 * an unfinished summary means nothing, and is passed over. */
int results_compare(struct results *a, struct results *b, struct text *difference, struct error *err);

#endif
