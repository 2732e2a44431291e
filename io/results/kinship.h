/* How a study stands to the one that a file holds, going by their resolved specs. The model's own text, and a
 * command's files, are for the caller to compare. */
#ifndef IO_RESULTS_KINSHIP_H
#define IO_RESULTS_KINSHIP_H

struct kinship {
    enum {
        KIN_SAME,
        KIN_GROWN, /* it has every run of the file's, and more replicates, blocks or evaluations */
        KIN_OTHER
    } degree;
    char change[500]; /* the first, unless they are the same */
};

/* `whose` says which has the given spec, as in "this one". */
struct kinship kinship_of(const char *kept, const char *given, const char *whose);

#endif
