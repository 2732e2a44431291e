/* Copying an HDF5 file whole, with its datasets stored in another way. Names, order, attributes and dimension scales
 * stay as they are, and so does what a user has added. */
#ifndef IO_RESULTS_REPACK_H
#define IO_RESULTS_REPACK_H

#include "io/results/results.h"

enum storage {
    STORAGE_CONTIGUOUS, /* as a job needs */
    STORAGE_COMPRESSED  /* in chunks, with the shuffle, deflate and Fletcher-32 filters that every HDF5 reader has */
};

/* Make the new file `draft`, which messages call `path`. It has no trailer of checksums yet. The caller removes it
 * after a failure. */
int results_repack(struct results *from, const char *draft, const char *path, enum storage storage, struct error *err);

#endif
