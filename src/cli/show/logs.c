/* Where the logs of an existing program's failed runs are. */
#include "cli/show/show.h"

#include "base/terminal.h"
#include "runner/command/runs_folder.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* As the user named the file, unless that is a link. */
static const char *runs_folder_shown(const struct results *results, struct arena *arena)
{
    struct stat facts;
    char *followed = lstat(results->path, &facts) == 0 && S_ISLNK(facts.st_mode) ? realpath(results->path, NULL) : NULL;
    const char *folder = arena_printf(arena, "%s" RUNS_FOLDER_ENDING, followed ? followed : results->path);
    free(followed);
    return folder;
}

static bool has_file(const char *folder, const char *name, struct arena *arena)
{
    return access(arena_printf(arena, "%s/%s", folder, name), F_OK) == 0;
}

const char *show_logs_of(const struct results *results, uint64_t run, struct arena *arena)
{
    const char *folder = runs_folder_of_run(runs_folder_shown(results, arena), run, results->replicates, arena);
    return has_file(folder, KEPT_CAUSE, arena) ? folder : NULL;
}

void show_logs_as_text(const struct view *view)
{
    const struct notes *notes = &view->overview.notes;
    const uint64_t *statuses = view->overview.statuses;
    struct arena arena = {0};
    const char *folder = runs_folder_shown(view->results, &arena), *example = NULL;
    uint64_t failed = statuses[STATUS_FAILED] + statuses[STATUS_TIMED_OUT];
    bool exists = access(folder, F_OK) == 0;
    for (size_t at = 0; exists && failed && at < notes->count && !example; at++)
        example = show_logs_of(view->results, notes->items[at].run, &arena);
    if (exists && (failed || (statuses[STATUS_PENDING] && has_file(folder, FAILURE_COUNT, &arena))))
        terminal_printf(
            stdout, "\nThe logs of failed runs are in %s/CONFIG/REPLICATE%s.\n", folder,
            failed > MOST_FAILED_FOLDERS || !example ? ", or else in " SHARED_LOG_PREFIX "*.log beside those" : "");
    if (example && has_file(example, KEPT_SCRIPT, &arena))
        terminal_printf(stdout, "  To repeat one by hand: sh %s/" KEPT_SCRIPT "\n", example);
    arena_free(&arena);
}
