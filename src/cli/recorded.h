/* The study that a results file records. */
#ifndef CLI_RECORDED_H
#define CLI_RECORDED_H

#include "base/tree.h"
#include "cli/options.h"
#include "io/results/results.h"
#include "run/study.h"

struct recorded_spec {
    const char *text, *model;
    struct node *root;
    bool has_model_file; /* rather than a built-in model or a command */
};

/* The tree is kept in the arena. */
int recorded_spec(struct results *results, struct arena *arena, struct recorded_spec *spec, struct error *err);

/* Fill a zeroed study. A file may come from anyone, so nothing in it is compiled or started without --trust. */
int recorded_study(struct results *results, const struct arguments *arguments, struct study *study, struct error *err);

#endif
