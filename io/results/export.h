/* A results file's tables as CSV, streamed. Every number reads back as the same double. */
#ifndef IO_RESULTS_EXPORT_H
#define IO_RESULTS_EXPORT_H

#include "base/names.h"
#include "io/results/results.h"

#include <stdio.h>

/* The first is the default. */
struct names export_table_names(void);

int results_export(struct results *results, int table, FILE *out, struct error *err);

#endif
