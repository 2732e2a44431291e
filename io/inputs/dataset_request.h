/* What a spec asks of an HDF5 or netCDF file. io/datasets answers it, so that specs can be read without HDF5. */
#ifndef IO_INPUTS_DATASET_REQUEST_H
#define IO_INPUTS_DATASET_REQUEST_H

#include "base/alloc.h"
#include "base/names.h"

#include <stdbool.h>

struct dataset_request {
    const char *path;
    struct place place;
    const char *name;     /* of the input */
    const char *dataset;  /* or NULL, for the one that has the input's name */
    struct names columns; /* of a table, or none */
    const char *axes[2];  /* of its rows and columns, or NULL */
    bool may_have_gaps;
};

/* Give the numbers as CSV, with a row and a column of labels, or NULL if the file is neither HDF5 nor netCDF. From
 * there on they are checked, sent to other processes and recorded as any other input is. */
typedef int dataset_reader(const struct dataset_request *request, struct arena *arena, char **text, struct error *err);

#endif
