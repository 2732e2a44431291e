/* Keeping a run's files, and a failed run's logs, in FILE.h5.runs/CONFIG/REPLICATE. */
#include "runner/command/attempt.h"

#include "base/file_tree.h"
#include "base/files.h"
#include "base/number.h"
#include "runner/command/runs_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

/* Of a failed run's files that `keep` does not name, and of each stream in the log that failed runs share. */
enum { MOST_FILES = 100, MOST_BYTES = 8 * LOG_BYTES, SHARED_LOG_BYTES = 1000 };

struct choice {
    const struct command *command;
    bool wants_logs;
    int files;
    off_t bytes;
};

static bool is_input(const struct command *command, const char *name)
{
    for (int at = 0; at < command->link_count; at++)
        if (strcmp(command_link_name(command->links[at]), name) == 0)
            return true;
    return names_find(NAMES(command->templates, command->template_count), name) >= 0;
}

/* Of a long log, the end says why it failed. */
static off_t choose(void *context, const char *name, off_t size)
{
    struct choice *choice = context;
    const struct command *command = choice->command;
    for (int at = 0; at < command->keep_count; at++)
        if (fnmatch(command->keep[at], name, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return size;
    if (choice->wants_logs && is_input(command, name))
        return size;
    off_t taken = size < LOG_BYTES ? size : LOG_BYTES;
    if (!choice->wants_logs || choice->files == MOST_FILES || choice->bytes + taken > MOST_BYTES)
        return -1;
    choice->files++;
    choice->bytes += taken;
    return taken;
}

void command_quote_words(const char *const *words, struct text *line)
{
    for (const char *const *word = words; *word; word++) {
        text_puts(line, word > words ? " " : "");
        if (**word &&
            !(*word)[strspn(*word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%")]) {
            text_puts(line, *word);
            continue;
        }
        text_puts(line, "'");
        for (const char *at = *word; *at; at++)
            *at == '\'' ? text_puts(line, "'\\''") : text_add(line, at, 1);
        text_puts(line, "'");
    }
}

static void add_word(struct text *line, const char *word)
{
    text_puts(line, " ");
    command_quote_words((const char *[]){word, NULL}, line);
}

/* `runs` is what the shell is to read in place of the path of FILE.h5.runs, or NULL. */
static void add_command_line(const struct attempt *attempt, const char *runs, struct text *line)
{
    const struct command *command = attempt->command;
    struct text variable = {0};
    struct error checked_before;
    text_puts(line, command->variable_count ? "env" : "");
    for (int at = 0; at < command->variable_count; at++) {
        text_clear(&variable);
        text_printf(&variable, "%s=", command->variables[at].name);
        command_fill(command, command->variables[at].value, &attempt->run, NOWHERE, &variable, &checked_before);
        add_word(line, variable.chars);
    }
    size_t length = strlen(attempt->site->runs_folder);
    for (const char *const *word = attempt->words; *word; word++) {
        bool is_inside = runs && strncmp(*word, attempt->site->runs_folder, length) == 0 && (*word)[length] == '/';
        text_printf(line, "%s%s", word > attempt->words || command->variable_count ? " " : "", is_inside ? runs : "");
        command_quote_words((const char *[]){*word + (is_inside ? length : 0), NULL}, line);
    }
    text_puts(line, "\n");
    text_free(&variable);
}

/* It works in a new folder, as a run does, so that it neither sees nor spoils what the failed run left. */
static void write_script(const struct attempt *attempt, struct text *script)
{
    const struct command *command = attempt->command;
    text_puts(script, "#!/bin/sh\n# Repeats this run in a new folder.\nset -e\ncd \"$(dirname \"$0\")\"\n"
                      "folder=$(mktemp -d)\n");
    /* A worker's adapter is there, wherever the logs have been moved or merged to. */
    text_puts(script, command->worker ? "runs=$(cd ../.. && pwd)\n" : "");
    if (command->template_count + command->link_count) {
        text_puts(script, "cp -P --parents --");
        for (int at = 0; at < command->template_count; at++)
            add_word(script, command->templates[at].name);
        for (int at = 0; at < command->link_count; at++)
            add_word(script, command_link_name(command->links[at]));
        text_puts(script, " \"$folder\"\n");
    }
    text_puts(script, "cd \"$folder\"\necho \"Running in $folder\" >&2\nexec </dev/null ");
    add_command_line(attempt, command->worker ? "\"$runs\"" : NULL, script);
}

static bool save_end(const char *folder, const char *name, const struct text *text, struct arena *arena)
{
    char *path = arena_printf(arena, "%s/%s", folder, name);
    size_t length = smaller(text->length, LOG_BYTES);
    /* The program may have left a file or a link of this name. */
    unlink(path);
    return folders_make_shared(path) && file_save_new(path, text_string(text) + text->length - length, length);
}

static bool save_logs(struct attempt *attempt, const char *folder, const char *why_failed)
{
    struct arena *arena = &attempt->arena;
    struct text why = {0}, script = {0};
    text_printf(&why, "%s\n", why_failed ? why_failed : "");
    if (attempt->words)
        write_script(attempt, &script);
    bool is_saved = save_end(folder, KEPT_OUTPUT, &attempt->capture.printed[0], arena) &&
                    save_end(folder, KEPT_ERRORS, &attempt->capture.printed[1], arena) &&
                    (!why_failed || save_end(folder, KEPT_CAUSE, &why, arena)) &&
                    (!attempt->words || save_end(folder, KEPT_SCRIPT, &script, arena));
    text_free(&why);
    text_free(&script);
    return is_saved;
}

/* In one write, since every lane of the node appends to this file. Returns the file's size, or -1. */
static off_t append(char *path, const char *bytes, size_t length)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    int file = open(path, flags, 0666);
    if (file < 0 && folders_make_shared(path))
        file = open(path, flags, 0666);
    if (file < 0)
        return -1;
    off_t size = write(file, bytes, length) == (ssize_t)length ? lseek(file, 0, SEEK_CUR) : -1;
    return close(file) == 0 ? size : -1;
}

static bool add_to_shared_log(struct attempt *attempt, uint64_t run, const char *why_failed)
{
    uint64_t replicates = attempt->command->study->plan.replicates;
    struct text entry = {0};
    char host[256] = {0};
    gethostname(host, sizeof host - 1);
    text_printf(&entry, "== config %" PRIu64 ", replicate %" PRIu64 ": %s\n", run / replicates, run % replicates,
                why_failed);
    if (attempt->words) {
        text_puts(&entry, "$ ");
        add_command_line(attempt, NULL, &entry);
    }
    for (const struct text *printed = attempt->capture.printed; printed < attempt->capture.printed + 2; printed++) {
        size_t length = smaller(printed->length, SHARED_LOG_BYTES);
        text_add(&entry, text_string(printed) + printed->length - length, length);
        text_puts(&entry, length && printed->chars[printed->length - 1] != '\n' ? "\n" : "");
    }
    char *path = arena_printf(&attempt->arena, "%s/" SHARED_LOG_PREFIX "%s.log", attempt->site->runs_folder, host);
    bool is_added = append(path, entry.chars, entry.length) >= 0;
    text_free(&entry);
    return is_added;
}

/* Lanes of every rank count failed runs by adding a byte each to one file. */
static bool has_room_for_folder(struct attempt *attempt, struct keeper *keeper)
{
    if (!keeper->has_no_room_for_folders) {
        char *path = arena_printf(&attempt->arena, "%s/" FAILURE_COUNT, attempt->site->runs_folder);
        keeper->has_no_room_for_folders = append(path, ".", 1) > MOST_FAILED_FOLDERS;
    }
    return !keeper->has_no_room_for_folders;
}

int attempt_keep(struct attempt *attempt, struct keeper *keeper, uint64_t run, const char *why_failed,
                 struct error *err)
{
    const struct command *command = attempt->command;
    const struct run_site *site = attempt->site;
    bool keeps_any = why_failed || command->keep_count || site->keeps_every_log;
    if (!site->runs_folder || !(keeps_any || keeper->last_kept == run + 1 || site->has_old_runs))
        return 0;
    const char *folder = runs_folder_of_run(site->runs_folder, run, command->study->plan.replicates, &attempt->arena);
    runs_folder_forget_run(folder);
    if (!keeps_any)
        return 0;
    keeper->last_kept = run + 1;
    struct choice choice = {command, site->keeps_every_log || (why_failed && has_room_for_folder(attempt, keeper)), 0,
                            0};
    bool has_files = attempt->folder.length && (choice.wants_logs || command->keep_count);
    struct file_choice files = {.choose = choose, .context = &choice, .may_link = true};
    if ((!why_failed && !folders_make_shared(arena_printf(&attempt->arena, "%s/", folder))) ||
        (has_files && !file_tree_copy(attempt->folder.chars, folder, &files)) ||
        (choice.wants_logs ? !save_logs(attempt, folder, why_failed)
                           : why_failed && !add_to_shared_log(attempt, run, why_failed)))
        return error_of_machine(err, "cannot keep a run's files in %.600s: %s", folder, strerror(errno));
    return 0;
}
