/* A run's scratch folder: its templates and links, and its removal. */
#include "runner/command/attempt.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

const char *command_locate(const struct command *command, const char *path, struct arena *arena)
{
    return *path == '/' ? path : arena_printf(arena, "%s/%s", command->study->folder, path);
}

const char *command_link_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

enum drove_halt attempt_fail(struct attempt *attempt, const char *what, const char *why)
{
    error_describe(&attempt->problem, NOWHERE, "%s%s%s", what, *why ? ": " : "", why);
    return DROVE_HALT_FAILED;
}

static enum drove_halt fail_to_write(struct attempt *attempt, const char *name)
{
    const char *why = strerror(errno);
    return attempt_fail(attempt, arena_printf(&attempt->arena, "cannot write %s in the run's folder", name), why);
}

/* A template of a script gives a script. */
static enum drove_halt write_template(struct attempt *attempt, const struct command_pair *template)
{
    const char *source = command_locate(attempt->command, template->value, &attempt->arena);
    char *name = arena_printf(&attempt->arena, "%s", template->name);
    struct text filled = {0};
    enum drove_halt halt = DROVE_HALT_NONE;
    folders_make(name);
    if (attempt->run.restarts)
        unlink(name);
    if (command_fill_template(attempt->command, source, &attempt->run, NOWHERE, &filled, &attempt->problem))
        halt = DROVE_HALT_FAILED;
    /* Fortran cannot read a namelist whose last line has no end. */
    if (filled.length && filled.chars[filled.length - 1] != '\n')
        text_puts(&filled, "\n");
    if (halt == DROVE_HALT_NONE && !file_save_new(name, text_string(&filled), filled.length))
        halt = fail_to_write(attempt, name);
    else if (access(source, X_OK) == 0)
        chmod(name, 0755);
    text_free(&filled);
    return halt;
}

enum drove_halt attempt_enter_folder(struct attempt *attempt)
{
    if (!scratch_make(&attempt->folder))
        return attempt_fail(attempt, "cannot make a folder under $TMPDIR", strerror(errno));
    attempt->home = open(".", O_PATH | O_CLOEXEC);
    if (chdir(attempt->folder.chars))
        return attempt_fail(attempt, "cannot enter the run's folder", strerror(errno));
    return DROVE_HALT_NONE;
}

enum drove_halt attempt_put_inputs(struct attempt *attempt)
{
    const struct command *command = attempt->command;
    /* Templates first, so that none can be written through a link. */
    for (int at = 0; at < command->template_count; at++)
        if (write_template(attempt, &command->templates[at]) != DROVE_HALT_NONE)
            return DROVE_HALT_FAILED;
    for (int at = 0; at < command->link_count; at++) {
        const char *name = command_link_name(command->links[at]);
        if (attempt->run.restarts)
            unlink(name);
        if (symlink(command_locate(command, command->links[at], &attempt->arena), name))
            return fail_to_write(attempt, name);
    }
    return DROVE_HALT_NONE;
}

enum drove_halt attempt_fill_folder(struct attempt *attempt)
{
    enum drove_halt halt = attempt_enter_folder(attempt);
    return halt == DROVE_HALT_NONE ? attempt_put_inputs(attempt) : halt;
}

void attempt_end(struct attempt *attempt)
{
    if (attempt->folder.length) {
        /* Nothing here needs the first folder, so it is no matter if that has gone. */
        (void)!fchdir(attempt->home);
        close(attempt->home);
        command_remove_folder(&attempt->folder);
    }
    text_free(&attempt->capture.printed[0]);
    text_free(&attempt->capture.printed[1]);
    arena_free(&attempt->arena);
}
