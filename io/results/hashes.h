/* The record of the files that a command depends on, or of what $DROVE_CFLAGS added to a user's model. A job rewrites
 * it as it learns which of a command's are output. */
#ifndef IO_RESULTS_HASHES_H
#define IO_RESULTS_HASHES_H

#include "io/results/layout.h"
#include "io/results/results.h"

#define FILE_HASHES "provenance/file_hashes"

/* The first entry for a user's model, which tells one that had no build dependencies from one with no record. */
#define BUILD_DEPS_HEADING "$DROVE_CFLAGS"

void hashes_lay_out(struct layout *layout);

/* Add the recorded files to a list. There are none for a built-in model, or in the first release's files. */
int hashes_read(struct results *results, struct depends *depends, struct error *err);

/* Each does nothing to a file that has no place for them. */
int hashes_write(struct results *results, const char *lines, struct error *err);
int hashes_carry(struct results *from, struct results *to, struct error *err);

#endif
