#include "run/study.h"

#include "base/number.h"
#include "run/beginnings.h"
#include "run/checkpoint_folder.h"
#include "run/outcome.h"
#include "run/shared_data.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint64_t study_run_memory(const struct study *study)
{
    double highest[DROVE_MAX_PARAMS];
    for (int at = 0; at < study->plan.param_count; at++)
        highest[at] = study->plan.columns[at].high;
    return kind_of(study->model)->memory(study->model, study->inputs, highest) + outcome_size(&study->measure) +
           study->snapshots.bytes;
}

struct world *study_create_world(const struct study *study, struct input inputs[MAX_INPUTS])
{
    memcpy(inputs, study->inputs, sizeof study->inputs);
    return kind_of(study->model)->create(study->model, &study->plan, inputs);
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
    for (const struct input *file = study->files; file; file = file->next) {
        parcel_add(serialized, bytes_of_string(file->name));
        parcel_add(serialized, bytes_of_string(study->shared_data ? shared_data_shape(file).text : file->text));
    }
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    for (const struct input *file = study->files; file && !study->mapped_data; file = file->next)
        free(file->is_data ? file->table.numbers : NULL);
    if (study->shared_data)
        close(study->shared_data);
    depends_destroy(study->depends);
    beginnings_destroy(study->beginnings);
    checkpoint_folder_destroy(study->checkpoints);
    text_free(&study->bundle);
    text_free(&study->build_deps);
    text_free(&study->shared_libraries);
    text_free(&study->resolved);
    text_free(&study->warnings);
    arena_free(&study->arena);
    free(study);
}
