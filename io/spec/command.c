#include "io/spec/command.h"

#include "base/number.h"
#include "base/process.h"
#include "plan/value.h"

#include <float.h>
#include <limits.h>

enum { MAX_CHOICES = 1000, MAX_WORDS = 4096 };

/* A list of one value or more, up to `most`. It ends in NULL. */
static int read_list(const struct node *table, const char *key, int most, struct arena *arena, const char ***items,
                     int *count, struct error *err)
{
    const struct node *list = node_child(table, key);
    if (!list || list->kind != NODE_ARRAY || list->count == 0 || list->count > most)
        return error_at(err, (list ? list : table)->place, "%s needs %s = [\"...\"], a list of 1 to %d strings",
                        table->key, key, most);
    int rc = 0;
    *items = arena_zeroed(arena, (size_t)list->count + 1, sizeof **items);
    *count = 0;
    for (const struct node *item = list->first; item && (rc = node_expect(item, NODE_VALUE, err)) == 0;
         item = item->next)
        (*items)[(*count)++] = item->text;
    return rc;
}

static int read_patterns(const struct node *table, const char *key, struct arena *arena, const char ***items,
                         int *count, struct error *err)
{
    const struct node *list = node_child(table, key);
    if (!list || (list->kind == NODE_ARRAY && list->count == 0))
        return 0;
    return read_list(table, key, MAX_DEPENDS, arena, items, count, err);
}

static int read_choices(const struct node *table, struct arena *arena, struct drove_param *param, struct error *err)
{
    const char **choices;
    int count, rc = read_list(table, "choices", MAX_CHOICES, arena, &choices, &count, err);
    for (int at = 0; rc == 0 && at < count; at++) {
        if (!*choices[at] || strchr(choices[at], '|') || names_find(NAMES(choices, at), choices[at]) >= 0)
            return error_at(err, table->place, "the choices of %s must differ, and not be empty or hold a |",
                            param->id);
        param->labels = at ? arena_printf(arena, "%s|%s", param->labels, choices[at]) : choices[at];
    }
    return rc;
}

static int read_bound(const struct node *node, double *bound, struct error *err)
{
    if (node && (node->kind != NODE_VALUE || !number_parse(node->text, bound)))
        return error_at(err, node->place, "%s must be a finite number", node->key);
    return 0;
}

static int read_param(const struct node *table, struct arena *arena, struct drove_param *param, struct error *err)
{
    static const char *const types[] = {"real", "int", "bool", "choice"};
    static const char *const keys[] = {"choices", "type", "default", "help", "min", "max"};
    const struct node *type_node = NULL, *preset = NULL, *help = node_child(table, "help");
    if (table->kind == NODE_TABLE && table->first && table->first->kind == NODE_TABLE)
        return node_refuse_dotted(table, err);
    int type = DROVE_PARAM_REAL, rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_require(table, "type", &type_node, err)))
        return rc;
    if ((rc = node_choice(type_node, NAMES_OF(types), &type, err)))
        return rc;
    if ((rc = node_expect_keys(table,
                               NAMES(keys + (type != DROVE_PARAM_CHOICE),
                                     3 + (type == DROVE_PARAM_CHOICE) + 2 * (type < DROVE_PARAM_BOOL)),
                               err)))
        return rc;
    if ((rc = node_require(table, "default", &preset, err)))
        return rc;
    if ((rc = node_expect(help, NODE_VALUE, err)))
        return rc;
    const char *id = table->key;
    if (!command_can_name_param(id) || strcmp(id, ".") == 0 || strncmp(id, ACTION_PREFIX, strlen(ACTION_PREFIX)) == 0)
        return error_at(err, table->place,
                        "'%.100s' cannot be a parameter: it needs 1 to %d bytes, with none of " NOT_IN_PARAMS
                        " and no blank at either end, and no placeholder's name or " ACTION_PREFIX " before it",
                        id, MAX_NAME);
    double most = type == DROVE_PARAM_REAL ? DBL_MAX : INT_MAX;
    *param = (struct drove_param){id, (enum drove_param_type)type, 0, -most, most, help ? help->text : "", NULL};
    rc = type == DROVE_PARAM_CHOICE ? read_choices(table, arena, param, err) : 0;
    if (rc)
        return rc;
    if ((rc = read_bound(node_child(table, "min"), &param->min, err)))
        return rc;
    if ((rc = read_bound(node_child(table, "max"), &param->max, err)))
        return rc;
    if (value_labels(param)) {
        param->min = 0;
        param->max = type == DROVE_PARAM_BOOL;
    }
    return value_parse(param, preset->text, preset->place, &param->preset, err);
}

static int read_schema(const struct node *table, struct arena *arena, struct drove_schema *schema, struct error *err)
{
    const struct node *declared = node_child(table, "params");
    struct drove_param *params = arena_zeroed(arena, DROVE_MAX_PARAMS, sizeof *params);
    struct drove_named *stats = arena_zeroed(arena, MAX_COMMAND_STATS, sizeof *stats);
    const char **names;
    *schema =
        (struct drove_schema){.name = COMMAND_MODEL, .about = "An existing program", .params = params, .stats = stats};
    int rc = read_list(table, "stats", MAX_COMMAND_STATS, arena, &names, &schema->stat_count, err);
    schema->sample_length = schema->stat_count;
    for (int at = 0; rc == 0 && at < schema->stat_count; at++)
        stats[at] = (struct drove_named){names[at], "A column of the program's output"};
    if (rc)
        return rc;
    if ((rc = node_expect(declared, NODE_TABLE, err)))
        return rc;
    if (declared && declared->count > DROVE_MAX_PARAMS)
        return error_at(err, declared->place, "a command has at most %d parameters", DROVE_MAX_PARAMS);
    for (const struct node *node = declared ? declared->first : NULL; node && rc == 0; node = node->next)
        rc = read_param(node, arena, &params[schema->param_count++], err);
    return rc ? rc : schema_check(schema, table->place, err);
}

static int read_timing(const struct node *table, struct command *command, struct error *err)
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
    return !(command->time || command->tick_length > 0 || command->ends_early || node_child(root, "observed") ||
             node_child(run, "steps") || node_child(run, "warmup") || node_child(measure, "stats_every") ||
             node_child(measure, "series_every"));
}

int command_read(const struct node *root, struct study *study, struct error *err)
{
    static const char *const keys[] = {"argv",        "stats",      "output",  "params",   "time",
                                       "tick_length", "ends_early", "depends", "unchecked"};
    static const struct catalogue_entry entry = {.name = COMMAND_MODEL, .source = ""};
    const struct node *table = node_child(root, "command"), *output = node_child(table, "output");
    struct command *command = arena_zeroed(&study->arena, 1, sizeof *command);
    struct drove_model *model = arena_zeroed(&study->arena, 1, sizeof *model);
    if (!table)
        return error_at(err, node_child(root, "model")->place,
                        "the model 'command' needs a spec with a [command] table, which gives argv and stats");
    *command = (struct command){.study = study};
    *model = (struct drove_model){.kind = DROVE_KIND_COMMAND, .driver = command};
    study->entry = &entry;
    study->model = model;
    int rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = read_list(table, "argv", MAX_WORDS, &study->arena, &command->words, &command->word_count, err)))
        return rc;
    if ((rc = read_schema(table, &study->arena, &model->schema, err)))
        return rc;
    if ((rc = read_timing(table, command, err)))
        return rc;
    if ((rc = read_patterns(table, "depends", &study->arena, &command->depends, &command->depends_count, err)))
        return rc;
    if ((rc = read_patterns(table, "unchecked", &study->arena, &command->unchecked, &command->unchecked_count, err)))
        return rc;
    if ((rc = node_expect(output, NODE_VALUE, err)))
        return rc;
    if (output && (!*output->text || *output->text == '/' || strstr(output->text, "..") || strchr(output->text, '{')))
        return error_at(err, output->place,
                        "output must be a plain path inside the run's own folder, such as \"out.csv\"");
    command->output = output ? output->text : NULL;
    struct text unused = {0};
    for (const struct node *word = node_child(table, "argv")->first; word && rc == 0; word = word->next)
        rc = command_fill(command, word->text, NULL, word->place, &unused, err);
    text_free(&unused);
    return rc;
}

int command_check_program(const struct study *study, struct place place, struct error *err)
{
    const struct command *command = study->model->driver;
    struct text word = {0};
    int rc = command_fill(command, command->words[0], NULL, place, &word, err);
    const char *program = text_string(&word);
    if (rc == 0 && *program != '/' && *program != '{' && strchr(program, '/'))
        rc = error_at(err, place, "each run starts in an empty folder, so write %.200s as {spec_dir}/%.200s", program,
                      program);
    else if (rc == 0 && !strchr(program, '{') && !process_can_start(program))
        rc = error_at(err, place, "'%.200s' is not a program that can be run%s", program,
                      strchr(program, ' ') ? "; there is no shell, so give each word as an item of argv" : "");
    text_free(&word);
    return rc;
}

static void write_param(const struct drove_param *param, struct text *out)
{
    text_toml_key(out, param->id);
    text_printf(out, " = { type = \"%s\", default = ", value_type_name(param));
    value_write_literal(param, param->preset, out);
    if (!value_labels(param))
        text_printf(out, ", min = %s, max = %s", number_text(param->min).text, number_text(param->max).text);
    for (int at = 0; param->type == DROVE_PARAM_CHOICE && at < value_label_count(param); at++) {
        text_puts(out, at ? ", " : ", choices = [");
        value_write_literal(param, at, out);
    }
    text_puts(out, param->type == DROVE_PARAM_CHOICE ? "] }\n" : " }\n");
}

static void write_list(const char *key, struct names items, struct text *out)
{
    for (int at = 0; at < items.count; at++) {
        text_printf(out, "%s%s", at ? ", " : key, at ? "" : " = [");
        text_quote(out, names_at(items, at));
    }
    text_puts(out, "]\n");
}

static void write_string(const char *key, const char *value, struct text *out)
{
    if (!value)
        return;
    text_printf(out, "%s = ", key);
    text_quote(out, value);
    text_puts(out, "\n");
}

void command_write(const struct study *study, struct text *out)
{
    const struct command *command = study->model->driver;
    const struct drove_schema *schema = &study->model->schema;
    text_puts(out, "\n[command]\n");
    write_list("argv", NAMES(command->words, command->word_count), out);
    write_list("stats", NAMES(schema->stats, schema->stat_count), out);
    write_string("output", command->output, out);
    write_string("time", command->time, out);
    text_puts(out, command->counts_rows ? "time = false\n" : "");
    if (command->tick_length > 0)
        text_printf(out, "tick_length = %s\n", number_text(command->tick_length).text);
    text_puts(out, command->ends_early ? "ends_early = true\n" : "");
    text_puts(out, "\n[command.params]\n");
    for (int at = 0; at < schema->param_count; at++)
        write_param(&schema->params[at], out);
}
