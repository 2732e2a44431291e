#include "model_tools/files.h"

#include "base/files.h"
#include "io/results/lock.h"
#include "jit/bundle.h"
#include "model/embedded.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct names model_files_templates(void)
{
    static const char *const templates[] = {"automaton", "grid",   "agents",  "network", "sequential",
                                            "events",    "serial", "command", "python"};
    return NAMES_OF(templates);
}

/* The template of an existing program's spec names the other files, and has NAME for the name. */
static const char *with_name(const char *text, const char *name, struct arena *arena)
{
    const char *whole = "";
    for (const char *mark; (mark = strstr(text, "NAME")); text = mark + strlen("NAME"))
        whole = arena_printf(arena, "%s%.*s%s", whole, (int)(mark - text), text, name);
    return arena_printf(arena, "%s%s", whole, text);
}

/* A kind has a template for some of these endings. */
static void list_files(const char *kind, const char *name, struct arena *arena, struct new_files *files,
                       const char **texts)
{
    static const char *const endings[MAX_NEW_FILES] = {"c", "py", "sh", "template", "toml"};
    bool is_in_c = embedded_find(arena_printf(arena, "templates/%s.c", kind));
    files->count = 0;
    for (int at = 0; at < MAX_NEW_FILES; at++) {
        const struct embedded_file *file = embedded_find(arena_printf(arena, "templates/%s.%s", kind, endings[at]));
        if (!file)
            continue;
        texts[files->count] = file->text;
        files->paths[files->count++] = arena_printf(arena, "%s.%s", name, endings[at]);
    }
    const char **spec = &texts[files->count - 1];
    *spec = is_in_c ? arena_printf(arena, "model = \"%s.c\"\n%s", name, *spec) : with_name(*spec, name, arena);
    files->to_check = files->paths[is_in_c ? 0 : files->count - 1];
}

int model_files_new(const char *kind, const char *name, struct arena *arena, struct new_files *files, struct error *err)
{
    int index, rc = names_require(model_files_templates(), kind, "kind", NOWHERE, &index, err);
    if (rc)
        return rc;
    if (!*name || strlen(name) > 64 ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")])
        return error_at(err, NOWHERE,
                        "'%.100s' cannot name a model: use up to 64 letters, digits, _ and -, and no ending", name);
    const char *texts[MAX_NEW_FILES];
    list_files(kind, name, arena, files, texts);
    for (int at = 0; at < files->count && rc == 0; at++)
        rc = lock_check_free(files->paths[at], err);
    for (int at = 0; at < files->count && rc == 0; at++) {
        if (file_save_new(files->paths[at], texts[at], strlen(texts[at])))
            continue;
        rc = error_at(err, NOWHERE, "cannot write %s: %s", files->paths[at], strerror(errno));
        for (int written = 0; written < at; written++)
            unlink(files->paths[written]);
    }
    return rc;
}

/* A job that is reading the old bundle still sees it whole. */
static int replace_bundle(const char *path, struct study *study, struct error *err)
{
    if (lock_check_free(path, err))
        return EXIT_INPUT;
    const char *draft = arena_printf(&study->arena, "%s.%ld.partial", path, (long)getpid());
    bool is_saved = file_save_new(draft, study->bundle.chars, study->bundle.length) && rename(draft, path) == 0;
    int rc = is_saved ? 0 : error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
    unlink(draft);
    return rc;
}

int model_files_build(const char *source, struct text *path, struct error *err)
{
    struct study *study = alloc_zeroed(1, sizeof *study);
    int rc = bundle_from_file((struct compilation){.path = source, .isas = isa_all()}, &study->bundle, err);
    if (rc == 0 && (rc = bundle_open(study, isa_best(), NOWHERE, err)) == 0) {
        text_printf(path, "%.*s" BUNDLE_ENDING, (int)(strrchr(source, '.') - source), source);
        rc = replace_bundle(path->chars, study, err);
    }
    study_destroy(study);
    return rc;
}
