/* One attempt at a run, by a worker. */
#include "runner/worker/worker.h"

#include "base/files.h"
#include "runner/command/runs_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONG_AGO = 1000000000 };

/* It is dated long ago, so that any change to it shows in its time. */
static bool make_folder(struct worker_process *process)
{
    if (!scratch_make(&process->folder))
        return false;
    process->open_folder = open(process->folder.chars, O_RDONLY | O_CLOEXEC);
    futimens(process->open_folder, (struct timespec[2]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = LONG_AGO}});
    return true;
}

/* Making and removing a folder would be most of a tiny run. */
static enum drove_halt choose_folder(struct worker_process *process, struct attempt *attempt, const char **folder)
{
    const struct command *command = attempt->command;
    if (command->template_count + command->link_count + command->reading_count) {
        enum drove_halt halt = attempt_fill_folder(attempt);
        *folder = attempt->folder.chars;
        return halt;
    }
    if (!process->folder.length && !make_folder(process))
        return attempt_fail(attempt, "cannot make a folder under $TMPDIR", strerror(errno));
    *folder = process->folder.chars;
    return DROVE_HALT_NONE;
}

/* A folder that the run has used becomes the attempt's own, to be kept or removed. */
static void give_up_used_folder(struct worker_process *process, struct attempt *attempt)
{
    struct stat facts;
    if (!process->folder.length ||
        (fstat(process->open_folder, &facts) == 0 && facts.st_mtime == LONG_AGO && facts.st_nlink > 0))
        return;
    close(process->open_folder);
    process->open_folder = 0;
    attempt->folder = process->folder;
    attempt->home = open(".", O_PATH | O_CLOEXEC);
    process->folder = (struct text){0};
}

/* A script that reads a file by its bare name has always been run beside it. */
static enum drove_halt fail_with(struct attempt *attempt, const char *error)
{
    const char *quote = strstr(error, "No such file") || strstr(error, "not found") ? strchr(error, '\'') : NULL;
    const char *name = quote ? arena_printf(&attempt->arena, "%.*s", (int)strcspn(quote + 1, "'"), quote + 1) : "";
    if (!*name || *name == '/' || access(command_locate(attempt->command, name, &attempt->arena), F_OK) != 0)
        return attempt_fail(attempt, error, "");
    name += strncmp(name, "./", 2) == 0 ? 2 : 0;
    error_describe(&attempt->problem, NOWHERE, "a run has its own folder, so add link = [\"%.*s\"] to [worker]: %s",
                   (int)strcspn(name, "/"), name, error);
    return DROVE_HALT_FAILED;
}

enum drove_halt worker_ask(struct worker_process *process, struct attempt *attempt, bool is_trial,
                           struct worker_reply *reply)
{
    struct node *greeting;
    const char *folder = NULL;
    enum drove_halt halt = process->child ? DROVE_HALT_NONE : worker_start(process, attempt, &greeting);
    if (halt != DROVE_HALT_NONE || (halt = choose_folder(process, attempt, &folder)) != DROVE_HALT_NONE)
        return halt;
    process->capture.keeps_all_output = command_reads_standard_output(attempt->command);
    worker_write_request(attempt->command, &attempt->run, folder, is_trial, &process->request);
    halt = worker_exchange(process, attempt);
    give_up_used_folder(process, attempt);
    if (halt != DROVE_HALT_NONE)
        return halt;
    bool is_sound = worker_parse_reply(process->reply.chars, &attempt->arena, reply, &attempt->problem) == 0;
    if (!is_sound || reply->wants_restart || worker_is_leaking(process))
        worker_stop(process, attempt->command);
    if (is_sound && !reply->error)
        return DROVE_HALT_NONE;
    /* It may have caught the signal that stops the job, and reported that. */
    if (command_is_cancelled(attempt->cancellation, 0))
        return DROVE_HALT_CUT_SHORT;
    attempt->gave_reason = is_sound;
    return is_sound ? fail_with(attempt, reply->error) : DROVE_HALT_FAILED;
}

enum drove_halt worker_run(struct worker_process *process, struct attempt *attempt)
{
    struct worker_reply reply = {0};
    enum drove_halt halt = worker_ask(process, attempt, false, &reply);
    if (halt == DROVE_HALT_NONE && attempt->command->column_count &&
        worker_read_rows(attempt->command, &reply, &attempt->arena, attempt->rows, &attempt->problem))
        return DROVE_HALT_FAILED;
    return halt;
}

void worker_set_words(struct attempt *attempt)
{
    /* It is started in the run's folder, and is given the spec's, the rest of the request, and the worker's words. */
    static const char script[] = "request=\"{\\\"folder\\\": \\\"$PWD\\\"$2\"; cd \"$1\"; shift 2; "
                                 "printf '%s\\n' \"$request\" | PYTHONHASHSEED=${PYTHONHASHSEED-0} \"$@\" 3<&0 4>&1";
    const struct command *command = attempt->command;
    struct arena *arena = &attempt->arena;
    struct text request = {0};
    const char **words =
        worker_words(command, arena_printf(arena, "%s/" KEPT_ADAPTER, attempt->site->runs_folder), arena);
    if (!words)
        return;
    size_t count = 0;
    while (words[count])
        count++;
    worker_write_request(command, &attempt->run, "", false, &request);
    const char *rest = strchr(request.chars, ',');
    const char *first[] = {
        "sh", "-c", script, "sh", command->study->folder, arena_printf(arena, "%.*s", (int)strcspn(rest, "\n"), rest)};
    attempt->words = memcpy(arena_zeroed(arena, COUNT_OF(first) + count + 1, sizeof *words), first, sizeof first);
    memcpy(attempt->words + COUNT_OF(first), words, count * sizeof *words);
    text_free(&request);
}
