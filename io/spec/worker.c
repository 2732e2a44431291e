#include "io/spec/worker.h"

#include "base/number.h"
#include "base/terminal.h"

#include <errno.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

static const struct {
    const char *key, *interpreter;
} languages[] = {[WORKER_ANY_PROGRAM] = {"argv", NULL},
                 [WORKER_PYTHON] = {"python", "python3"},
                 [WORKER_R] = {"rscript", "Rscript"}};

static bool ends_in(const char *name, const char *ending)
{
    return strlen(name) >= strlen(ending) && strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}

/* An R function's name may have a dot, and so may a C file in a folder whose name has a colon. */
bool worker_is_named(const char *model)
{
    const char *colon = strrchr(model, ':');
    bool is_r = colon && colon > model + 1 && strncasecmp(colon - 2, ".R", 2) == 0;
    return strcmp(model, WORKER_MODEL) == 0 || ends_in(model, ".py") || ends_in(model, ".R") ||
           (colon && !strpbrk(colon, is_r ? "/" : "./"));
}

static bool is_script(const struct worker *worker)
{
    return worker->language == WORKER_R || (worker->language == WORKER_PYTHON && ends_in(worker->source, ".py"));
}

static int read_name(const struct node *model, struct arena *arena, struct worker *worker, struct error *err)
{
    const char *colon = strrchr(model->text, ':');
    if (strcmp(model->text, WORKER_MODEL) == 0)
        return 0;
    if (!colon || colon == model->text || !colon[1] || strchr(colon, '/'))
        return error_at(err, model->place, "name the function or class too, as in \"%.*s:simulate\"",
                        (int)strcspn(model->text, ":"), model->text);
    worker->source = arena_printf(arena, "%.*s", (int)(colon - model->text), model->text);
    worker->name = colon + 1;
    worker->language = ends_in(worker->source, ".R") ? WORKER_R : WORKER_PYTHON;
    if (!is_script(worker) && (strchr(worker->source, '/') || ends_in(worker->source, ".jl")))
        return error_at(err, model->place,
                        "%.200s is no Python or R script; for another language, use model = \"worker\" or \"command\"",
                        worker->source);
    return 0;
}

/* A worker is started once, for many runs. */
static int check_same_for_all_runs(const struct node *words, const struct command *command, struct error *err)
{
    int rc = 0;
    for (const struct node *word = words ? words->first : NULL; word && rc == 0; word = word->next) {
        struct text fills[2] = {{0}};
        for (uint64_t at = 0; at < 2 && rc == 0 && word->kind == NODE_VALUE; at++)
            rc = command_fill(command, word->text, &(struct command_run){.seed = at, .config = at, .replicate = at},
                              word->place, &fills[at], err);
        if (rc || strcmp(text_string(&fills[0]), text_string(&fills[1])) != 0)
            rc = error_at(err, word->place,
                          "'%.100s' may have only placeholders that are the same for every run, such as {spec_dir} and "
                          "{cores}, since one worker does many runs; write {{ for a brace",
                          word->text);
        text_free(&fills[0]);
        text_free(&fills[1]);
    }
    return rc;
}

static int read_program(struct node *table, struct arena *arena, struct worker *worker, struct command *command,
                        struct error *err)
{
    const char *key = languages[worker->language].key;
    const struct node *given = node_child(table, key);
    int rc = 0;
    if (worker->language == WORKER_ANY_PROGRAM) {
        rc = command_read_list(table, key, MAX_COMMAND_WORDS, arena, &command->words, &command->word_count, err);
        return rc ? rc : check_same_for_all_runs(given, command, err);
    }
    if ((rc = node_expect(given, NODE_VALUE, err)))
        return rc;
    worker->interpreter = given ? given->text : NULL;
    command->words = arena_zeroed(arena, 2, sizeof *command->words);
    command->words[command->word_count++] = given ? given->text : languages[worker->language].interpreter;
    return given ? check_same_for_all_runs(&(struct node){.first = node_copy(arena, NULL, given)}, command, err) : 0;
}

/* It starts in the spec's folder. */
static int check_files(const struct node *table, const struct node *model, struct study *study, struct error *err)
{
    const struct command *command = command_of(study);
    const struct worker *worker = command->worker;
    const char *key = languages[worker->language].key, *program = command_words(command, NULL, &study->arena)[0];
    const struct node *given = node_child(table, key);
    if (is_script(worker) && access(command_locate(command, worker->source, &study->arena), R_OK))
        return error_at(err, model->place, "cannot read %.200s in %.400s: %s", worker->source, study->folder,
                        strerror(errno));
    if (!process_can_start(strchr(program, '/') ? command_locate(command, program, &study->arena) : program))
        return error_at(err, (given ? given : model)->place,
                        "'%.200s' is not a program that can be run; set %s in [worker]", program, key);
    return 0;
}

int worker_refuse(const struct attempt *attempt, const char *what, struct place place, struct error *err)
{
    enum { SHOWN_BYTES = 4000 };
    for (const struct text *printed = attempt->capture.printed; printed < attempt->capture.printed + 2; printed++) {
        terminal_write(stderr, text_string(printed) + printed->length - smaller(printed->length, SHOWN_BYTES));
        fputs(printed->length && printed->chars[printed->length - 1] != '\n' ? "\n" : "", stderr);
    }
    return error_at(err, place, "%s: %.700s", what, attempt->problem.text);
}

static int greet(const struct node *model, struct worker_process *process, struct study *study, struct node **greeting,
                 struct error *err)
{
    struct attempt attempt = {.command = command_of(study),
                              .site = &(struct run_site){0},
                              .cancellation = {command_is_past, &(double){INFINITY}}};
    int rc = 0;
    if (worker_start(process, &attempt, greeting) == DROVE_HALT_NONE)
        *greeting = node_copy(&study->arena, NULL, *greeting);
    else
        rc = worker_refuse(&attempt, "the worker cannot start", model->place, err);
    attempt_end(&attempt);
    return rc;
}

/* Those of the file that is being resumed spare a trial run. A script that has changed since is refused later. */
static bool take_kept_stats(const struct spec_source *source, struct study *study, struct node *table)
{
    const struct node *stats = node_child(node_child(source->resumed, WORKER_MODEL), "stats");
    const struct node *every = node_child(node_child(source->resumed, "measure"), "series_every");
    if (!stats || !every || !node_equals(node_child(source->resumed, "model"), node_child(source->root, "model")))
        return false;
    command_of(study)->worker->series = strcmp(every->text, "0") == 0 ? SERIES_NOT_RETURNED : SERIES_RETURNED;
    if (!node_child(table, "stats"))
        node_copy(&study->arena, table, stats);
    return true;
}

static int ask_worker(const struct spec_source *source, struct worker_process *process, struct node *table,
                      struct study *study, struct error *err)
{
    const struct node *model = node_child(source->root, "model");
    struct worker *worker = command_of(study)->worker;
    struct node *greeting;
    int rc = check_files(table, model, study, err);
    if (rc || (rc = greet(model, process, study, &greeting, err)))
        return rc;
    worker->files = node_child(greeting, "files");
    worker->data[0] = node_child(greeting, "data");
    worker->steps = node_child(greeting, "steps");
    const struct node *uses_config = node_child(greeting, "uses_config");
    worker->ignores_config = uses_config && uses_config->text && strcmp(uses_config->text, "false") == 0;
    if ((rc = worker_complete_params(source, greeting, study, table, err)) ||
        (rc = command_read_params(table, &study->arena, (struct drove_schema *)&study->model->schema, err)) ||
        (rc = command_check_files(source, table, study, err)))
        return rc;
    if (take_kept_stats(source, study, table) || node_child(table, "stats"))
        return 0;
    return worker_find_stats(source, process, study, table, err);
}

static int read_model(const struct spec_source *source, struct node *table, struct study *study, struct error *err)
{
    struct command *command = (struct command *)command_of(study);
    struct drove_schema *schema = (struct drove_schema *)&study->model->schema;
    struct arena *arena = &study->arena;
    const char *const keys[] = {languages[command->worker->language].key, "time", "tick_length", "ends_early",
                                COMMAND_SHARED_KEYS};
    struct worker_process process = {.shares_parent = true, .lists_data = true};
    int rc;
    if ((rc = node_expect_keys(table, NAMES_OF(keys), err)) ||
        (rc = read_program(table, arena, command->worker, command, err)) ||
        (rc = check_same_for_all_runs(node_child(table, "env"), command, err)) ||
        (rc = command_read_setup(table, arena, command, err)) || (rc = command_read_timing(table, command, err)))
        return rc;
    rc = source->starts_worker ? ask_worker(source, &process, table, study, err)
                               : command_read_params(table, arena, schema, err);
    worker_stop(&process, command);
    if (rc || (rc = command_read_stats(table, arena, command, schema, err)))
        return rc;
    return schema_check(schema, table->place, err);
}

int worker_read(const struct spec_source *source, struct study *study, struct error *err)
{
    struct arena *arena = &study->arena;
    const struct node *name = node_child(source->root, "model"), *given = node_child(source->root, WORKER_MODEL);
    struct worker *worker = arena_zeroed(arena, 1, sizeof *worker);
    struct command *command = arena_zeroed(arena, 1, sizeof *command);
    struct drove_model *model = arena_zeroed(arena, 1, sizeof *model);
    struct catalogue_entry *entry = arena_zeroed(arena, 1, sizeof *entry);
    *command = (struct command){.study = study, .table = WORKER_MODEL, .worker = worker};
    *model = (struct drove_model){.kind = DROVE_KIND_COMMAND, .driver = command};
    model->schema = (struct drove_schema){.name = name->text, .about = "A model that a worker runs"};
    *entry = (struct catalogue_entry){.name = name->text, .source = ""};
    study->entry = entry;
    study->model = model;
    int rc = read_name(name, arena, worker, err);
    if (rc || (rc = node_expect(given, NODE_TABLE, err)))
        return rc;
    if (is_script(worker))
        worker->script = worker->source;
    /* A copy, which is completed. */
    return read_model(source,
                      given ? node_copy(arena, NULL, given)
                            : node_add(arena, NULL, NODE_TABLE, WORKER_MODEL, NULL, name->place),
                      study, err);
}

int worker_check_plan(const struct study *study, struct error *err)
{
    const struct worker *worker = command_of(study) ? command_of(study)->worker : NULL;
    const struct plan *plan = &study->plan;
    for (int at = 0; worker && at < worker->unset_count; at++)
        if (plan->columns[names_find(NAMES(plan->columns, plan->param_count), worker->unset[at])].fixed_is_used)
            return error_at(err, NOWHERE,
                            "%s has no default that a spec could hold, and not every block varies it; give it a value "
                            "under [set]",
                            worker->unset[at]);
    return 0;
}

void worker_write_program(const struct command *command, struct text *out)
{
    if (command->worker->language == WORKER_ANY_PROGRAM)
        command_write_list("argv", NAMES(command->words, command->word_count), out);
    command_write_string(languages[command->worker->language].key, command->worker->interpreter, out);
}
