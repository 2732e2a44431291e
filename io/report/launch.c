#include "io/report/launch.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/process.h"
#include "io/report/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Where io/report/launch.py writes READY, or what its Python lacks. */
enum { VERDICT_DESCRIPTOR = 3 };
#define READY "ready"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t python_process, stopped_by;

/* This process lives on to clear its folder away. */
static void pass_on(int signal_number)
{
    stopped_by = signal_number;
    if (python_process)
        kill(python_process, signal_number);
}

/* A signal that is ignored, as under nohup, is blocked instead, which Python inherits. */
static void handle_stops(void (*handler)(int))
{
    sigset_t ignored;
    sigemptyset(&ignored);
    for (int at = 0; at < COUNT_OF(stop_signals); at++)
        if (signal(stop_signals[at], handler) == SIG_IGN)
            sigaddset(&ignored, stop_signals[at]);
    sigprocmask(SIG_BLOCK, &ignored, NULL);
}

/* Python runs a folder by its __main__.py, and then looks for modules there and not in the current one. */
static int unpack(struct text *folder, struct arena *arena, struct error *err)
{
    bool well = scratch_make(folder) && mkdir(arena_printf(arena, "%s/report", folder->chars), S_IRWXU) == 0;
    for (const struct embedded_file *file = plot_sources; well && file < plot_sources + plot_source_count; file++) {
        const char *path = strcmp(file->name, "launch.py") == 0
                               ? arena_printf(arena, "%s/__main__.py", folder->chars)
                               : arena_printf(arena, "%s/report/%s", folder->chars, file->name);
        well = file_save_new(path, file->text, strlen(file->text));
    }
    return well ? 0 : error_of_machine(err, "cannot write a scratch folder: %s; set TMPDIR", strerror(errno));
}

/* A cluster's modules need PYTHONPATH, but a stray colon in it stands for the current folder. */
static void drop_current_folder(struct arena *arena)
{
    const char *given = getenv("PYTHONPATH");
    struct text kept = {0};
    for (char *rest = given ? arena_printf(arena, "%s", given) : NULL; rest;) {
        const char *entry = strsep(&rest, ":");
        if (*entry && !file_is_same(entry, "."))
            text_printf(&kept, "%s%s", kept.length ? ":" : "", entry);
    }
    if (given)
        setenv("PYTHONPATH", text_string(&kept), 1);
    text_free(&kept);
}

/* With the first word left for the Python. */
static const char **words_for(const char *const *arguments, int count, const char *folder, struct arena *arena)
{
    const char **words = arena_zeroed(arena, (size_t)count + 4, sizeof *words);
    words[1] = "-B";
    words[2] = folder;
    memcpy(words + 3, arguments, (size_t)count * sizeof *words);
    return words;
}

/* Returns NULL if this Python took the job on, and else why not. */
static const char *try_python(const char *const *words, const char *folder, struct arena *arena, int *status)
{
    const char *path = arena_printf(arena, "%s/verdict", folder);
    struct process_options options = {.words = words, .keeps_signals_blocked = true};
    struct text verdict = {0};
    pid_t child = 0;
    int descriptor = options.descriptors[VERDICT_DESCRIPTOR] =
        open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int cause = descriptor < 0 ? errno : process_start(&options, &child);
    if (descriptor >= 0)
        close(descriptor);
    if (cause)
        return arena_printf(arena, "cannot be started (%s)", strerror(cause));
    python_process = child;
    if (stopped_by)
        pass_on(stopped_by);
    *status = process_wait(child);
    python_process = 0;
    file_load(path, &verdict);
    const char *said = verdict.length ? arena_printf(arena, "%.200s", verdict.chars)
                                      : arena_printf(arena, "ended with %s", process_describe(*status).text);
    text_free(&verdict);
    return strcmp(said, READY) == 0 ? NULL : said;
}

static int draw(const char **words, const char *folder, void (*warn)(const char *line), struct arena *arena,
                struct error *err)
{
    const char *chosen = getenv("DROVE_PYTHON"), *lacks = "";
    const char *const pythons[] = {chosen, "python3", "/usr/bin/python3"};
    for (int at = chosen && *chosen ? 0 : 1; at < COUNT_OF(pythons) && !stopped_by; at++) {
        int status = 0;
        words[0] = pythons[at];
        const char *lack = try_python(words, folder, arena, &status);
        if (!lack && WIFEXITED(status))
            return WEXITSTATUS(status);
        if (!lack)
            return error_of_machine(err, "%s ended with %s", pythons[at], process_describe(status).text);
        if (at == 0 && !stopped_by)
            warn(arena_printf(arena, "DROVE_PYTHON is passed over: %s %s", chosen, lack));
        else
            lacks = arena_printf(arena, "%s%s%s %s", lacks, *lacks ? ", and " : "", pythons[at], lack);
    }
    return error_of_machine(err,
                            "'drove plot' needs Python 3.10 with h5py and matplotlib 3.6, but %s. Get them with "
                            "'apt install python3-h5py python3-matplotlib', 'pip install h5py matplotlib' or "
                            "'conda install h5py matplotlib', or set DROVE_PYTHON to a Python that has them",
                            lacks);
}

int report_launch(const char *const *arguments, int count, void (*warn)(const char *line), struct error *err)
{
    struct arena arena = {0};
    struct text folder = {0};
    handle_stops(pass_on);
    drop_current_folder(&arena);
    int rc = unpack(&folder, &arena, err);
    if (rc == 0)
        rc = draw(words_for(arguments, count, folder.chars, &arena), folder.chars, warn, &arena, err);
    scratch_remove(&folder);
    arena_free(&arena);
    handle_stops(SIG_DFL);
    if (stopped_by)
        raise(stopped_by);
    return rc;
}
