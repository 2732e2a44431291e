#include "load/breaking_point.h"

#include "base/number.h"

#include <math.h>

#define PRECISION 1.02

static int probe(breaking_point_trial *trial, void *context, struct probe *result, struct error *err)
{
    double late[3];
    for (int at = 0; at < 3; at++) {
        int rc = trial(context, result->spacing_s, &late[at], err);
        if (rc)
            return rc;
    }
    result->lateness_s = median_of_three(late[0], late[1], late[2]);
    result->holds = result->lateness_s <= result->spacing_s;
    return 0;
}

int breaking_point_find(breaking_point_trial *trial, void *context, double guess_s, struct breaking_point *point,
                        struct error *err)
{
    double broke_s = 0, held_s = INFINITY, spacing_s = guess_s;
    for (point->probe_count = 0; held_s > broke_s * PRECISION;) {
        if (point->probe_count == BREAKING_POINT_MAX_PROBES)
            return error_of_machine(err, "no breaking point was found in %d probes", BREAKING_POINT_MAX_PROBES);
        struct probe *next = &point->probes[point->probe_count++];
        next->spacing_s = spacing_s;
        int rc = probe(trial, context, next, err);
        if (rc)
            return rc;
        *(next->holds ? &held_s : &broke_s) = spacing_s;
        if (isinf(held_s))
            spacing_s *= 2;
        else
            spacing_s = broke_s > 0 ? sqrt(broke_s * held_s) : spacing_s / 2;
    }
    point->spacing_s = held_s;
    return 0;
}
