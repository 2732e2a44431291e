/* Trying a user's model on every back end, to see that it gives the same results. Each trial is a whole `drove run` in
 * a process of its own, so a crash ends only that. */
#ifndef MODEL_TOOLS_CHECK_H
#define MODEL_TOOLS_CHECK_H

#include "base/error.h"

struct model_check_options {
    const char *path;
    const char *const *run_options; /* words for `drove run`; with none, a short study is made up */
    int run_option_count;
    /* Called after each trial. `verdict` is ok, FAILED or skipped. `problem` and `output` may be empty. */
    void (*report)(const char *verdict, const char *title, const char *problem, const char *output);
};

/* Returns EXIT_SOME_RUNS if a trial failed. */
int model_check(const struct model_check_options *options, struct error *err);

#endif
