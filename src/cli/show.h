/* `drove show`, in its two forms. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "cli/json.h"
#include "io/results/overview.h"

struct showing {
    struct results *results;
    struct overview overview;
    uint64_t rows;               /* the most configs, notes and ranks to list */
    struct summarised *reducers; /* those to list */
    int reducer_count;
    const struct verdicts *verdicts; /* on sensitivity, or NULL */
};

void show_as_text(const struct showing *showing);
void show_as_json(const struct showing *showing);

/* These do nothing unless the file has sensitivity indices. Gather once the reducers are chosen. */
int show_sensitivity_gather(struct showing *showing, struct error *err);
void show_sensitivity_as_text(const struct showing *showing);
void show_sensitivity_as_json(const struct showing *showing, struct json *json);

#endif
