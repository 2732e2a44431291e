#include "io/spec/spec.h"

#include "base/files.h"
#include "base/number.h"
#include "formats/text_file.h"
#include "io/spec/command.h"
#include "io/spec/worker.h"
#include "jit/bundle.h"
#include "model/network/check.h"
#include "plan/value.h"

#include <stdlib.h>
#include <string.h>

int spec_locate(const struct spec_source *source, const struct node *node, struct arena *arena, const char **path,
                struct error *err)
{
    const char *slash = source->path ? strrchr(source->path, '/') : NULL;
    *path = node ? node->text : source->path;
    if (node && slash && node->text[0] != '/')
        *path = arena_printf(arena, "%.*s/%s", (int)(slash - source->path), source->path, node->text);
    if (source->out && *path && file_is_same(*path, source->out))
        return error_at(err, node ? node->place : NOWHERE, "--out names %s, which this study reads", *path);
    return 0;
}

int spec_read_file(const struct spec_source *source, const struct node *node, struct arena *arena, const char **path,
                   char **text, struct error *err)
{
    int rc = spec_locate(source, node, arena, path, err);
    return rc ? rc : text_file_read(*path, node ? node->place : NOWHERE, arena, text, err);
}

int spec_read_table_text(const struct spec_source *source, const struct node *table, const char *what,
                         struct arena *arena, char **text, struct place *start, struct error *err)
{
    const struct node *file = node_child(table, "file"), *inline_text = node_child(table, "table_text");
    const struct node *given = file ? file : inline_text;
    if (!given || (file && inline_text))
        return error_at(err, table->place, "%s needs either file or table_text", what);
    if (file && source->kept_inputs)
        return error_at(err, file->place, "a resolved spec holds its tables, and cannot name a file of one");
    *start = (struct place){NULL, 1};
    int rc = node_expect(given, NODE_VALUE, err);
    if (rc || file)
        return rc ? rc : spec_read_file(source, file, arena, &start->source, text, err);
    *text = arena_printf(arena, "%s", given->text);
    /* Counted back from the end, since TOML drops a line break after the opening quotes. */
    *start = (struct place){given->place.source, given->last_line};
    for (const char *at = *text; *at && start->line > given->place.line; at++)
        start->line -= *at == '\n';
    return 0;
}

/* A real setting in the wrong table, or under its option's name, is not helped by the nearest spelling. */
static int check_strays(const struct node *table, struct error *err)
{
    static const struct {
        const char *written, *home, *key;
    } settings[] = {{"steps", "run", "steps"},
                    {"warmup", "run", "warmup"},
                    {"replicates", "run", "replicates"},
                    {"reps", "run", "replicates"},
                    {"stop", "run", "stop"},
                    {"timeout", "run", "timeout_s"},
                    {"seed", "seeds", "root"},
                    {"stats_every", "measure", "stats_every"},
                    {"series_every", "measure", "series_every"},
                    {"threads", "execution", "concurrent"}};
    for (int at = 0; table && at < COUNT_OF(settings); at++) {
        const struct node *node = node_child(table, settings[at].written);
        if (node && (strcmp(table->key, settings[at].home) != 0 || strcmp(node->key, settings[at].key) != 0))
            return error_at(err, node->place, "unknown key '%s'; did you mean '%s' under [%s]?", node->key,
                            settings[at].key, settings[at].home);
    }
    return 0;
}

/* TOML puts a line that follows a [table] or a [[block]] inside it. A parameter of that name holds no list. */
static int check_stray_constraints(const struct node *table, struct error *err)
{
    const struct node *stray = node_child(table, "constraints");
    if (stray && stray->kind == NODE_ARRAY)
        return error_at(err, stray->place, "constraints belongs at the top of the spec, above every [table]");
    return 0;
}

static int read_user_model(const struct spec_source *source, const struct node *model, struct study *study,
                           struct error *err)
{
    struct compilation how = {.place = model->place, .isas = 1U << source->isa | source->other_isas};
    int rc = 0;
    if (!source->kept_inputs && (rc = spec_locate(source, model, &study->arena, &how.path, err)) == 0)
        rc = bundle_from_file(how, &study->bundle, err);
    return rc ? rc : bundle_open(study, source->isa, model->place, err);
}

static void find_folder(const struct spec_source *source, struct study *study)
{
    if (source->kept_inputs)
        return;
    const char *slash = source->path ? strrchr(source->path, '/') : NULL;
    const char *given = slash ? arena_printf(&study->arena, "%.*s/", (int)(slash - source->path), source->path) : ".";
    char *folder = realpath(given, NULL);
    study->folder = arena_printf(&study->arena, "%s", folder ? folder : given);
    free(folder);
}

static int read_command(const struct spec_source *source, struct study *study, struct error *err)
{
    int rc = command_read(source->root, study, err);
    if (rc || source->kept_inputs)
        return rc;
    const struct node *table = node_child(source->root, command_of(study)->table);
    rc = command_check_files(source, table, study, err);
    return rc ? rc : command_check_programs(table, command_of(study), err);
}

static int read_model(const struct spec_source *source, struct study *study, struct error *err)
{
    const struct node *model, *command = node_child(source->root, "command");
    int rc = node_require(source->root, "model", &model, err);
    if (rc)
        return rc;
    const struct node *worker = node_child(source->root, WORKER_MODEL);
    bool is_worker = worker_is_named(model->text);
    find_folder(source, study);
    if (worker && !is_worker)
        rc = error_at(err, worker->place, "[worker] needs a model such as \"sim.py:simulate\", or \"worker\"");
    else if (strcmp(model->text, COMMAND_MODEL) == 0)
        rc = read_command(source, study, err);
    else if (command)
        rc = error_at(err, command->place, "[command] needs model = \"command\"");
    else if (is_worker)
        rc = worker_read(source, study, err);
    else if (strpbrk(model->text, "./"))
        rc = read_user_model(source, model, study, err);
    else if ((rc = catalogue_find(model->text, model->place, &study->entry, err)) == 0)
        study->model = study->entry->builds[source->isa];
    if (rc == 0)
        plan_init(&study->plan, &study->model->schema);
    study->plan.small_seeds = is_worker;
    return rc;
}

static int read_set(const struct node *set, struct plan *plan, struct error *err)
{
    int rc = node_expect(set, NODE_TABLE, err), index;
    for (const struct node *node = set ? set->first : NULL; node && rc == 0; node = node->next) {
        if (node->kind == NODE_TABLE && node->first)
            return node_refuse_dotted(node, err);
        rc = spec_find_param(plan, node->key, node->place, &index, err);
        if (rc == 0 && node->kind == NODE_ARRAY)
            rc = error_at(err, node->place, "[set] gives %s one value; to try several, make it a factor of a [[block]]",
                          node->key);
        if (rc == 0)
            rc = node_expect(node, NODE_VALUE, err);
        if (rc == 0)
            rc = value_parse(&plan->columns[index].param, node->text, node->place, &plan->columns[index].fixed, err);
    }
    return rc;
}

int spec_read_length(const struct node *root, struct study *study, struct error *err)
{
    const struct node *run = node_child(root, "run"), *warmup_node = node_child(run, "warmup");
    const struct node *steps_node = node_child(run, "steps");
    const struct worker *worker = command_of(study) ? command_of(study)->worker : NULL;
    uint64_t steps = 1000, warmup = 0;
    int rc = node_count(!steps_node && worker ? worker->steps : steps_node, 0, MAX_TICK, &steps, err);
    if (rc)
        return rc;
    if ((rc = node_count(warmup_node, 0, MAX_TICK, &warmup, err)))
        return rc;
    if (warmup_node && warmup + steps > MAX_TICK)
        return error_at(err, warmup_node->place, "warmup plus steps must be at most %d", MAX_TICK);
    study->measure.warmup = (uint32_t)warmup;
    study->measure.last_tick = (uint32_t)(warmup + steps);
    return 0;
}

static int read_run(const struct node *root, struct study *study, struct error *err)
{
    static const char *const keys[] = {"steps", "warmup", "replicates", "timeout_s", "stop"};
    const struct node *run = node_child(root, "run"), *timeout = node_child(run, "timeout_s");
    int rc = node_expect_keys(run, NAMES_OF(keys), err);
    if (rc || (rc = spec_read_length(root, study, err)))
        return rc;
    if ((rc = node_count(node_child(run, "replicates"), 1, MAX_REPLICATES, &study->plan.replicates, err)))
        return rc;
    if ((rc = node_expect(timeout, NODE_VALUE, err)))
        return rc;
    double *timeout_s = &study->limits.timeout_s;
    if (timeout && !(number_parse_time(timeout->text, timeout_s) && *timeout_s > 0))
        rc = error_at(err, timeout->place, "timeout_s must be a number of seconds above 0, not '%.80s'", timeout->text);
    return rc;
}

static int read_seeds(const struct node *seeds, struct plan *plan, struct error *err)
{
    static const char *const keys[] = {"root", "scheme"}, *const schemes[] = {"common", "independent"};
    int scheme = 0, rc = node_expect_keys(seeds, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_count(node_child(seeds, "root"), 0, UINT64_MAX, &plan->root_seed, err)))
        return rc;
    if ((rc = node_choice(node_child(seeds, "scheme"), NAMES_OF(schemes), &scheme, err)))
        return rc;
    plan->independent_seeds = scheme == 1;
    return 0;
}

static int read_size(const struct node *node, uint64_t *bytes, struct error *err)
{
    int rc = node_expect(node, NODE_VALUE, err);
    if (rc == 0 && node && !(number_parse_size(node->text, bytes) && *bytes > 0))
        rc = error_at(err, node->place, "%s must be a size such as \"512M\" or \"4G\", not '%.80s'", node->key,
                      node->text);
    return rc;
}

static int read_execution(const struct node *execution, struct limits *limits, struct error *err)
{
    static const char *const keys[] = {"concurrent", "memory", "gpu_memory"};
    const struct node *concurrent = node_child(execution, "concurrent");
    int rc = node_expect_keys(execution, NAMES_OF(keys), err);
    if (rc == 0 && concurrent && strcmp(concurrent->text, "auto") != 0)
        rc = node_count(concurrent, 1, MAX_CONCURRENT, &limits->concurrent, err);
    if (rc)
        return rc;
    if ((rc = read_size(node_child(execution, "memory"), &limits->memory, err)))
        return rc;
    return read_size(node_child(execution, "gpu_memory"), &limits->gpu_memory, err);
}

static void warn_of_idle_settings(const struct node *set, struct study *study)
{
    const struct plan *plan = &study->plan;
    for (int at = 0; at < plan_column_count(plan); at++) {
        const struct column *column = &plan->columns[at];
        if (!column->fixed_is_used && node_child(set, column->param.id))
            text_printf(&study->warnings, "%s is varied, so the value that is set for it is never used\n",
                        column->param.id);
        if (at >= plan->param_count && at < plan->param_count + plan->scheduled_count &&
            column->high > study->measure.last_tick)
            text_printf(&study->warnings, "%s at tick %.0f is past the last tick, %u, and will not fire there\n",
                        column->param.id, column->high, study->measure.last_tick);
    }
}

int spec_read(const struct spec_source *source, struct study *study, struct error *err)
{
    static const char *const keys[] = {"model",    "set",    "inputs",    "run",         "measure", "seeds",
                                       "action",   "block",  "execution", "command",     "search",  "observed",
                                       "adaptive", "worker", "compare",   "constraints", "derive"};
    const struct node *root = source->root;
    static const char *const sections[] = {"run", "measure", "seeds", "execution"};
    int rc = check_strays(root, err);
    for (int at = 0; at < COUNT_OF(sections) && rc == 0; at++)
        rc = check_strays(node_child(root, sections[at]), err);
    for (const struct node *table = root->first; table && rc == 0; table = table->next) {
        rc = check_stray_constraints(table, err);
        for (const struct node *item = table->kind == NODE_ARRAY ? table->first : NULL; item && rc == 0;
             item = item->next)
            rc = check_stray_constraints(item, err);
    }
    if (rc)
        return rc;
    if ((rc = node_expect_keys(root, NAMES_OF(keys), err)))
        return rc;
    if ((rc = read_model(source, study, err)))
        return rc;
    if ((rc = read_run(root, study, err)))
        return rc;
    if ((rc = spec_read_measure(root, study, err)))
        return rc;
    if ((rc = spec_read_observed(source, study, err)))
        return rc;
    if ((rc = read_seeds(node_child(root, "seeds"), &study->plan, err)))
        return rc;
    if ((rc = spec_read_actions(node_child(root, "action"), study, err)))
        return rc;
    if ((rc = spec_read_formulas(root, study, err)))
        return rc;
    if ((rc = read_set(node_child(root, "set"), &study->plan, err)))
        return rc;
    rc = node_child(root, "search") ? spec_read_search(root, study, err) : spec_read_blocks(source, study, err);
    if (rc)
        return rc;
    if ((rc = spec_check_formulas(root, &study->plan, err)))
        return rc;
    if ((rc = spec_read_inputs(source, study, err)))
        return rc;
    if ((rc = spec_read_adaptive(root, study, err)))
        return rc;
    if ((rc = read_execution(node_child(root, "execution"), &study->limits, err)))
        return rc;
    if ((rc = plan_finish(&study->plan, err)))
        return rc;
    if ((rc = worker_check_plan(study, err)))
        return rc;
    if (command_of(study) && !source->kept_inputs && (rc = command_check_plan(study, err)))
        return rc;
    if ((rc = network_settle_plan(&study->model->schema, study->inputs, &study->plan, &study->warnings, err)))
        return rc;
    if ((rc = spec_check_model(study, err)))
        return rc;
    if ((rc = spec_read_snapshots(root, study, err)))
        return rc;
    if ((rc = spec_read_comparison(root, study, err)))
        return rc;
    spec_warn_of_early_stops(study);
    warn_of_idle_settings(node_child(root, "set"), study);
    spec_write_resolved(study, &study->resolved);
    return 0;
}
