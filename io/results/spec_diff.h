/* How a study stands to the one that a file holds, going by their resolved specs. The model's own text, and a
 * command's files, are for the caller to compare. */
#ifndef IO_RESULTS_SPEC_DIFF_H
#define IO_RESULTS_SPEC_DIFF_H

struct spec_diff {
    enum {
        SPEC_SAME,
        SPEC_GROWN, /* it has every run of the file's, and more replicates, blocks or evaluations */
        SPEC_OTHER
    } degree;
    char change[500]; /* the first, unless they are the same */
};

/* `whose` says which has the given spec, as in "this one". */
struct spec_diff spec_diff_of(const char *kept, const char *given, const char *whose);

#endif
