/* The whole of a load test: grow each graph, run it on pinned workers, and check it against a serial pass. */
#ifndef LOAD_LOAD_TEST_H
#define LOAD_LOAD_TEST_H

#include "base/text.h"
#include "io/results/side_file.h"
#include "load/breaking_point.h"
#include "load/graph.h"
#include "load/trial.h"

struct load_request {
    struct recipe recipe;
    bool is_preset; /* no option has changed its rules */
    uint64_t nodes, seed, graphs;
    uint64_t threads;             /* 0 for one per core */
    struct trial_options options; /* not yet calibrated */
    bool seeks_breaking_point, no_pin, as_json;
    struct side_file dot, trace;
};

/* Of the last graph that was run. */
struct load_findings {
    const struct load_request *request;
    int workers;
    bool is_pinned;
    uint64_t graphs; /* that have been run */
    struct graph *graph;
    uint64_t serial_hash;
    struct trial_options options;
    struct trial_report trial;
    struct breaking_point breaking_point; /* if one was sought */
};

/* `report` is called at the end, or for a graph whose jobs went wrong. Doubts go to `warnings`, a line each. */
int load_test_run(const struct load_request *request, void (*report)(const struct load_findings *findings),
                  struct text *warnings, struct error *err);

#endif
