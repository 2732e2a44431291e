/* The breaking point: the tightest level spacing at which a timetable still holds. */
#ifndef LOAD_BREAKING_POINT_H
#define LOAD_BREAKING_POINT_H

#include "base/error.h"

#include <stdbool.h>

enum { BREAKING_POINT_MAX_PROBES = 64 };

struct probe {
    double spacing_s;
    double lateness_s; /* the median, over three trials, of the jobs' mean lateness */
    bool holds;        /* that is no more than one spacing */
};

struct breaking_point {
    double spacing_s; /* the tightest that held; one at most 2% tighter broke */
    int probe_count;
    struct probe probes[BREAKING_POINT_MAX_PROBES];
};

/* Runs one trial at a spacing, and gives the jobs' mean lateness. */
typedef int breaking_point_trial(void *context, double spacing_s, double *lateness_s, struct error *err);

/* Double or halve `guess_s` until the outcome changes, and then bisect. */
int breaking_point_find(breaking_point_trial *trial, void *context, double guess_s, struct breaking_point *point,
                        struct error *err);

#endif
