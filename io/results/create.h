/* Making a results file. HDF5 has no journal, so the file's whole shape is fixed and its space reserved before it gets
 * its name. After that only raw data is written, and no kill can leave it unreadable. */
#ifndef IO_RESULTS_CREATE_H
#define IO_RESULTS_CREATE_H

#include "io/results/layout.h"

/* For one process, holding the file's lock. On failure whatever was at `path` is untouched. */
int results_create(const struct layout *layout, const char *path, bool replace, struct error *err);

#endif
