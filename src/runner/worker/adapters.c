/* Starting Python and R on the adapters that Drove carries. */
#include "runner/worker/adapters.h"

#include "base/file_tree.h"
#include "base/files.h"
#include "runner/worker/worker.h"

#include <errno.h>

#define R_ADAPTER "worker.R"

static bool unpack(enum worker_language language, const char *folder, struct arena *arena)
{
    for (const struct embedded_file *file = adapter_files; file < adapter_files + adapter_file_count; file++) {
        char *path = arena_printf(arena, "%s/%s", folder, file->name);
        if ((strcmp(file->name, R_ADAPTER) == 0) == (language == WORKER_R) &&
            !(folders_make_shared(path) && file_save_new(path, file->text, strlen(file->text))) && errno != EEXIST)
            return false;
    }
    return true;
}

const char **worker_words(const struct command *command, const char *folder, struct arena *arena)
{
    const struct worker *worker = command->worker;
    const char **program = command_words(command, NULL, arena);
    if (worker->language == WORKER_ANY_PROGRAM)
        return program;
    if (!unpack(worker->language, folder, arena))
        return NULL;
    const char *python[] = {program[0], "-B", folder, worker->source, worker->name, NULL};
    const char *r[] = {program[0], arena_printf(arena, "%s/" R_ADAPTER, folder), worker->source, worker->name, NULL,
                       NULL};
    return memcpy(arena_zeroed(arena, 1, sizeof python), worker->language == WORKER_R ? r : python, sizeof python);
}
