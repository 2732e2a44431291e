/* A file that an option such as --trace asks for. It replaces only an earlier file of its own sort, known by how it
 * begins, so that a slip on the command line cannot cost a spec or a results file. */
#ifndef IO_RESULTS_SIDE_FILE_H
#define IO_RESULTS_SIDE_FILE_H

#include "base/error.h"

#include <stdio.h>

struct side_file {
    const char *path; /* NULL if none was asked for */
    const char *opening;
    struct place place;
};

/* Before the work starts: whether it could be written, and differs from `other_path`, which `other_option` gave and may
 * be NULL. Writes nothing. */
int side_file_check(const struct side_file *side, const char *other_option, const char *other_path, struct error *err);

int side_file_open(const struct side_file *side, FILE **file, struct error *err);
/* Fails if any write did. */
int side_file_close(const struct side_file *side, FILE *file, struct error *err);

#endif
