/* `drove show`, in its two forms. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "io/results/overview.h"

struct showing {
    struct results *results;
    struct overview overview;
    uint64_t rows;               /* the most configs, notes and ranks to list */
    struct summarised *reducers; /* those to list */
    int reducer_count;
};

void show_as_text(const struct showing *showing);
void show_as_json(const struct showing *showing);

#endif
