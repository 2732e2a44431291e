/* Checking an existing program's templates and links against the spec's folder, before any run needs them. */
#include "io/spec/command_keys.h"

#include "base/files.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static int check_templates(const struct spec_source *source, const struct node *templates, struct study *study,
                           struct error *err)
{
    const struct command *command = command_of(study);
    struct text unused = {0};
    int rc = 0;
    for (int at = 0; at < command->template_count && rc == 0; at++) {
        const struct node file = {.text = command->templates[at].value, .place = templates->place};
        const char *path;
        if ((rc = spec_locate(source, &file, &study->arena, &path, err)) == 0)
            rc = command_fill_template(command, path, NULL, file.place, &unused, err);
    }
    text_free(&unused);
    return rc;
}

/* Add each path that a pattern matches, with its NUL. A file may have a * or a [ in its own name. */
static bool add_matches(struct study *study, const char *pattern, struct text *paths)
{
    if (access(command_locate(command_of(study), pattern, &study->arena), F_OK) == 0) {
        text_add(paths, pattern, strlen(pattern) + 1);
        return true;
    }
    struct text whole = {0};
    glob_t matches = {0};
    for (const char *at = study->folder; *at && *pattern != '/'; at++)
        text_printf(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    size_t skipped = whole.length ? strlen(study->folder) + 1 : 0;
    text_printf(&whole, "%s%s", skipped ? "/" : "", pattern);
    bool has_any = strpbrk(pattern, "*?[") && glob(whole.chars, 0, NULL, &matches) == 0;
    for (size_t at = 0; has_any && at < matches.gl_pathc; at++)
        text_add(paths, matches.gl_pathv[at] + skipped, strlen(matches.gl_pathv[at] + skipped) + 1);
    globfree(&matches);
    text_free(&whole);
    return has_any;
}

static int expand_links(struct place place, struct study *study, struct command *command, struct error *err)
{
    struct text paths = {0};
    int rc = 0, count = 0;
    for (int at = 0; at < command->link_count && rc == 0; at++)
        if (!add_matches(study, command->links[at], &paths))
            rc = error_at(err, place, "link names %.200s, but there is no such file in %.400s", command->links[at],
                          study->folder);
    command->links = arena_zeroed(&study->arena, paths.length / 2 + 1, sizeof *command->links);
    for (size_t at = 0; at < paths.length; at += strlen(paths.chars + at) + 1)
        command->links[count++] = arena_printf(&study->arena, "%s", paths.chars + at);
    command->link_count = count;
    text_free(&paths);
    return rc || count <= MAX_DEPENDS
               ? rc
               : error_at(err, place, "link names over %d files; link their folder", MAX_DEPENDS);
}

/* Whether a file that may not exist yet is in a folder, or below it. */
static bool is_below(const char *file, const char *folder, struct arena *arena)
{
    const char *slash = strrchr(file, '/');
    char *above = realpath(slash ? arena_printf(arena, "%.*s/", (int)(slash - file), file) : ".", NULL);
    bool is_found = false;
    for (char *end; above && !(is_found = file_is_same(above, folder)) && (end = strrchr(above, '/'));)
        *end = 0;
    free(above);
    return is_found;
}

static int check_link(const struct spec_source *source, struct place place, struct study *study, int index,
                      struct error *err)
{
    const struct command *command = command_of(study);
    const char *name = command_link_name(command->links[index]);
    const char *target = command_locate(command, command->links[index], &study->arena);
    if (!name[strspn(name, ".")])
        return error_at(err, place, "link needs a file or a folder by its name, and not '%.100s'",
                        command->links[index]);
    if (source->out && (file_is_same(target, source->out) || is_below(source->out, target, &study->arena)))
        return error_at(err, place, "link names %.200s, which --out would change", command->links[index]);
    bool is_taken = false;
    for (int at = 0; at < index; at++)
        is_taken |= strcmp(command_link_name(command->links[at]), name) == 0;
    return is_taken ? error_at(err, place, "two files in the run's folder would be called %.200s", name) : 0;
}

int command_check_files(const struct spec_source *source, const struct node *table, struct study *study,
                        struct error *err)
{
    struct command *command = (struct command *)command_of(study);
    const struct node *links = node_child(table, "link");
    int rc = check_templates(source, node_child(table, "templates"), study, err);
    if (rc || !links || (rc = expand_links(links->place, study, command, err)))
        return rc;
    for (int at = 0; at < command->link_count && rc == 0; at++)
        rc = check_link(source, links->place, study, at, err);
    return rc ? rc : command_check_own_paths(command, links->place, err);
}
