/* `drove model`, with its `new` and `build`. */
#include "base/files.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "io/results/lock.h"
#include "jit/bundle.h"
#include "model/embedded.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int model_new(const struct arguments *arguments, struct error *err)
{
    const char *kind = arguments->operands[1], *name = arguments->operands[2];
    int index, rc = names_require(compile_kind_names(), kind, "kind", NOWHERE, &index, err);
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
    if (rc == 0)
        terminal_printf(
            stdout, "Wrote %s and %s. Next:\n  drove model check %s\n  drove run %s --out %s.h5\n  drove show %s.h5\n",
            paths[0], paths[1], paths[0], paths[1], name, name);
    arena_free(&arena);
    return rc;
}

/* A job that is reading the old bundle still sees it whole. */
static int model_build(const struct arguments *arguments, struct error *err)
{
    const char *source = arguments->operands[1];
    struct study *study = alloc_zeroed(1, sizeof *study);
    int rc = bundle_from_file((struct compilation){.path = source, .isas = isa_all()}, &study->bundle, err);
    rc = rc ? rc : bundle_open(study, isa_best(), NOWHERE, err);
    if (rc == 0) {
        const char *path =
            arena_printf(&study->arena, "%.*s" BUNDLE_ENDING, (int)(strrchr(source, '.') - source), source);
        const char *draft = arena_printf(&study->arena, "%s.%ld.partial", path, (long)getpid());
        if (lock_check_free(path, err))
            rc = EXIT_INPUT;
        else if (file_save_new(draft, study->bundle.chars, study->bundle.length) && rename(draft, path) == 0)
            terminal_printf(stdout, "Wrote %s. Name it in place of the C file, where there is no compiler.\n", path);
        else
            rc = error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    study_destroy(study);
    return rc;
}

int command_model(const struct arguments *arguments, struct error *err)
{
    static const struct {
        const char *name, *operands;
        int count;
        int (*run)(const struct arguments *arguments, struct error *err);
    } verbs[] = {
        {"new", "KIND NAME", 2, model_new}, {"check", "FILE.c", 1, model_check}, {"build", "FILE.c", 1, model_build}};
    int index, rc = names_require(NAMES_OF(verbs), arguments->operands[0], "subcommand", NOWHERE, &index, err);
    if (rc)
        return rc;
    if (arguments->operand_count != 1 + verbs[index].count)
        return error_at(err, NOWHERE, "usage: drove model %s %s", verbs[index].name, verbs[index].operands);
    if (arguments->option_count && verbs[index].run != model_check)
        return error_at(err, arguments->options[0].place, "only 'drove model check' takes options");
    return verbs[index].run(arguments, err);
}
