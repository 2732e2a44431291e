/* The options of `drove load`. */
#ifndef CLI_LOAD_REQUEST_H
#define CLI_LOAD_REQUEST_H

#include "cli/options.h"
#include "load/graph.h"
#include "load/trial.h"

struct load_request {
    struct recipe recipe;
    bool is_preset; /* no option has changed its rules */
    uint64_t nodes, seed, graphs;
    uint64_t threads;             /* 0 for one per core */
    struct trial_options options; /* not yet calibrated */
    bool seeks_breaking_point, no_pin, as_json;
    const struct option_given *dot, *trace; /* or NULL */
};

int load_request_read(struct load_request *request, const struct arguments *arguments, struct error *err);

#endif
