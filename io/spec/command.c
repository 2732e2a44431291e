#include "io/spec/command.h"

#include "base/number.h"
#include "base/process.h"
#include "io/spec/worker.h"
#include "plan/formulas.h"

#include <fnmatch.h>
#include <signal.h>
#include <unistd.h>

static const struct catalogue_entry entry = {.name = COMMAND_MODEL, .source = ""};

/* Those that mpirun passes on come first. */
enum { SIGNALS_FOR_RANKS = 2, DEFAULT_GRACE_S = 60, LONGEST_GRACE_S = 86400 };
static const struct {
    const char *name;
    int number;
} signals[] = {{"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"TERM", SIGTERM}, {"INT", SIGINT},  {"HUP", SIGHUP},
               {"QUIT", SIGQUIT}, {"ALRM", SIGALRM}, {"URG", SIGURG},   {"XCPU", SIGXCPU}};

static int read_checkpoint(const struct node *table, struct command *command, struct error *err)
{
    static const char *const keys[] = {"signal", "grace"};
    const struct drove_schema *schema = &command->study->model->schema;
    const struct node *signal, *grace = node_child(table, "grace");
    int index, rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc || !table || (rc = node_require(table, "signal", &signal, err)))
        return rc;
    const char *name = signal->text + (strncmp(signal->text, "SIG", 3) == 0 ? 3 : 0);
    if ((rc = names_require(NAMES_OF(signals), name, "signal", signal->place, &index, err)))
        return rc;
    if (command->ranks && !command->launcher && index >= SIGNALS_FOR_RANKS)
        return error_at(err, signal->place, "mpirun passes on only USR1 and USR2, so the program would not get %s",
                        name);
    if (names_find(NAMES(schema->params, schema->param_count), "restart") >= 0)
        return error_at(err, table->place,
                        "with checkpoint, {restart} is Drove's, so give that parameter another name");
    command->checkpoint_signal = signals[index].number;
    double *grace_s = &command->checkpoint_grace_s;
    *grace_s = DEFAULT_GRACE_S;
    if (grace && !(number_parse_time(grace->text, grace_s) && *grace_s > 0 && *grace_s <= LONGEST_GRACE_S))
        return error_at(err, grace->place, "grace must be a time of up to a day, such as \"90s\" or \"5m\"");
    return 0;
}

static void write_checkpoint(const struct command *command, struct text *out)
{
    for (int at = 0; at < COUNT_OF(signals); at++)
        if (signals[at].number == command->checkpoint_signal)
            text_printf(out, "checkpoint = { signal = \"%s\", grace = %s }\n", signals[at].name,
                        number_text(command->checkpoint_grace_s).text);
}

int command_read_timing(const struct node *table, struct command *command, struct error *err)
{
    static const char *const truths[] = {"false", "true"};
    const struct node *time = node_child(table, "time"), *length = node_child(table, "tick_length");
    int ends_early = 0, rc = node_expect(time, NODE_VALUE, err);
    if (rc || (rc = node_real(length, 1e-100, 1e100, &command->tick_length, err)))
        return rc;
    command->counts_rows = time && strcmp(time->text, "false") == 0;
    command->time = time && !command->counts_rows ? time->text : NULL;
    if (time && (!*time->text || strlen(time->text) > MAX_NAME || strcmp(time->text, "true") == 0))
        return error_at(err, time->place, "time must be false, or a column's name of up to %d bytes", MAX_NAME);
    if (length && command->counts_rows)
        return error_at(err, length->place, "tick_length needs a time column, and time is false");
    rc = node_choice(node_child(table, "ends_early"), NAMES_OF(truths), &ends_early, err);
    command->ends_early = ends_early;
    return rc;
}

bool command_may_lack_time(const struct node *root, const struct study *study)
{
    const struct command *command = study->model->driver;
    const struct node *run = node_child(root, "run"), *measure = node_child(root, "measure");
    enum worker_series series = command->worker ? command->worker->series : SERIES_UNKNOWN;
    bool has_steps = node_child(run, "steps") || (command->worker && command->worker->steps);
    const struct block *analysed = plan_analysed_block(&study->plan);
    return !(series == SERIES_RETURNED || (analysed && analysed->over_time) || command->time ||
             command->tick_length > 0 || command->ends_early || node_child(root, "observed") ||
             (has_steps && series == SERIES_UNKNOWN) || node_child(run, "warmup") ||
             node_child(measure, "stats_every") || node_child(measure, "series_every"));
}

static int read_table_keys(const struct node *table, struct command *command, struct error *err)
{
    static const char *const keys[] = {"output", "time", "tick_length", "ends_early"};
    for (int at = 0; at < COUNT_OF(keys) && command->column_count == 0; at++)
        if (node_child(table, keys[at]))
            return error_at(err, node_child(table, keys[at])->place,
                            "%s is about the program's table, but every stat comes from [command.read]", keys[at]);
    int rc = command_read_timing(table, command, err);
    return rc ? rc : command_read_inner_path(node_child(table, "output"), command, &command->output, err);
}

int command_read(const struct node *root, struct study *study, struct error *err)
{
    static const char *const keys[] = {"argv",  "output",   "time",       "tick_length",      "ends_early",
                                       "ranks", "launcher", "checkpoint", COMMAND_SHARED_KEYS};
    const struct node *table = node_child(root, COMMAND_MODEL);
    struct command *command = arena_zeroed(&study->arena, 1, sizeof *command);
    struct drove_model *model = arena_zeroed(&study->arena, 1, sizeof *model);
    struct arena *arena = &study->arena;
    if (!table)
        return error_at(err, node_child(root, "model")->place,
                        "the model 'command' needs a spec with a [command] table, which gives argv and stats");
    *command = (struct command){.study = study, .table = table->key};
    *model = (struct drove_model){.kind = DROVE_KIND_COMMAND, .driver = command};
    model->schema = (struct drove_schema){.name = COMMAND_MODEL, .about = "An existing program"};
    study->entry = &entry;
    study->model = model;
    int rc;
    if ((rc = node_expect_keys(table, NAMES_OF(keys), err)) ||
        (rc = command_read_list(table, "argv", MAX_COMMAND_WORDS, arena, &command->words, &command->word_count, err)) ||
        (rc = command_read_params(table, arena, &model->schema, err)) ||
        (rc = command_read_setup(table, arena, command, err)) ||
        (rc = command_read_stats(table, arena, command, &model->schema, err)) ||
        (rc = schema_check(&model->schema, table->place, err)) || (rc = read_table_keys(table, command, err)) ||
        (rc = read_checkpoint(node_child(table, "checkpoint"), command, err)))
        return rc;
    return command_check_placeholders(node_child(table, "argv"), command, err);
}

/* Whether a path in the run's folder is a template, a link, or inside one. */
static bool is_put_there(const struct command *command, const char *path)
{
    path += strncmp(path, "./", 2) == 0 ? 2 : 0;
    for (int at = 0; at < command->link_count; at++) {
        const char *name = command_link_name(command->links[at]);
        if (strncmp(path, name, strlen(name)) == 0 && strchr("/", path[strlen(name)]))
            return true;
    }
    return names_find(NAMES(command->templates, command->template_count), path) >= 0;
}

static int check_program(const struct command *command, const char *program, struct place place, struct error *err)
{
    bool has_folder = strchr(program, '/');
    if (has_folder && *program != '/' && *program != '{')
        return is_put_there(command, program)
                   ? 0
                   : error_at(err, place, "each run starts in an empty folder, so write %.200s as {spec_dir}/%.200s",
                              program, program);
    if (strchr(program, '{'))
        return 0;
    if (!has_folder && names_find(NAMES(command->variables, command->variable_count), "PATH") >= 0)
        return error_at(err, place, "the PATH in env is not searched for %.200s, so give its whole path", program);
    if (process_can_start(program))
        return 0;
    return error_at(err, place, "'%.200s' is not a program that can be run%s", program,
                    strchr(program, ' ')             ? "; there is no shell, so give each word as an item of argv"
                    : is_put_there(command, program) ? "; for the one in the run's folder, put ./ before it"
                                                     : "");
}

static int check_first_word(const struct command *command, const char *word, struct place place, struct error *err)
{
    struct text program = {0};
    int rc = command_fill(command, word, NULL, place, &program, err);
    if (rc == 0)
        rc = check_program(command, text_string(&program), place, err);
    text_free(&program);
    return rc;
}

/* Other programs may write the file that they are given, or look for it elsewhere. */
static bool is_interpreter(const char *program)
{
    static const char *const names[] = {"python*", "Rscript", "julia", "sh", "bash", "perl", "ruby"};
    for (int at = 0; at < COUNT_OF(names); at++)
        if (fnmatch(names[at], command_link_name(program), 0) == 0)
            return true;
    return false;
}

static int check_script(const struct command *command, struct place place, struct error *err)
{
    struct text word = {0};
    struct arena arena = {0};
    if (command->word_count > 1 && is_interpreter(command->words[0]))
        command_fill(command, command->words[1], NULL, place, &word, err);
    const char *script = text_string(&word);
    int rc = 0;
    if (*script == '/' && !strchr(script, '{') && access(script, F_OK) != 0)
        rc = error_at(err, place, "argv names %.400s, but there is no such file", script);
    else if (*script && *script != '/' && !is_put_there(command, script) &&
             !process_can_start(command_link_name(script)) &&
             access(command_locate(command, script, &arena), F_OK) == 0)
        rc = error_at(err, place, "each run starts in an empty folder, so write %.200s as {spec_dir}/%.200s", script,
                      script);
    text_free(&word);
    arena_free(&arena);
    return rc;
}

int command_check_programs(const struct node *table, const struct command *command, struct error *err)
{
    static const char *const launchers[] = {"mpirun", "mpiexec", "srun"};
    const struct node *argv = node_child(table, "argv");
    struct place place = (argv ? argv : table)->place;
    int rc = check_first_word(command, command->words[0], place, err);
    if (rc || (rc = check_script(command, place, err)) || !command->ranks)
        return rc;
    if (names_find(NAMES_OF(launchers), command_link_name(command->words[0])) >= 0)
        return error_at(err, place, "with ranks, Drove starts the launcher itself, so take %.200s out of argv",
                        command->words[0]);
    return check_first_word(command, command->launcher ? command->launcher[0] : "mpirun",
                            node_child(table, command->launcher ? "launcher" : "ranks")->place, err);
}

void command_write(const struct study *study, struct text *out)
{
    const struct command *command = study->model->driver;
    const struct drove_schema *schema = &study->model->schema;
    text_printf(out, "\n[%s]\n", command->table);
    if (command->worker)
        worker_write_program(command, out);
    else
        command_write_list("argv", NAMES(command->words, command->word_count), out);
    command_write_list("stats", NAMES(schema->stats, schema->stat_count), out);
    command_write_string("output", command->output, out);
    command_write_string("time", command->time, out);
    text_puts(out, command->counts_rows ? "time = false\n" : "");
    if (command->tick_length > 0)
        text_printf(out, "tick_length = %s\n", number_text(command->tick_length).text);
    text_puts(out, command->ends_early ? "ends_early = true\n" : "");
    command_write_setup(command, out);
    write_checkpoint(command, out);
    command_write_readings(command, out);
    command_write_params(command, out);
}

static bool is_in_a_formula(const struct plan *plan, int column)
{
    for (int at = 0; at < plan->derived_count; at++)
        if (expression_uses(plan->derived[at].expression, column))
            return true;
    return false;
}

/* A template with the wrong marks gives every config the same input. Without one, a parameter may only be a label. */
int command_check_plan(struct study *study, struct error *err)
{
    const struct command *command = command_of(study);
    const struct plan *plan = &study->plan;
    for (int at = 0; at < plan->param_count; at++) {
        const char *name = plan->columns[at].param.id;
        if (!column_varies(&plan->columns[at]) || command_sees_param(command, at) || is_in_a_formula(plan, at) ||
            command_sees_config(command))
            continue;
        if (command->template_count)
            return error_at(
                err, NOWHERE,
                "%s is varied, but the program is never given it; write %s%s%s in a template, or {%s} in argv or env",
                name, command->delimiters[0] ? command->delimiters[0] : "{", name,
                command->delimiters[0] ? command->delimiters[1] : "}", name);
        text_printf(&study->warnings, "%s is varied, but the program is never given it; write {%s} in argv\n", name,
                    name);
    }
    return 0;
}
