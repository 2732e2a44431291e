#include "run/outcome.h"

#include <stdlib.h>

const char *const status_names[STATUSES] = {"pending",   "ok",        "non_finite", "failed",
                                            "gpu_error", "timed_out", "not_needed"};
const char *const stop_reason_names[STOP_REASONS] = {"none", "steps", "condition", "fault", "timeout"};
const char *const backend_names[BACKENDS] = {"none", "cpu", "opencl"};

void outcome_destroy(struct outcome *outcome)
{
    if (!outcome)
        return;
    free(outcome->note);
    free(outcome->snapshots);
    free(outcome);
}

void outcome_list_add(struct outcome_list *list, struct outcome *outcome)
{
    struct outcome_list one = {
        outcome,        outcome, 1, outcome->status != STATUS_OK, (outcome->build_ms + outcome->wall_ms) / 1e3,
        outcome->weight};
    outcome->next = NULL;
    outcome_list_join(list, &one);
}

void outcome_list_join(struct outcome_list *list, struct outcome_list *from)
{
    if (!from->first)
        return;
    *(list->last ? &list->last->next : &list->first) = from->first;
    list->last = from->last;
    list->count += from->count;
    list->not_ok += from->not_ok;
    list->seconds += from->seconds;
    list->weight += from->weight;
    *from = (struct outcome_list){0};
}

void outcome_list_free(struct outcome_list *list)
{
    for (struct outcome *outcome = list->first, *next; outcome; outcome = next) {
        next = outcome->next;
        outcome_destroy(outcome);
    }
    *list = (struct outcome_list){0};
}
