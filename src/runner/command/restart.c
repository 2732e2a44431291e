#include "runner/command/restart.h"

#include "base/file_tree.h"
#include "base/files.h"
#include "base/hash.h"
#include "formats/text_file.h"
#include "run/checkpoint_folder.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What a checkpoint holds. The last has the run's key, a hash of the others, and the seconds that the run has had. */
#define FILES "files"
#define TABLE "table"
#define FACTS "facts"
static const char *const streams[2] = {"stdout", "stderr"};

struct facts {
    uint64_t key, hash;
    double worked_s;
};

bool restart_is_possible(const struct command *command)
{
    return command->checkpoint_signal && command->study->checkpoints;
}

static char *path_of(const struct command *command, uint64_t run, enum checkpoint_entry entry, struct arena *arena)
{
    struct text path = {0};
    checkpoint_folder_path(command->study->checkpoints, run, entry, &path);
    char *kept = arena_printf(arena, "%s", path.chars);
    text_free(&path);
    return kept;
}

static void remove_folder(const char *folder)
{
    struct text path = {0};
    text_puts(&path, folder);
    scratch_remove(&path);
}

/* A sum, so that the order of the files does not matter. */
static uint64_t hash_of(const char *folder)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    uint64_t hash = 0;
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        const char *name = entry->fts_path + strlen(folder);
        if (strcmp(name, "/" FACTS) != 0)
            hash += hash_bytes(entry->fts_info == FTS_F ? depends_hash_file(entry->fts_path) : 0, name, strlen(name));
    }
    if (tree)
        fts_close(tree);
    return hash;
}

static bool read_facts(const struct command *command, uint64_t run, const char *folder, struct facts *facts)
{
    struct text path = {0}, line = {0};
    char *at = NULL;
    text_printf(&path, "%s/" FACTS, folder);
    if (file_load(path.chars, &line) && line.length) {
        facts->key = strtoull(line.chars, &at, 16);
        facts->hash = strtoull(at, &at, 16);
        facts->worked_s = strtod(at, &at);
    }
    bool is_sound = at && *at == '\n' && facts->key == checkpoint_folder_key(command->study->checkpoints, run) &&
                    facts->worked_s >= 0;
    text_free(&path);
    text_free(&line);
    return is_sound;
}

bool restart_find(const struct command *command, uint64_t run, double *earlier_s)
{
    struct arena arena = {0};
    struct facts facts = {0};
    bool is_found = read_facts(command, run, path_of(command, run, CHECKPOINT_RUN_FOLDER, &arena), &facts);
    *earlier_s = is_found ? facts.worked_s : 0;
    arena_free(&arena);
    return is_found;
}

bool restart_restore(struct attempt *attempt, uint64_t run)
{
    struct arena *arena = &attempt->arena;
    const char *folder = path_of(attempt->command, run, CHECKPOINT_RUN_FOLDER, arena);
    struct text table = {0};
    struct facts facts;
    /* Copies and not links, so that the checkpoint outlasts whatever the program does next. */
    bool is_restored = read_facts(attempt->command, run, folder, &facts) && facts.hash == hash_of(folder) &&
                       file_tree_copy(arena_printf(arena, "%s/" FILES, folder), ".", &(struct file_choice){0}) &&
                       file_load(arena_printf(arena, "%s/" TABLE, folder), &table);
    for (int at = 0; at < 2 && is_restored; at++)
        is_restored = file_load(arena_printf(arena, "%s/%s", folder, streams[at]), &attempt->capture.printed[at]);
    attempt->earlier_table = arena_printf(arena, "%s", text_string(&table));
    text_free(&table);
    return is_restored;
}

const char *restart_join_table(struct attempt *attempt, const char *table)
{
    const char *earlier = attempt->earlier_table;
    if (!earlier || strncmp(table, earlier, strlen(earlier)) == 0)
        return table;
    return arena_printf(&attempt->arena, "%s%s", earlier, table);
}

/* Only whole lines, since the program may have been killed within one. */
static bool save_lines(const char *folder, const char *name, const char *text, size_t length, struct arena *arena)
{
    const char *end = memrchr(text, '\n', length);
    return file_save_new(arena_printf(arena, "%s/%s", folder, name), text, end ? (size_t)(end + 1 - text) : 0);
}

static bool write_draft(struct attempt *attempt, const char *draft, struct facts facts)
{
    struct arena *arena = &attempt->arena;
    const char *output = attempt->command->output, *table = attempt->earlier_table ? attempt->earlier_table : "";
    struct error unused;
    char *written;
    if (output && text_file_read(output, NOWHERE, arena, &written, &unused) == 0)
        table = restart_join_table(attempt, written);
    bool is_saved = checkpoint_folder_make(attempt->command->study->checkpoints) &&
                    file_tree_copy(attempt->folder.chars, arena_printf(arena, "%s/" FILES, draft),
                                   &(struct file_choice){.may_link = true}) &&
                    save_lines(draft, TABLE, table, strlen(table), arena);
    for (int at = 0; at < 2 && is_saved; at++) {
        const struct text *printed = &attempt->capture.printed[at];
        is_saved = save_lines(draft, streams[at], text_string(printed), printed->length, arena);
    }
    if (!is_saved)
        return false;
    const char *line = arena_printf(arena, "%" PRIx64 " %" PRIx64 " %.3f\n", facts.key, hash_of(draft), facts.worked_s);
    return save_lines(draft, FACTS, line, strlen(line), arena);
}

void restart_save(struct attempt *attempt, uint64_t run, double worked_s)
{
    struct checkpoint_folder *checkpoints = attempt->command->study->checkpoints;
    const char *draft = path_of(attempt->command, run, CHECKPOINT_DRAFT, &attempt->arena);
    const char *folder = path_of(attempt->command, run, CHECKPOINT_RUN_FOLDER, &attempt->arena);
    bool is_saved = write_draft(attempt, draft, (struct facts){checkpoint_folder_key(checkpoints, run), 0, worked_s});
    if (is_saved)
        remove_folder(folder);
    if (is_saved && rename(draft, folder) == 0)
        return;
    const char *why = strerror(errno);
    checkpoint_folder_warn(checkpoints,
                           arena_printf(&attempt->arena, "cannot save a run's folder as %s: %s", folder, why));
    remove_folder(draft);
}

void restart_discard(const struct command *command, uint64_t run)
{
    struct arena arena = {0};
    remove_folder(path_of(command, run, CHECKPOINT_RUN_FOLDER, &arena));
    arena_free(&arena);
}
