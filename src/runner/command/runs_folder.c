#include "runner/command/runs_folder.h"

#include "base/file_tree.h"
#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *runs_folder_of(const char *results, struct arena *arena)
{
    char *here = *results == '/' ? NULL : getcwd(NULL, 0);
    const char *folder = arena_printf(arena, "%s%s%s" RUNS_FOLDER_ENDING, here ? here : "", here ? "/" : "", results);
    free(here);
    return folder;
}

const char *runs_folder_of_run(const char *folder, uint64_t run, uint64_t replicates, struct arena *arena)
{
    return arena_printf(arena, "%s/%" PRIu64 "/%" PRIu64, folder, run / replicates, run % replicates);
}

bool runs_folder_has_run(const char *folder, uint64_t run, uint64_t replicates)
{
    struct arena arena = {0};
    bool exists = access(runs_folder_of_run(folder, run, replicates, &arena), F_OK) == 0;
    arena_free(&arena);
    return exists;
}

static void remove_all(const char *folder, const char *name)
{
    struct text path = {0};
    text_printf(&path, "%s%s%s", folder, *name ? "/" : "", name);
    scratch_remove(&path);
}

/* Its config's folder stays, since another lane may be about to write there. */
void runs_folder_forget_run(const char *run_folder)
{
    struct stat facts;
    if (lstat(run_folder, &facts) == 0)
        remove_all(run_folder, "");
}

static bool is_config(const char *name)
{
    return !name[strspn(name, "0123456789")];
}

static bool is_shared_log(const char *name)
{
    return strncmp(name, SHARED_LOG_PREFIX, strlen(SHARED_LOG_PREFIX)) == 0;
}

/* Only what Drove put there. The folder may be a link to a larger disk, which stays. Returns whether there was any. */
static bool find_runs(const char *folder, bool removes)
{
    DIR *entries = opendir(folder);
    bool has_any = false;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (!is_config(entry->d_name) && !is_shared_log(entry->d_name) && strcmp(entry->d_name, KEPT_ADAPTER) != 0)
            continue;
        has_any = true;
        if (removes)
            remove_all(folder, entry->d_name);
    }
    if (entries)
        closedir(entries);
    return has_any;
}

static int set_aside(const char *folder, struct text *warnings, struct error *err)
{
    struct text name = {0};
    struct stat facts;
    for (int number = 1; number == 1 || lstat(name.chars, &facts) == 0; number++) {
        text_clear(&name);
        text_printf(&name, "%s.old-%d", folder, number);
    }
    int rc = rename(folder, name.chars) ? error_of_machine(err, "cannot rename %s: %s", folder, strerror(errno)) : 0;
    if (rc == 0)
        text_printf(warnings, "%s held an earlier study's files, so it is now %s\n", strrchr(folder, '/') + 1,
                    strrchr(name.chars, '/') + 1);
    text_free(&name);
    return rc;
}

int runs_folder_prepare(const char *folder, bool resumes, bool overwrites, struct text *warnings, struct error *err)
{
    struct stat facts;
    if (lstat(folder, &facts) != 0)
        return 0;
    if (stat(folder, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return error_at(err, NOWHERE, "%s is where runs keep their files, but it is not a folder", folder);
    remove_all(folder, FAILURE_COUNT);
    if (resumes)
        return 0;
    if (find_runs(folder, overwrites) && !overwrites)
        return set_aside(folder, warnings, err);
    rmdir(folder);
    return 0;
}

/* If there is such a folder. */
static bool link_tree(const char *from, const char *to, struct arena *arena)
{
    return access(from, F_OK) != 0 ||
           (folders_make_shared(arena_printf(arena, "%s", to)) &&
            file_tree_copy(from, to, &(struct file_choice){.may_link = true, .trusts_links = true}));
}

static bool link_entry(const char *folder, const char *other, const char *name, struct arena *arena)
{
    return link_tree(arena_printf(arena, "%s/%s", other, name), arena_printf(arena, "%s/%s", folder, name), arena);
}

/* Shards that ran on one node have logs of one name. */
static bool join_log(const char *folder, const char *other, const char *name, struct arena *arena)
{
    struct text log = {0};
    char *path = arena_printf(arena, "%s/%s", folder, name);
    FILE *file = file_load(arena_printf(arena, "%s/%s", other, name), &log) && folders_make_shared(path)
                     ? fopen(path, "abe")
                     : NULL;
    bool is_whole = file && fwrite(text_string(&log), 1, log.length, file) == log.length;
    text_free(&log);
    return file && fclose(file) == 0 && is_whole;
}

int runs_folder_join(const char *folder, const char *other, struct error *err)
{
    DIR *entries = opendir(other);
    if (!entries)
        return 0;
    struct arena arena = {0};
    bool is_joined = true;
    for (const struct dirent *entry; is_joined && (entry = readdir(entries));) {
        if (is_shared_log(entry->d_name))
            is_joined = join_log(folder, other, entry->d_name, &arena);
        else if (is_config(entry->d_name) || strcmp(entry->d_name, KEPT_ADAPTER) == 0)
            is_joined = link_entry(folder, other, entry->d_name, &arena);
    }
    int rc =
        is_joined ? 0 : error_of_machine(err, "cannot copy %.400s into %.400s: %s", other, folder, strerror(errno));
    closedir(entries);
    arena_free(&arena);
    return rc;
}

int runs_folder_copy_run(const char *from, uint64_t from_run, uint64_t from_replicates, const char *to, uint64_t to_run,
                         uint64_t to_replicates, struct error *err)
{
    struct arena arena = {0};
    const char *source = runs_folder_of_run(from, from_run, from_replicates, &arena);
    const char *target = runs_folder_of_run(to, to_run, to_replicates, &arena);
    runs_folder_forget_run(target);
    bool has_script = access(arena_printf(&arena, "%s/" KEPT_SCRIPT, source), F_OK) == 0;
    int rc = link_tree(source, target, &arena) && (!has_script || link_entry(to, from, KEPT_ADAPTER, &arena))
                 ? 0
                 : error_of_machine(err, "cannot copy %.400s to %.400s: %s", source, target, strerror(errno));
    arena_free(&arena);
    return rc;
}

/* It is renamed first, so that a kill cannot leave a part of it that would be taken for the whole. */
void runs_folder_drop_draft(const char *draft)
{
    struct text spent = {0};
    text_printf(&spent, "%s.old", draft);
    runs_folder_forget_run(spent.chars);
    if (rename(draft, spent.chars) == 0)
        scratch_remove(&spent);
    text_free(&spent);
}

int runs_folder_publish(const char *draft, const char *folder, struct error *err)
{
    if (access(draft, F_OK) != 0 || rename(draft, folder) == 0)
        return 0;
    find_runs(folder, true);
    int rc = runs_folder_join(folder, draft, err);
    if (rc == 0)
        runs_folder_drop_draft(draft);
    return rc;
}
