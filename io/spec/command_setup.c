/* What surrounds each run of an existing program: its files, its share of the machine and its environment. */
#include "io/spec/command_keys.h"

#include <inttypes.h>

enum { MAX_RUN_CORES = 8192, MAX_RUN_GPUS = 64, MAX_RETRIES = 1000, MAX_FAILURES_IN_A_ROW = 10000 };

int command_read_list(const struct node *table, const char *key, int most, struct arena *arena, const char ***items,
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

static int read_optional_list(const struct node *table, const char *key, struct arena *arena, const char ***items,
                              int *count, struct error *err)
{
    const struct node *list = node_child(table, key);
    if (!list || (list->kind == NODE_ARRAY && list->count == 0))
        return 0;
    return command_read_list(table, key, MAX_DEPENDS, arena, items, count, err);
}

static int read_pairs(const struct node *table, struct arena *arena, const struct command_pair **out, int *count,
                      struct error *err)
{
    int rc = node_expect(table, NODE_TABLE, err);
    if (rc || !table)
        return rc;
    struct command_pair *pairs = arena_zeroed(arena, (size_t)table->count + 1, sizeof *pairs);
    *out = pairs;
    for (const struct node *item = table->first; item && rc == 0; item = item->next) {
        rc = item->kind == NODE_TABLE && item->first ? node_refuse_dotted(item, err)
                                                     : node_expect(item, NODE_VALUE, err);
        pairs[(*count)++] = (struct command_pair){item->key, item->text};
    }
    return rc;
}

int command_check_placeholders(const struct node *words, const struct command *command, struct error *err)
{
    struct text unused = {0};
    int rc = 0;
    for (const struct node *word = words ? words->first : NULL; word && rc == 0; word = word->next)
        rc = command_fill(command, word->text, NULL, word->place, &unused, err);
    text_free(&unused);
    return rc;
}

/* With no ./ before it and no / after, so that one file has one name. */
static const char *tidy_path(const char *path, struct arena *arena)
{
    path = depends_shown_name(path);
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return arena_printf(arena, "%.*s", (int)length, path);
}

static bool stays_inside(const char *path)
{
    return *path && *path != '/' && !strstr(path, "..") && !strchr(path, '{');
}

/* The link that a path in the run's folder is or goes through, or NULL. */
static const char *link_above(const struct command *command, const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    for (int at = 0; at < command->link_count; at++) {
        const char *name = command_link_name(command->links[at]);
        if (strcspn(path, "/") == strlen(name) && strncmp(path, name, strlen(name)) == 0)
            return name;
    }
    return NULL;
}

static int check_unshared(const char *path, struct place place, const struct command *command, struct error *err)
{
    const char *link = path ? link_above(command, path) : NULL;
    return link ? error_at(err, place, "'%.100s' is not the run's own, since every run shares the link %.100s", path,
                           link)
                : 0;
}

int command_check_own_paths(const struct command *command, struct place place, struct error *err)
{
    int rc = check_unshared(command->output, place, command, err);
    for (int at = 0; at < command->template_count && rc == 0; at++)
        rc = check_unshared(command->templates[at].name, place, command, err);
    for (int at = 0; at < command->reading_count && rc == 0; at++)
        rc = check_unshared(command->readings[at].file, place, command, err);
    for (int at = 0; at < command->keep_count && rc == 0; at++)
        rc = check_unshared(command->keep[at], place, command, err);
    return rc;
}

static int check_inner_path(const char *what, const char *path, struct place place, const struct command *command,
                            struct error *err)
{
    if (!stays_inside(path))
        return error_at(err, place, "%s must be a plain path inside the run's own folder, such as \"out.csv\"", what);
    return check_unshared(path, place, command, err);
}

int command_read_inner_path(const struct node *node, const struct command *command, const char **path,
                            struct error *err)
{
    int rc = node_expect(node, NODE_VALUE, err);
    if (rc || !node)
        return rc;
    *path = node->text;
    return check_inner_path(node->key, *path, node->place, command, err);
}

static int read_templates(const struct node *table, struct arena *arena, struct command *command, struct error *err)
{
    const struct node *templates = node_child(table, "templates"), *delimiters = node_child(table, "delimiters");
    int rc = read_pairs(templates, arena, &command->templates, &command->template_count, err), count = 0;
    for (int at = 0; at < command->template_count && rc == 0; at++) {
        struct command_pair *template = (struct command_pair *)&command->templates[at];
        template->value = tidy_path(template->value, arena);
        rc = check_inner_path("a template's name", template->name, templates->place, command, err);
        template->name = tidy_path(template->name, arena);
    }
    const char **marks;
    if (rc || !delimiters || (rc = command_read_list(table, "delimiters", 2, arena, &marks, &count, err)))
        return rc;
    if (count != 2 || !*marks[0] || !*marks[1] || strchr(marks[0], '\n') || strchr(marks[1], '\n'))
        return error_at(err, delimiters->place,
                        "delimiters needs what opens a placeholder and what closes it, as in "
                        "[\"<%%\", \"%%>\"]");
    if (strcmp(marks[0], "{") != 0 || strcmp(marks[1], "}") != 0)
        memcpy(command->delimiters, marks, sizeof command->delimiters);
    return 0;
}

static int read_files(const struct node *table, struct arena *arena, struct command *command, struct error *err)
{
    int rc;
    if ((rc = read_optional_list(table, "depends", arena, &command->depends, &command->depends_count, err)) ||
        (rc = read_optional_list(table, "unchecked", arena, &command->unchecked, &command->unchecked_count, err)) ||
        (rc = read_optional_list(table, "link", arena, &command->links, &command->link_count, err)) ||
        (rc = read_optional_list(table, "keep", arena, &command->keep, &command->keep_count, err)))
        return rc;
    for (int at = 0; at < command->link_count; at++)
        command->links[at] = tidy_path(command->links[at], arena);
    for (int at = 0; at < command->keep_count && rc == 0; at++) {
        rc = check_inner_path("each item of keep", command->keep[at], node_child(table, "keep")->place, command, err);
        command->keep[at] = tidy_path(command->keep[at], arena);
        command->keep[at] = !*command->keep[at] || strcmp(command->keep[at], ".") == 0 ? "*" : command->keep[at];
    }
    return rc ? rc : read_templates(table, arena, command, err);
}

static int read_number(const struct node *table, const char *key, uint64_t min, uint64_t max, int *number,
                       struct error *err)
{
    uint64_t count = 0;
    int rc = node_count(node_child(table, key), min, max, &count, err);
    *number = (int)count;
    return rc;
}

static int read_share(const struct node *table, struct arena *arena, struct command *command, struct error *err)
{
    const struct node *launcher = node_child(table, "launcher");
    int rc;
    if ((rc = read_number(table, "cores", 1, MAX_RUN_CORES, &command->cores, err)) ||
        (rc = read_number(table, "ranks", 1, MAX_RUN_CORES, &command->ranks, err)) ||
        (rc = read_number(table, "gpus", 0, MAX_RUN_GPUS, &command->gpus, err)) ||
        (rc = read_optional_list(table, "launcher", arena, &command->launcher, &command->launcher_count, err)))
        return rc;
    if (launcher && !command->ranks)
        return error_at(err, launcher->place, "launcher needs ranks");
    return command_check_placeholders(launcher, command, err);
}

static int read_variables(const struct node *table, struct arena *arena, struct command *command, struct error *err)
{
    const struct node *env = node_child(table, "env");
    int rc = read_pairs(env, arena, &command->variables, &command->variable_count, err);
    for (const struct node *item = env && rc == 0 ? env->first : NULL; item; item = item->next) {
        if (!*item->key || strchr(item->key, '='))
            return error_at(err, item->place, "'%.100s' cannot name a variable", item->key);
        if (command->gpus && strstr(item->key, "_VISIBLE_DEVICES"))
            return error_at(err, item->place,
                            "with gpus, Drove sets %.100s for each run; to narrow its choice, set "
                            "that variable for the whole job",
                            item->key);
    }
    return rc ? rc : command_check_placeholders(env, command, err);
}

int command_read_setup(const struct node *table, struct arena *arena, struct command *command, struct error *err)
{
    int rc;
    command->stop_after_failures = DEFAULT_STOP_AFTER_FAILURES;
    if ((rc = read_files(table, arena, command, err)) || (rc = read_share(table, arena, command, err)) ||
        (rc = read_variables(table, arena, command, err)) ||
        (rc = node_count(node_child(table, "retries"), 0, MAX_RETRIES, &command->retries, err)))
        return rc;
    return node_count(node_child(table, "stop_after_failures"), 0, MAX_FAILURES_IN_A_ROW, &command->stop_after_failures,
                      err);
}

void command_write_list(const char *key, struct names items, struct text *out)
{
    for (int at = 0; at < items.count; at++) {
        text_printf(out, "%s%s", at ? ", " : key, at ? "" : " = [");
        text_quote(out, names_at(items, at));
    }
    text_puts(out, items.count ? "]\n" : "");
}

void command_write_string(const char *key, const char *value, struct text *out)
{
    if (!value)
        return;
    text_printf(out, "%s = ", key);
    text_quote(out, value);
    text_puts(out, "\n");
}

static void write_pairs(const char *key, const struct command_pair *pairs, int count, struct text *out)
{
    for (int at = 0; at < count; at++) {
        text_printf(out, "%s%s", at ? ", " : key, at ? "" : " = { ");
        text_toml_key(out, pairs[at].name);
        text_puts(out, " = ");
        text_quote(out, pairs[at].value);
    }
    text_puts(out, count ? " }\n" : "");
}

static void write_number(const char *key, uint64_t number, uint64_t preset, struct text *out)
{
    if (number != preset)
        text_printf(out, "%s = %" PRIu64 "\n", key, number);
}

void command_write_setup(const struct command *command, struct text *out)
{
    write_pairs("templates", command->templates, command->template_count, out);
    command_write_list("delimiters", NAMES(command->delimiters, command->delimiters[0] ? 2 : 0), out);
    command_write_list("link", NAMES(command->links, command->link_count), out);
    command_write_list("keep", NAMES(command->keep, command->keep_count), out);
    write_number("cores", (uint64_t)command->cores, 0, out);
    write_number("ranks", (uint64_t)command->ranks, 0, out);
    write_number("gpus", (uint64_t)command->gpus, 0, out);
    command_write_list("launcher", NAMES(command->launcher, command->launcher_count), out);
    write_pairs("env", command->variables, command->variable_count, out);
    write_number("retries", command->retries, 0, out);
    write_number("stop_after_failures", command->stop_after_failures, DEFAULT_STOP_AFTER_FAILURES, out);
}
