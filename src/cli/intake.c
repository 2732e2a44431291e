#include "cli/intake.h"

#include "base/hash.h"
#include "base/number.h"
#include "cli/option_spec.h"
#include "formats/toml_tree.h"
#include "io/results/results.h"
#include "io/spec/command.h"
#include "io/spec/spec.h"
#include "jit/bundle.h"
#include "search/method.h"

#include <string.h>
#include <sys/stat.h>

static bool names_a_spec(const char *operand)
{
    const struct catalogue_entry *entry;
    const char *dot = strrchr(operand, '.');
    struct error unused;
    struct stat facts;
    if (catalogue_find(operand, NOWHERE, &entry, &unused) == 0 || bundle_is_path(operand))
        return false;
    return dot || strchr(operand, '/') || stat(operand, &facts) == 0;
}

static int read_spec_file(const struct arguments *arguments, const struct spec_source *source, struct arena *arena,
                          struct node **root, struct error *err)
{
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (at->group == GROUP_STUDY)
            return error_at(err, at->place, "this shapes the results, so it belongs in %s and not beside it",
                            source->path);
    const char *path;
    char *text;
    int rc = spec_read_file(source, NULL, arena, &path, &text, err);
    return rc ? rc : toml_tree_parse(text, path, arena, root, err);
}

static bool has_series(const char *path)
{
    struct results *results;
    struct error unused;
    bool has_ticks = results_open_quickly(path, &results, &unused) == 0 && results_find(results, "tick");
    results_close(results);
    return has_ticks;
}

/* Series of the default 1,000 ticks would be nearly all of the file of a program that prints one row. */
static void spare_series(const struct node *root, const struct settings *settings, struct study *study)
{
    if (study->model->kind != DROVE_KIND_COMMAND || !command_may_lack_time(root, study) || settings->has_time ||
        (settings->resume && settings->out && has_series(settings->out)))
        return;
    study->expects_no_time = true;
    study->measure.series_every = 0;
    text_clear(&study->resolved);
    spec_write_resolved(study, &study->resolved);
}

static int load(const struct arguments *arguments, const struct settings *settings, unsigned other_isas,
                struct study **out, struct error *err)
{
    struct study *study = *out = alloc_zeroed(1, sizeof *study);
    const char *operand = arguments->operands[0];
    struct spec_source source = {.path = names_a_spec(operand) ? operand : NULL,
                                 .out = settings->out,
                                 .isa = settings->options.isa,
                                 .other_isas = other_isas};
    struct node *root;
    int rc = source.path ? read_spec_file(arguments, &source, &study->arena, &root, err)
                         : option_spec_build(arguments, operand, &study->arena, &root, err);
    if (rc)
        return rc;
    source.root = root;
    if ((rc = spec_read(&source, study, err)) == 0)
        spare_series(root, settings, study);
    return rc;
}

int intake_study(const struct arguments *arguments, const struct settings *settings, struct study **out,
                 struct error *err)
{
    return load(arguments, settings, 0, out, err);
}

/* Collective. Rank 0's word would win in silence, so a rank that was told something else says so. */
static int check_same_study(const struct comm *comm, const struct arguments *arguments, struct error *err)
{
    uint64_t mine = hash_bytes(0, arguments->operands[0], strlen(arguments->operands[0]));
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (!(at->group & (GROUP_MACHINE | GROUP_PLACE)))
            mine += hash_bytes(0, at->place.source, strlen(at->place.source));
    uint64_t leader = mine;
    comm_broadcast(&leader, sizeof leader);
    int rc = mine == leader
                 ? 0
                 : error_at(err, NOWHERE,
                            "the study or --out differs from rank 0's; only options that never change results may");
    return comm_agree(comm, rc, err);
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

int intake_deserialize(struct bytes serialized, enum isa isa, struct study *study, struct error *err)
{
    struct bytes parts[SERIALIZED_PARTS];
    struct kept_input inputs[MAX_INPUTS + 1] = {{0}};
    struct node *root;
    for (int at = 0; at < SERIALIZED_PARTS; at++)
        if (!parcel_take(&serialized, &parts[at]))
            return error_of_machine(err, "the study arrived damaged; run one version of Drove on every node");
    for (int at = 0; at < MAX_INPUTS; at++)
        inputs[at] =
            (struct kept_input){parts[SERIALIZED_INPUTS + 2 * at].first, parts[SERIALIZED_INPUTS + 2 * at + 1].first};
    study->folder = parts[SERIALIZED_FOLDER].first;
    text_add(&study->bundle, parts[SERIALIZED_BUNDLE].first, parts[SERIALIZED_BUNDLE].length);
    int rc = toml_tree_parse(parts[SERIALIZED_SPEC].first, "the spec from rank 0", &study->arena, &root, err);
    rc = rc ? rc : spec_read(&(struct spec_source){.root = root, .isa = isa, .kept_inputs = inputs}, study, err);
    if (rc == 0 && strcmp(parts[SERIALIZED_SPEC].first, text_string(&study->resolved)) != 0)
        return error_of_machine(err, "the spec means something else here; run one version of Drove on every node");
    return rc;
}

int intake_study_on_all(const struct comm *comm, const struct arguments *arguments, const struct settings *settings,
                        struct study **out, struct error *err)
{
    unsigned isas = isas_of_all(settings->options.isa);
    int rc = check_same_study(comm, arguments, err);
    if (rc == 0 && comm->rank == 0)
        rc = load(arguments, settings, isas, out, err);
    else
        *out = alloc_zeroed(1, sizeof **out);
    if (comm->size == 1 || (rc = comm_agree(comm, comm->rank == 0 ? rc : 0, err)))
        return rc;
    struct study *study = *out;
    struct text serialized = {0};
    if (comm->rank == 0)
        study_serialize(study, &serialized);
    comm_broadcast_text(comm, &serialized);
    comm_broadcast(&study->limits, sizeof study->limits);
    if (comm->rank != 0) {
        const char *kept =
            memcpy(arena_zeroed(&study->arena, serialized.length, 1), serialized.chars, serialized.length);
        rc = intake_deserialize((struct bytes){kept, serialized.length}, settings->options.isa, study, err);
    }
    text_free(&serialized);
    return comm_agree(comm, rc, err);
}

void intake_describe(const struct study *study, struct text *out)
{
    const struct plan *plan = &study->plan;
    const struct method *method = study->search.method;
    text_printf(out, "%s: ", study->entry->name);
    if (method)
        text_printf(out, "%s search of up to ", method->name);
    text_printf(out, "%s config%s x %s%s replicate%s = %s run%s, to tick %u", number_as_count(plan->configs).text,
                text_plural(plan->configs), study->precision.reducer ? "up to " : "",
                number_as_count(plan->replicates).text, text_plural(plan->replicates),
                number_as_count(plan_runs(plan)).text, text_plural(plan_runs(plan)), study->measure.last_tick);
}
