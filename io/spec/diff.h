/* How a study stands to the one that a file holds. Their resolved specs are parsed and compared value by value, so the
 * order of keys, the layout and the spelling of numbers do not count. The model's own text, and a command's files, are
 * for the caller to compare. */
#ifndef IO_SPEC_DIFF_H
#define IO_SPEC_DIFF_H

#include "base/alloc.h"

#include <stdint.h>

struct spec_diff {
    enum spec_relation {
        SPEC_SAME,
        SPEC_GROWN, /* it has every run of the file's, and more replicates, blocks or evaluations */
        SPEC_OTHER
    } relation;
    char change[500]; /* the first that makes it so, unless they are the same */
};

/* `whose` says which has the given spec, as in "this one". */
struct spec_diff spec_diff_of(const char *kept, const char *given, const char *whose);

/* SPEC_OTHER unless the same config and seed make the same run in both, with the same samples and kept files. */
struct spec_diff spec_diff_of_runs(const char *kept, const char *given, const char *whose);

/* A hash of what was read from each of an input's files, by their labels. That of an input which is no factor is NULL.
 */
void spec_hash_input_files(const char *spec, const char *input, const char *const *labels, int count, uint64_t *hashes);

#endif
