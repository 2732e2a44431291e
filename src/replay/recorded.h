/* The study that a results file records. */
#ifndef REPLAY_RECORDED_H
#define REPLAY_RECORDED_H

#include "base/tree.h"
#include "io/results/results.h"
#include "run/study.h"

struct recorded_spec {
    const char *text, *model;
    struct node *root;
    bool has_model_file; /* rather than a built-in model or a command */
};

/* The tree is kept in the arena. */
int recorded_spec(struct results *results, struct arena *arena, struct recorded_spec *spec, struct error *err);

/* A file that the user gives in place of what the results hold. */
struct given_file {
    const char *name; /* of an input */
    const char *path;
    struct place place;
};

struct recorded_options {
    struct given_file model; /* with no path if none is given */
    const struct given_file *inputs;
    int input_count;
    bool is_trusted;
};

/* Fill a zeroed study. A file may come from anyone, so nothing in it is compiled or started without --trust. */
int recorded_study(struct results *results, const struct recorded_options *options, struct study *study,
                   struct error *err);

#endif
