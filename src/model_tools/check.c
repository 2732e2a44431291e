#include "model_tools/check.h"

#include "base/files.h"
#include "base/process.h"
#include "gpu/device.h"
#include "io/results/compare.h"
#include "io/results/notes.h"
#include "io/spec/spec.h"
#include "jit/bundle.h"
#include "job/stop.h"
#include "model_tools/trial_data.h"
#include "phased/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SANITIZERS "-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
#define HOST_MEASURES "the host starts and measures"

enum { MAX_OPTIONS = 900, MAX_WORDS = 1024, MAX_ACTIONS_TRIED = 64 };

struct check {
    const struct model_check_options *options;
    struct study *study; /* with its model and nothing else */
    struct text scratch;
    const char *words[MAX_WORDS];
    int word_count; /* that every trial has */
    int failures;
};

static const char *in_scratch(struct check *check, const char *name)
{
    return arena_printf(&check->study->arena, "%s/%s", check->scratch.chars, name);
}

static void add_words(struct check *check, int *count, const char *line)
{
    char *rest = arena_printf(&check->study->arena, "%s", line);
    while (rest && *count < MAX_WORDS - 1)
        check->words[(*count)++] = strsep(&rest, "\n");
    check->words[*count] = NULL;
}

/* One run that a device carries in a single launch, and one large enough for tiles. Agents keep to the model's own
 * defaults, since a rule may count on their density. So does a model whose data may have a number for each cell or
 * node. */
static void add_sizes(const struct drove_model *model, struct text *line)
{
    if (trial_data_have_free_size(&model->schema))
        return;
    if (model->kind == DROVE_KIND_AUTOMATON)
        text_puts(line, "\n--zip\n--vary=grid_width=34,2050\n--vary=grid_height=46,1030");
    if (model->kind == DROVE_KIND_GRID && ((const struct drove_phased_driver *)model->driver)->has_depth)
        text_puts(line, "\n--zip\n--vary=grid_width=18,131\n--vary=grid_height=7,34\n--vary=grid_depth=5,30");
    else if (model->kind == DROVE_KIND_GRID)
        text_puts(line, "\n--zip\n--vary=grid_width=34,515\n--vary=grid_height=46,260");
    if (model->kind == DROVE_KIND_NETWORK)
        text_puts(line, "\n--vary=num_agents=101,30000");
}

/* The stop condition never holds, but makes a device compile an automaton's own file. Options replace all this, unless
 * they only give data. */
static void describe_trial(struct check *check)
{
    const struct model_check_options *options = check->options;
    const struct drove_schema *schema = &check->study->model->schema;
    struct text line = {0};
    spec_list_stats(check->study);
    text_puts(&line, THIS_PROGRAM "\nrun\nMODEL\n--quiet\n--overwrite\n--timeout=60");
    for (int at = 0; at < options->run_option_count; at++)
        text_printf(&line, "\n%s", options->run_options[at]);
    if (trial_data_are_all_options(options, schema)) {
        text_printf(&line, "\n--steps=20\n--reps=%d\n--stop=%s < -1e308", kind_of(check->study->model)->tiler ? 3 : 12,
                    check->study->measure.stats[0].name);
        for (int at = 0; at < schema->action_count && at < MAX_ACTIONS_TRIED; at++)
            text_printf(&line, "\n--act=%s@%d", schema->actions[at].name, 5 + at % 10);
        add_sizes(check->study->model, &line);
    }
    add_words(check, &check->word_count, line.chars);
    text_free(&line);
}

/* Gives all that it printed. Returns its status, or -1 if it did not start. */
static int capture(struct check *check, const char *const *words, const char *const *environment, struct text *said)
{
    const char *path = in_scratch(check, "log");
    int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    pid_t child;
    struct process_options options = {.words = words, .environment = environment, .descriptors = {0, log, log}};
    int status = log < 0 || process_start(&options, &child) ? -1 : process_wait(child);
    if (log >= 0)
        close(log);
    file_load(path, said);
    return status;
}

static void explain_failed_runs(struct results *results, struct text *problem)
{
    struct notes notes = {0};
    struct error err;
    results_read_notes(results, &notes, &err);
    for (size_t at = 0; at < notes.count && problem->length == 0; at++)
        if (array_at(results->status, notes.items[at].run).bits != STATUS_OK)
            text_printf(problem, "run %llu is not ok: %s", (unsigned long long)notes.items[at].run,
                        notes.items[at].text);
}

static void inspect(struct check *check, const char *path, int status, struct text *problem)
{
    struct results *found = NULL, *first = NULL;
    struct error err;
    bool is_open = results_open(path, &found, &err) == 0;
    if (is_open && status)
        explain_failed_runs(found, problem);
    if (status && problem->length == 0)
        text_printf(problem, "it ended with %s", status < 0 ? "no start" : process_describe(status).text);
    if (problem->length == 0 && (!is_open || results_open(in_scratch(check, "first.h5"), &first, &err) ||
                                 results_compare(first, found, problem, &err)))
        text_puts(problem, err.text);
    results_close(found);
    results_close(first);
}

static void try(struct check *check, const char *title, const char *model, const char *options,
                const char *const *environment)
{
    if (stop_is_asked())
        return;
    bool is_first = access(in_scratch(check, "first.h5"), F_OK) != 0;
    const char *out = in_scratch(check, is_first ? "first.h5" : "this.h5");
    struct text said = {0}, problem = {0};
    int count = check->word_count;
    unlink(out);
    add_words(check, &count, options);
    add_words(check, &count, arena_printf(&check->study->arena, "--out=%s", out));
    check->words[2] = in_scratch(check, model);
    inspect(check, out, capture(check, check->words, environment, &said), &problem);
    if (problem.length == 0 && strstr(text_string(&said), HOST_MEASURES) && strstr(said.chars, "cannot build"))
        text_puts(&problem, "the file is not OpenCL C, so devices cannot start or measure its runs");
    check->options->report(problem.length ? "FAILED" : "ok", title, text_string(&problem),
                           problem.length || is_first ? text_string(&said) : "");
    check->failures += problem.length > 0;
    text_free(&said);
    text_free(&problem);
}

static int save(struct check *check, const char *name, const struct text *bundle, struct error *err)
{
    if (file_save_new(in_scratch(check, name), bundle->chars, bundle->length))
        return 0;
    return error_of_machine(err, "cannot write under $TMPDIR: %s", strerror(errno));
}

/* For each input of data that no option gives. */
static int make_up_data(struct check *check, struct error *err)
{
    const struct drove_schema *schema = &check->study->model->schema;
    struct arena *arena = &check->study->arena;
    int rc = 0;
    for (int at = 0; at < schema->data_count && rc == 0; at++) {
        const char *name = schema->data[at].name, *file = arena_printf(arena, "%s.csv", name);
        if (trial_data_is_given(check->options, name))
            continue;
        struct text csv = {0};
        trial_data_make_up(schema, &schema->data[at], arena, &csv);
        rc = save(check, file, &csv, err);
        text_free(&csv);
        add_words(check, &check->word_count,
                  arena_printf(arena, "--input=%s=%s\n--input=%s.in_order=true", name, in_scratch(check, file), name));
        check->options->report("skipped", arena_printf(arena, "your own data for %s", name),
                               arena_printf(arena, "the trial has ones; for yours, add --input %s=FILE", name), "");
    }
    return rc;
}

/* NULL if the compiler has none. */
static const char *find_library(struct check *check, const char *name)
{
    struct arena *arena = &check->study->arena;
    struct text said = {0};
    const char *words[] = {compile_compiler(), arena_printf(arena, "-print-file-name=%s", name), NULL};
    bool is_found = capture(check, words, NULL, &said) == 0 && *text_string(&said) == '/';
    const char *path = is_found ? arena_printf(arena, "%.*s", (int)strcspn(said.chars, "\n"), said.chars) : NULL;
    text_free(&said);
    return path;
}

/* The sanitizer must be in the process before the model is loaded. MPI leaks, so leaks are not looked for. */
static int try_sanitizers(struct check *check, struct error *err)
{
    struct arena *arena = &check->study->arena;
    struct utsname system;
    uname(&system);
    const char *clangs = find_library(check, arena_printf(arena, "libclang_rt.asan-%s.so", system.machine));
    const char *library = clangs ? clangs : find_library(check, "libasan.so");
    if (!library) {
        check->options->report("skipped", "sanitizers", arena_printf(arena, "%s has none", compile_compiler()), "");
        return 0;
    }
    size_t count = 0;
    while (environ[count])
        count++;
    const char **environment = arena_zeroed(arena, count + 3, sizeof *environment);
    environment[0] = "ASAN_OPTIONS=detect_leaks=0";
    memcpy(environment + 1, environ, count * sizeof *environ);
    environment[count + 1] = arena_printf(arena, "LD_PRELOAD=%s", library);
    struct text bundle = {0};
    struct compilation how = {.path = check->options->path,
                              .isas = 1U << ISA_LEVEL_BASELINE,
                              .more_flags = clangs ? SANITIZERS " -shared-libsan" : SANITIZERS};
    int rc = bundle_from_file(how, &bundle, err);
    if (rc == 0 && (rc = save(check, "sanitized" BUNDLE_ENDING, &bundle, err)) == 0)
        try(check, "under AddressSanitizer and UBSan", "sanitized" BUNDLE_ENDING, "--backend=cpu", environment);
    text_free(&bundle);
    return rc;
}

static void try_layouts(struct check *check)
{
    const char *model = "plain" BUNDLE_ENDING;
    struct arena *arena = &check->study->arena;
    struct device_info devices[MAX_DEVICES];
    try(check, "the same results on 3 threads", model, "--backend=cpu\n--threads=3\n--isa=baseline", NULL);
    if (!kind_of(check->study->model)->runs_on_devices)
        return;
    for (enum isa isa = ISA_LEVEL_BASELINE + 1; isa < ISA_LEVELS; isa++)
        if (isa_is_usable(isa))
            try(check, arena_printf(arena, "the same results with %s", isa_names[isa]), model,
                arena_printf(arena, "--backend=cpu\n--isa=%s", isa_names[isa]), NULL);
    if (device_list(devices, false))
        try(check, arena_printf(arena, "the same results through OpenCL, on %s", devices[0].name), model,
            "--backend=opencl\n--device=0", NULL);
    else
        check->options->report("skipped", "OpenCL", "no device was found", "");
}

static int try_all(struct check *check, struct error *err)
{
    const struct study *study = check->study;
    check->options->report("ok",
                           arena_printf(&check->study->arena, "%s compiles, as a model of the %s kind",
                                        check->options->path, kind_of(study->model)->name),
                           "", "");
    if (!scratch_make(&check->scratch))
        return error_of_machine(err, "cannot make a folder under $TMPDIR: %s", strerror(errno));
    int rc = save(check, "plain" BUNDLE_ENDING, &study->bundle, err);
    if (rc)
        return rc;
    describe_trial(check);
    if ((rc = make_up_data(check, err)))
        return rc;
    try(check, "it runs on one thread", "plain" BUNDLE_ENDING, "--backend=cpu\n--threads=1\n--isa=baseline", NULL);
    if (access(in_scratch(check, "first.h5"), F_OK) != 0)
        return EXIT_INPUT;
    if (check->failures == 0)
        try_layouts(check);
    rc = try_sanitizers(check, err);
    return rc || check->failures == 0 ? rc : EXIT_SOME_RUNS;
}

int model_check(const struct model_check_options *options, struct error *err)
{
    if (options->run_option_count > MAX_OPTIONS)
        return error_at(err, NOWHERE, "'drove model check' takes at most %d options", MAX_OPTIONS);
    struct check check = {.options = options, .study = alloc_zeroed(1, sizeof(struct study))};
    struct compilation how = {.path = options->path, .isas = isa_all(), .is_strict = true};
    stop_listen();
    int rc = bundle_from_file(how, &check.study->bundle, err);
    if (rc == 0 && (rc = bundle_open(check.study, ISA_LEVEL_BASELINE, NOWHERE, err)) == 0)
        rc = try_all(&check, err);
    scratch_remove(&check.scratch);
    study_destroy(check.study);
    return stop_is_asked() ? EXIT_STOPPED : rc;
}
