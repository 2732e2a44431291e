#include "job/load_study.h"

#include "formats/toml_tree.h"
#include "io/datasets/dataset.h"
#include "io/results/layout.h"
#include "io/results/results.h"
#include "io/spec/command.h"
#include "io/spec/worker_name.h"
#include "run/shared_data.h"

#include <string.h>

static bool has_series(const char *path)
{
    struct results *results;
    struct error unused;
    bool has_ticks = results_open_quickly(path, &results, &unused) == 0 && results_find(results, "tick");
    results_close(results);
    return has_ticks;
}

/* Series of the default 1,000 ticks would be nearly all of the file of a program that prints one row. */
static void spare_series(const struct node *root, const struct job_options *options, struct study *study)
{
    if (study->model->kind != DROVE_KIND_COMMAND || !command_may_lack_time(root, study) || options->has_time ||
        (options->resume && options->out && has_series(options->out)))
        return;
    study->expects_no_time = true;
    study->measure.series_every = 0;
    text_clear(&study->resolved);
    spec_write_resolved(study, &study->resolved);
}

/* NULL unless the model is a worker's, and there is a file to resume. What is wrong with that file is said later. */
static const struct node *worker_spec_to_resume(const struct node *root, const struct job_options *options,
                                                struct arena *arena)
{
    const struct node *model = node_child(root, "model");
    struct results *results = NULL;
    struct node *kept = NULL;
    struct error unused;
    const char *text;
    if (options->resume && options->out && model && worker_is_named(model->text) &&
        results_open_quickly(options->out, &results, &unused) == 0 &&
        results_keep_string(results, RESOLVED_SPEC, &text, &unused) == 0)
        toml_tree_parse(text, RESOLVED_SPEC, arena, &kept, &unused);
    results_close(results);
    return kept;
}

static int load(struct spec_source source, const struct job_options *options, struct study *study, struct error *err)
{
    source.out = options->out;
    source.read_dataset = dataset_read;
    source.isa = options->workers.isa;
    source.starts_worker = true;
    source.timeout_s = options->workers.limits.timeout_s;
    source.resumed = worker_spec_to_resume(source.root, options, &study->arena);
    int rc = spec_read(&source, study, err);
    if (rc == 0)
        spare_series(source.root, options, study);
    return rc;
}

int load_study(const struct spec_source *source, const struct job_options *options, struct study **out,
               struct error *err)
{
    *out = alloc_zeroed(1, sizeof **out);
    return load(*source, options, *out, err);
}

/* Collective. A bit for each instruction set that some rank uses. One sum counts the ranks of each, in its own field.
 */
static unsigned isas_of_all(enum isa mine)
{
    enum { BITS = 64 / ISA_LEVELS };
    uint64_t counts = comm_sum((uint64_t)1 << BITS * mine);
    unsigned isas = 0;
    for (enum isa isa = 0; isa < ISA_LEVELS; isa++, counts >>= BITS)
        isas |= (unsigned)(counts % ((uint64_t)1 << BITS) > 0) << isa;
    return isas;
}

static const struct kept_input *take_inputs(struct bytes serialized, struct arena *arena)
{
    struct bytes name, text;
    size_t count = 0;
    for (struct bytes rest = serialized; parcel_take(&rest, &name) && parcel_take(&rest, &text);)
        count++;
    struct kept_input *inputs = arena_zeroed(arena, count + 1, sizeof *inputs);
    for (size_t at = 0; parcel_take(&serialized, &name) && parcel_take(&serialized, &text); at++)
        inputs[at] = (struct kept_input){.name = name.first, .text = text.first};
    return inputs;
}

int load_serialized_study(struct bytes serialized, enum isa isa, struct study *study, struct error *err)
{
    struct bytes parts[SERIALIZED_PARTS];
    struct node *root;
    for (int at = 0; at < SERIALIZED_PARTS; at++)
        if (!parcel_take(&serialized, &parts[at]))
            return error_of_machine(err, "the study arrived damaged; run one version of Drove on every node");
    const struct kept_input *inputs = take_inputs(serialized, &study->arena);
    study->folder = parts[SERIALIZED_FOLDER].first;
    text_add(&study->bundle, parts[SERIALIZED_BUNDLE].first, parts[SERIALIZED_BUNDLE].length);
    int rc = toml_tree_parse(parts[SERIALIZED_SPEC].first, "the spec from rank 0", &study->arena, &root, err);
    if (rc)
        return rc;
    if ((rc = spec_read(&(struct spec_source){.root = root, .isa = isa, .kept_inputs = inputs}, study, err)))
        return rc;
    if (strcmp(parts[SERIALIZED_SPEC].first, text_string(&study->resolved)) != 0)
        return error_of_machine(err, "the spec means something else here; run one version of Drove on every node");
    return 0;
}

static int load_on_all(const struct comm *comm, const struct spec_source *source, const struct job_options *options,
                       struct study **out, struct error *err)
{
    struct study *study = *out = alloc_zeroed(1, sizeof **out);
    struct spec_source for_all = *source;
    for_all.other_isas = isas_of_all(options->workers.isa);
    int rc = comm_agree(comm, comm->rank == 0 ? load(for_all, options, study, err) : 0, err);
    if (rc || comm->size == 1)
        return rc;
    struct text serialized = {0};
    if (comm->rank == 0)
        study_serialize(study, &serialized);
    comm_broadcast_text(comm, &serialized);
    comm_broadcast(&study->limits, sizeof study->limits);
    if (comm->rank != 0) {
        const char *kept =
            memcpy(arena_zeroed(&study->arena, serialized.length, 1), serialized.chars, serialized.length);
        rc = load_serialized_study((struct bytes){kept, serialized.length}, options->workers.isa, study, err);
    }
    text_free(&serialized);
    return comm_agree(comm, rc, err);
}

int load_study_on_all(const struct comm *comm, const struct spec_source *source, const struct job_options *options,
                      struct study **out, struct error *err)
{
    int rc = load_on_all(comm, source, options, out, err);
    if (rc == 0)
        shared_data_offer(*out);
    return rc;
}
