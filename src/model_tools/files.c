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
    static const char *const templates[] = {"automaton", "grid", "agents", "network", "sequential", "events", "serial"};
    return NAMES_OF(templates);
}

int model_files_new(const char *kind, const char *name, struct error *err)
{
    int index, rc = names_require(model_files_templates(), kind, "kind", NOWHERE, &index, err);
    if (rc)
        return rc;
    if (!*name || strlen(name) > 64 ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")])
        return error_at(err, NOWHERE,
                        "'%.100s' cannot name a model: use up to 64 letters, digits, _ and -, and no ending", name);
    struct arena arena = {0};
    const char *paths[] = {arena_printf(&arena, "%s.c", name), arena_printf(&arena, "%s.toml", name)};
    const char *texts[] = {embedded_find(arena_printf(&arena, "templates/%s.c", kind))->text,
                           arena_printf(&arena, "model = \"%s\"\n%s", paths[0],
                                        embedded_find(arena_printf(&arena, "templates/%s.toml", kind))->text)};
    for (int at = 0; at < COUNT_OF(paths) && rc == 0; at++)
        rc = lock_check_free(paths[at], err);
    for (int at = 0; at < COUNT_OF(paths) && rc == 0; at++) {
        if (file_save_new(paths[at], texts[at], strlen(texts[at])))
            continue;
        rc = error_at(err, NOWHERE, "cannot write %s: %s", paths[at], strerror(errno));
        if (at)
            unlink(paths[0]);
    }
    arena_free(&arena);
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
