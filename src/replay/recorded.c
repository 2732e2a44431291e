#include "replay/recorded.h"

#include "formats/toml_tree.h"
#include "io/datasets/dataset.h"
#include "io/results/layout.h"
#include "io/spec/worker.h"
#include "jit/bundle.h"

#include <unistd.h>

int recorded_spec(struct results *results, struct arena *arena, struct recorded_spec *spec, struct error *err)
{
    const struct node *model = NULL;
    *spec = (struct recorded_spec){0};
    int rc = results_keep_string(results, RESOLVED_SPEC, &spec->text, err);
    if (rc)
        return rc;
    if ((rc = toml_tree_parse(spec->text, RESOLVED_SPEC, arena, &spec->root, err)))
        return rc;
    if ((rc = node_require(spec->root, "model", &model, err)))
        return rc;
    spec->model = model->text;
    spec->has_model_file = strpbrk(model->text, "./") && !worker_is_named(model->text);
    return 0;
}

static int provide_model(struct results *results, const struct recorded_options *options,
                         const struct recorded_spec *spec, struct study *study, struct error *err)
{
    const struct given_file *own = options->model.path ? &options->model : NULL;
    struct compilation how = {.name = "recorded", .path = MODEL_SOURCE, .isas = 1U << isa_best()};
    if (own && !spec->has_model_file)
        return error_at(err, own->place, "%s was not made from a model file", results->path);
    if ((strcmp(spec->model, COMMAND_MODEL) == 0 || worker_is_named(spec->model)) && !options->is_trusted)
        return error_at(err, NOWHERE,
                        "%s would start the program in its " RESOLVED_SPEC "; if you trust that, add --trust, in the "
                        "folder that the spec was in",
                        results->path);
    if (own)
        return bundle_from_file((struct compilation){.path = own->path, .isas = how.isas}, &study->bundle, err);
    if (!spec->has_model_file)
        return 0;
    if (!options->is_trusted)
        return error_at(err, NOWHERE,
                        "%s was made by the model %.100s; give your own copy with --model, or add --trust to compile "
                        "and run the C that the file holds",
                        results->path, spec->model);
    int rc = results_keep_string(results, MODEL_SOURCE, &how.source, err);
    return rc ? rc : bundle_compile(&how, &study->bundle, err);
}

/* An input that was too large to keep must be given again. */
static int provide_input(struct results *results, const struct recorded_options *options, struct arena *arena,
                         struct kept_input *input, struct error *err)
{
    const char *name = input->name;
    const char *path = arena_printf(arena, "provenance/" INPUT_PREFIX "%s", name);
    for (const struct given_file *at = options->inputs; at < options->inputs + options->input_count; at++) {
        if (strcmp(at->name, name) != 0)
            continue;
        input->path = at->path;
        input->place = at->place;
        return 0;
    }
    if (!results_find(results, path))
        return error_at(err, NOWHERE, "%s holds only the hash of its input %.300s; give it with --input %.300s=FILE",
                        results->path, name, name);
    return results_keep_string(results, path, &input->text, err);
}

int recorded_study(struct results *results, const struct recorded_options *options, struct study *study,
                   struct error *err)
{
    struct recorded_spec spec;
    char here[4096];
    int rc = recorded_spec(results, &study->arena, &spec, err), count = 0;
    if (rc || (rc = provide_model(results, options, &spec, study, err)))
        return rc;
    const struct node *listed = node_child(spec.root, "inputs");
    struct kept_input *inputs = arena_zeroed(&study->arena, listed ? (size_t)listed->count + 1 : 1, sizeof *inputs);
    for (const struct node *at = listed ? listed->first : NULL; at && rc == 0; at = at->next) {
        inputs[count].name = at->key;
        rc = provide_input(results, options, &study->arena, &inputs[count++], err);
    }
    study->folder = arena_printf(&study->arena, "%s", getcwd(here, sizeof here) ? here : ".");
    const struct spec_source source = {
        .root = spec.root, .isa = isa_best(), .kept_inputs = inputs, .read_dataset = dataset_read};
    return rc ? rc : spec_read(&source, study, err);
}
