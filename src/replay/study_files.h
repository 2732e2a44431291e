/* The files that make a recorded study again: its spec, and those that the spec names. */
#ifndef REPLAY_STUDY_FILES_H
#define REPLAY_STUDY_FILES_H

#include "io/results/results.h"

/* Its texts last as long as the results are open. */
struct study_files {
    struct study_file {
        const char *name, *text; /* no text if the results hold only its hash */
    } * files;                   /* the spec comes first */
    int count;
};

/* Fill a zeroed list. Each file that the user must supply is a line of `warnings`. */
int study_files_gather(struct results *results, struct study_files *list, struct text *warnings, struct error *err);

/* Write them in a new folder, and add a line to `paths` for each, escaped for a terminal. */
int study_files_write(const struct study_files *list, const char *folder, struct text *paths, struct error *err);

#endif
