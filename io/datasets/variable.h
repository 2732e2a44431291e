/* The values of one dataset, as netCDF's conventions mean them. */
#ifndef IO_DATASETS_VARIABLE_H
#define IO_DATASETS_VARIABLE_H

#include "base/alloc.h"

#include <hdf5.h>
#include <stdbool.h>

/* It has one or the other, in the order of the file. */
struct variable {
    size_t count;
    double *numbers; /* unpacked, and NaN where they are missing */
    const char **words;
};

/* Read a dataset, or one member of a compound one if `member` is not NULL. Returns NULL, or else what is wrong, as
 * words to follow its name. The crash guard must be on. */
const char *variable_read(hid_t dataset, const char *member, struct arena *arena, struct variable *variable);

/* A dataset of labels, or a count of 0 if it has none to give. */
struct variable variable_as_labels(hid_t dataset, struct arena *arena);

/* The coordinates along one dimension, or a count of 0 if it has none. */
struct variable variable_coordinates(hid_t dataset, int dimension, struct arena *arena);

#endif
