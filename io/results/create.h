/* Making a results file. HDF5 has no journal, so the file's whole shape is fixed and its space reserved before it gets
 * its name. After that only raw data is written, and no kill can leave it unreadable. */
#ifndef IO_RESULTS_CREATE_H
#define IO_RESULTS_CREATE_H

#include "io/results/layout.h"
#include "io/results/results.h"

enum creation_mode {
    CREATE_NEW,
    CREATE_REPLACING,
    CREATE_GROWING /* from the file at `path`, whose runs and records it takes over */
};

/* What else goes into the file before it has its name. Either function may be NULL. */
struct draft_filler {
    int (*fill)(void *context, struct results *draft, struct error *err);
    void (*abandon)(void *context); /* after a failure, while the draft is still there */
    void *context;
};

/* For one process, holding the file's lock. A large file takes a while, so `must_stop` is asked now and then, and gives
 * EXIT_STOPPED. Then, or on failure, whatever was at `path` is untouched. */
int results_create(const struct layout *layout, const char *path, enum creation_mode mode, bool (*must_stop)(void),
                   struct draft_filler filler, struct error *err);

/* The same for a whole study's new file, which is left as a draft for late_fill.h to finish. */
int results_create_unfilled(const struct layout *layout, const char *draft, const char *path, bool (*must_stop)(void),
                            struct error *err);

#endif
