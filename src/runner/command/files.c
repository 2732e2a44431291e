/* Finding the files that a command depends on: its templates and links, those that argv or `depends` names, and the
 * scripts that those name. */
#include "runner/command/command.h"

#include "base/files.h"
#include "plan/value.h"
#include "runner/worker/worker.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

/* What parts the words of a shell's line, or of a script. */
#define BETWEEN_WORDS " \t\n\"'`;&|<>(),="
enum { LARGEST_SCRIPT = 1 << 20, MOST_VARIANTS = 100000, DEEPEST_FOLDER = 16 };

struct search {
    const struct command *command;
    struct depends *depends;
    struct arena arena;
    bool may_enter_folder; /* as "cd {spec_dir}" does, so that a relative path may be the spec's */
    int variants;
    int rc;
    struct error *err;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_ending(const char *name, struct names endings)
{
    const char *dot = strrchr(name, '.');
    for (int at = 0; dot && at < endings.count; at++)
        if (strcasecmp(dot + 1, names_at(endings, at)) == 0)
            return true;
    return false;
}

/* Some file systems mark every file as executable, so that is no guide. */
static bool is_code(const char *path)
{
    static const char *const endings[] = {"py", "r",   "jl",  "m",   "sh",    "bash",   "pl",  "rb",
                                          "js", "lua", "tcl", "awk", "nlogo", "nlogox", "nls", "jar"};
    char start[5] = "";
    FILE *file = fopen(path, "rbe");
    bool has_start = file && fread(start, 1, sizeof start - 1, file) > 0;
    if (file)
        fclose(file);
    return has_ending(path, NAMES_OF(endings)) ||
           (has_start && (starts_with(start, "#!") || starts_with(start, "\177ELF")));
}

static const char *path_of(struct search *search, const char *name)
{
    const char *relative = depends_shown_name(name);
    return relative == name ? name : arena_printf(&search->arena, "%s/%s", search->depends->folder, relative);
}

/* Its size, or -1 if the name is no ordinary file's. */
static off_t size_of(struct search *search, const char *name)
{
    struct stat facts;
    if (starts_with(name, "/dev/std") || starts_with(name, "/dev/fd/") || starts_with(name, "/proc/") ||
        starts_with(name, "/sys/") || strchr(name, '\n'))
        return -1;
    return stat(path_of(search, name), &facts) == 0 && S_ISREG(facts.st_mode) ? facts.st_size : -1;
}

static void add(struct search *search, const char *name, enum file_role role)
{
    if (search->rc == 0 && !depends_find(search->depends, name))
        search->rc = depends_add(search->depends, name, role, search->err);
}

static const char *in_spec_dir(struct search *search, const char *path)
{
    path = depends_shown_name(path);
    while (starts_with(path, "./"))
        path += 2;
    return *path == '/' ? path : arena_printf(&search->arena, IN_SPEC_DIR "%s", path);
}

/* A file that has nothing in it, or is a log, is there to be written. */
static void add_named(struct search *search, const char *word, enum file_role role)
{
    static const char *const logs[] = {"log"};
    if (*word != '/' && !starts_with(word, IN_SPEC_DIR) && !search->may_enter_folder)
        return;
    const char *name = in_spec_dir(search, word);
    off_t size = size_of(search, name);
    if (size >= 0 && role == ROLE_DATA)
        role = is_code(path_of(search, name))                  ? ROLE_CODE
               : size == 0 || has_ending(name, NAMES_OF(logs)) ? ROLE_OUTPUT
                                                               : role;
    if (size >= 0)
        add(search, name, role);
}

/* By a redirection, or an option such as --output. */
static bool announces_output(const char *before)
{
    static const char *const options[] = {"-o",        "-out",       "--out",         "--output",
                                          "--outfile", "--out-file", "--output-file", "-log",
                                          "--log",     "--logfile",  "--log-file",    "--log_file"};
    return names_find(NAMES_OF(options), before) >= 0;
}

/* The whole word may be a path, and so may what follows an =, is quoted, or stands between a shell's blanks. */
static void search_word(struct search *search, const char *word, enum file_role role)
{
    add_named(search, word, role);
    const char *before = "";
    for (const char *at = word; *at;) {
        size_t gap = strspn(at, BETWEEN_WORDS), length = strcspn(at + gap, BETWEEN_WORDS);
        const char *start = at + gap, *piece = arena_printf(&search->arena, "%.*s", (int)length, start);
        enum file_role own = memchr(at, '>', gap) || announces_output(before) ? ROLE_OUTPUT : ROLE_DATA;
        add_named(search, piece, own);
        if (gap && strchr("\"'=", start[-1]))
            add_named(search, arena_printf(&search->arena, "%.*s", (int)strcspn(start, "\"'"), start), own);
        before = piece;
        at = start + length;
    }
}

/* A choice may pick a file, so the word is searched with each of its values. */
static void search_variants(struct search *search, const char *word, int param, enum file_role role)
{
    const struct drove_schema *schema = &search->command->study->model->schema;
    const char *found = NULL, *placeholder = "";
    for (; param < schema->param_count && !found; param++) {
        placeholder = arena_printf(&search->arena, "{%s}", schema->params[param].id);
        found = schema->params[param].type == DROVE_PARAM_CHOICE ? strstr(word, placeholder) : NULL;
    }
    if (!found) {
        search_word(search, word, role);
        return;
    }
    char *labels = arena_printf(&search->arena, "%s", value_labels(&schema->params[param - 1]));
    while (labels && search->variants++ < MOST_VARIANTS) {
        const char *label = strsep(&labels, "|"), *rest = found + strlen(placeholder);
        search_variants(search, arena_printf(&search->arena, "%.*s%s%s", (int)(found - word), word, label, rest),
                        strstr(rest, placeholder) && !strchr(label, '{') ? param - 1 : param, role);
    }
}

static void search_argv(struct search *search)
{
    const struct command *command = search->command;
    for (int at = 0; at < command->word_count; at++)
        for (const char *use = command->words[at]; (use = strstr(use, "{spec_dir}")); use++)
            search->may_enter_folder |=
                !starts_with(use, IN_SPEC_DIR) || strchr(BETWEEN_WORDS, use[strlen(IN_SPEC_DIR)]);
    bool is_on_path = !strpbrk(command->words[0], "/{");
    if (is_on_path)
        add(search, command->words[0], ROLE_CODE);
    for (int at = is_on_path; at < command->word_count; at++)
        search_variants(search, command->words[at], 0,
                        at == 0                                    ? ROLE_CODE
                        : announces_output(command->words[at - 1]) ? ROLE_OUTPUT
                                                                   : ROLE_DATA);
}

/* A name whose characters glob() takes as they are. */
static const char *literal(struct search *search, const char *name)
{
    char *escaped = arena_zeroed(&search->arena, 2 * strlen(name) + 1, 1);
    for (char *to = escaped; *name; *to++ = *name++)
        if (strchr("*?[\\", *name))
            *to++ = '\\';
    return escaped;
}

/* A folder stands for all that is in it. Returns whether anything matched. */
static bool search_pattern(struct search *search, const char *pattern, int depth)
{
    const char *folder = arena_printf(&search->arena, "%s/", search->depends->folder);
    glob_t matches = {0};
    pattern = *pattern == '/' ? pattern : arena_printf(&search->arena, "%s%s", literal(search, folder), pattern);
    bool has_any = glob(pattern, GLOB_MARK, NULL, &matches) == 0;
    for (size_t at = 0; has_any && at < matches.gl_pathc && search->rc == 0; at++) {
        const char *path = matches.gl_pathv[at];
        const char *name = starts_with(path, folder) ? in_spec_dir(search, path + strlen(folder)) : path;
        if (size_of(search, name) >= 0)
            add(search, name, ROLE_CODE);
        else if (path[strlen(path) - 1] == '/' && !strstr(path, "/__pycache__/") && depth < DEEPEST_FOLDER)
            search_pattern(search, arena_printf(&search->arena, "%s*", literal(search, path)), depth + 1);
    }
    globfree(&matches);
    return has_any;
}

static void add_if_code(struct search *search, const char *script, const char *relative, const char *ending)
{
    while (starts_with(relative, "./"))
        relative += 2;
    int folder_length = *relative == '/' ? 0 : (int)(strrchr(script, '/') + 1 - script);
    const char *name = arena_printf(&search->arena, "%.*s%s%s", folder_length, script, relative, ending);
    if (*relative && size_of(search, name) >= 0 && is_code(path_of(search, name)) &&
        !file_is_same(path_of(search, name), path_of(search, script)))
        add(search, name, ROLE_CODE);
}

/* `package` is what a line of Python imports from, with a slash, or is empty. Returns the module as a path. */
static const char *add_module(struct search *search, const char *script, const char *package, const char *module)
{
    char *path = arena_printf(&search->arena, "%s%s", package, module + strspn(module, "."));
    for (char *dot = path; (dot = strchr(dot, '.'));)
        *dot = '/';
    add_if_code(search, script, path, ".py");
    add_if_code(search, script, path, "/__init__.py");
    return path;
}

/* What it imports, sources or starts. A path may begin with a variable for its own folder, as $HERE/sim does. */
static void search_line(struct search *search, const char *script, char *line)
{
    line += strspn(line, " \t");
    bool has_package = starts_with(line, "from "), imports = has_package || starts_with(line, "import ");
    const char *package = "";
    char *word;
    for (int at = 0; (word = strtok_r(line, BETWEEN_WORDS "\r", &line)) && *word != '#'; at++) {
        const char *slash = strchr(word, '/'), *module = imports && at ? add_module(search, script, package, word) : "";
        if (has_package && at == 1 && *module)
            package = arena_printf(&search->arena, "%s/", module);
        if (isalpha((unsigned char)*word) || slash)
            add_if_code(search, script, word, "");
        if (slash && strchr("$/{", *word))
            add_if_code(search, script, slash + 1, "");
    }
}

static void search_script(struct search *search, const char *script)
{
    struct text text = {0};
    off_t size = strchr(script, '/') ? size_of(search, script) : -1;
    if (size > 0 && size <= LARGEST_SCRIPT && is_code(path_of(search, script)) &&
        file_load(path_of(search, script), &text) && text.length == strlen(text_string(&text)))
        for (char *rest = text.chars; rest;)
            search_line(search, script, strsep(&rest, "\n"));
    text_free(&text);
}

/* It may name a file by {spec_dir}, as argv may. */
static void search_template(struct search *search, const char *path)
{
    const char *folder = search->depends->folder;
    struct text text = {0};
    struct error checked_before;
    add(search, in_spec_dir(search, path), ROLE_CODE);
    command_fill_template(search->command, command_locate(search->command, path, &search->arena), NULL, NOWHERE, &text,
                          &checked_before);
    for (const char *at = text_string(&text); (at = strstr(at, folder));) {
        at += strlen(folder);
        if (*at == '/')
            search_variants(search, arena_printf(&search->arena, "{spec_dir}%.*s", (int)strcspn(at, BETWEEN_WORDS), at),
                            0, ROLE_DATA);
    }
    text_free(&text);
}

/* One that is unchecked as a whole is not even listed, since it may hold any number of files. */
static void search_links(struct search *search)
{
    const struct command *command = search->command;
    for (int at = 0; at < command->link_count; at++)
        if (names_find(search->depends->unchecked, command->links[at]) < 0)
            search_pattern(search, literal(search, command->links[at]), 0);
}

/* If a trial run read sites/north.csv, and north is a choice, the other runs will read the other choices' files. */
static void search_siblings(struct search *search, const char *path)
{
    const struct drove_schema *schema = &search->command->study->model->schema;
    for (const struct drove_param *param = schema->params; param < schema->params + schema->param_count; param++) {
        char *labels =
            param->type == DROVE_PARAM_CHOICE ? arena_printf(&search->arena, "%s", value_labels(param)) : NULL;
        for (const char *label; (label = strsep(&labels, "|"));)
            for (const char *at = path; *label && (at = strstr(at, label)); at++)
                search_variants(
                    search,
                    arena_printf(&search->arena, "%.*s{%s}%s", (int)(at - path), path, param->id, at + strlen(label)),
                    0, ROLE_DATA);
    }
}

static void search_list(struct search *search, const struct node *files, enum file_role role)
{
    const char *folder = arena_printf(&search->arena, "%s/", search->depends->folder);
    for (const struct node *file = files ? files->first : NULL; file; file = file->next)
        if (file->text)
            add_named(search, file->text + (starts_with(file->text, folder) ? strlen(folder) : 0), role);
}

/* It starts in the spec's folder. */
static void search_worker(struct search *search, const struct worker *worker)
{
    search->may_enter_folder = true;
    if (worker->script)
        add_named(search, worker->script, ROLE_CODE);
    search_list(search, worker->files, ROLE_CODE);
    for (int at = 0; at < COUNT_OF(worker->data); at++)
        search_list(search, worker->data[at], ROLE_DATA);
    for (const struct node *file = worker->data[1] ? worker->data[1]->first : NULL; file; file = file->next)
        if (file->text)
            search_siblings(search, file->text);
}

int command_list_files(const struct study *study, struct depends *depends, struct error *err)
{
    const struct command *command = study->model->driver;
    struct search search = {.command = command, .depends = depends, .err = err};
    depends->unchecked = NAMES(command->unchecked, command->unchecked_count);
    for (int at = 0; at < command->depends_count && search.rc == 0; at++)
        if (!search_pattern(&search, depends_shown_name(command->depends[at]), 0))
            search.rc = error_at(err, NOWHERE, "depends names %.200s, but there is no such file in %.400s",
                                 command->depends[at], depends->folder);
    for (int at = 0; at < command->template_count; at++)
        search_template(&search, command->templates[at].value);
    search_links(&search);
    if (command->worker)
        search_worker(&search, command->worker);
    search_argv(&search);
    for (int at = 0; at < command->variable_count; at++)
        if (strstr(command->variables[at].value, IN_SPEC_DIR))
            search_variants(&search, command->variables[at].value, 0, ROLE_DATA);
    for (int at = 0; at < depends->count; at++)
        if (depends->items[at].role == ROLE_CODE)
            search_script(&search, depends->items[at].name);
    arena_free(&search.arena);
    return search.rc;
}
