#include "run/study.h"

#include "base/number.h"
#include "run/outcome.h"

#include <stdlib.h>

uint64_t study_run_memory(const struct study *study)
{
    double highest[DROVE_MAX_PARAMS];
    for (int at = 0; at < study->plan.param_count; at++)
        highest[at] = study->plan.columns[at].high;
    return kind_of(study->model)->memory(study->model, study->inputs, highest) + outcome_size(&study->measure) +
           study->snapshots.bytes;
}

int study_out_of_memory(const struct study *study, struct error *err)
{
    return error_of_machine(err, "out of memory: a run needs up to %s; use fewer threads or set --memory",
                            number_as_size((double)study_run_memory(study)).text);
}

void study_serialize(const struct study *study, struct text *serialized)
{
    parcel_add(serialized, bytes_of_text(&study->resolved));
    parcel_add(serialized, bytes_of_string(study->folder));
    parcel_add(serialized, bytes_of_text(&study->bundle));
    for (int at = 0; at < MAX_INPUTS; at++) {
        parcel_add(serialized, bytes_of_string(study->inputs[at].path ? study->model->schema.inputs[at].name : ""));
        parcel_add(serialized, bytes_of_string(study->inputs[at].text));
    }
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    depends_destroy(study->depends);
    text_free(&study->bundle);
    text_free(&study->build_deps);
    text_free(&study->shared_libraries);
    text_free(&study->resolved);
    text_free(&study->warnings);
    arena_free(&study->arena);
    free(study);
}
