/* What `drove load` found, for people or as JSON. */
#ifndef CLI_LOAD_REPORT_H
#define CLI_LOAD_REPORT_H

#include "cli/load_request.h"
#include "load/breaking.h"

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

void load_report_print(const struct load_findings *findings);

#endif
