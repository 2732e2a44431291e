#include "job/compact.h"

#include "base/files.h"
#include "base/number.h"
#include "io/results/checksums.h"
#include "io/results/compare.h"
#include "io/results/disk.h"
#include "io/results/repack.h"
#include "job/kept_files.h"
#include "job/target.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A shard's file has holes. */
static uint64_t bytes_of(const char *path)
{
    struct stat facts;
    return stat(path, &facts) ? 0 : smaller((uint64_t)facts.st_size, (uint64_t)facts.st_blocks * S_BLKSIZE);
}

static int check_finished(struct results *results, struct error *err)
{
    uint64_t statuses[STATUSES];
    int rc = results_count_statuses(results, statuses, err);
    if (rc || results_are_finished(results, statuses))
        return rc;
    return error_at(err, NOWHERE, "%s is not finished; run its study with --resume first", results->path);
}

static int read_back(struct results *from, const char *draft, struct error *err)
{
    struct results *copy;
    struct text difference = {0};
    int rc = results_open_with_series(draft, &copy, err);
    if (rc == 0 && (rc = results_compare(from, copy, &difference, err)) == 0 && difference.length)
        rc = error_of_machine(err, "the copy of %s did not read back the same: %s", from->path, difference.chars);
    text_free(&difference);
    results_close(copy);
    return rc ? EXIT_MACHINE : 0;
}

static int write_copy(struct results *from, const char *path, bool replaces, struct error *err)
{
    const char *draft = arena_printf(&from->arena, "%s" DRAFT_ENDING, path);
    struct stat facts;
    unlink(draft); /* left by a kill */
    int rc = results_repack(from, draft, path, STORAGE_COMPRESSED, err);
    if (rc || (rc = checksums_append_to_compact(draft, path, err)) || (rc = read_back(from, draft, err)))
        goto done;
    if (stat(from->path, &facts) == 0)
        chmod(draft, facts.st_mode & ACCESSPERMS);
    rc = disk_publish(draft, path, replaces, NULL, err);
done:
    if (rc)
        unlink(draft);
    return rc;
}

static int write_copy_with_kept_files(struct compaction *compaction, struct results *from, const char *path,
                                      struct error *err)
{
    int rc = kept_files_gather(&compaction->path, 1, path, &compaction->warnings, err);
    if (rc == 0)
        rc = write_copy(from, path, compaction->replaces, err);
    return kept_files_finish(rc, path, compaction->replaces, &compaction->warnings, err);
}

/* A file that is only read may be where no lock file can be made. */
static int claim(const struct compaction *compaction, bool is_copy, struct target *target, struct error *err)
{
    struct stat facts;
    if (stat(compaction->path, &facts) != 0)
        return error_at(err, NOWHERE, "cannot read %s: %s", compaction->path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return error_at(err, NOWHERE, "%s is not a results file", compaction->path);
    if (!is_copy)
        return target_lock(target, compaction->path, err);
    int rc = lock_check_free(compaction->path, err);
    if (rc || (rc = target_lock(target, compaction->out, err)))
        return rc;
    struct text draft = {0};
    text_printf(&draft, "%s" DRAFT_ENDING, target->path.chars);
    if (file_is_same(draft.chars, compaction->path))
        rc = error_at(err, NOWHERE, "this --out would replace %s", compaction->path);
    else if (!compaction->replaces && access(target->path.chars, F_OK) == 0)
        rc = error_at(err, NOWHERE, "%s exists; use --overwrite to replace it", compaction->out);
    text_free(&draft);
    return rc;
}

int compact_results(struct compaction *compaction, struct error *err)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write, with a message */
    bool is_copy = compaction->out && !file_is_same(compaction->out, compaction->path);
    struct target target = {0};
    struct results *from = NULL;
    int rc = claim(compaction, is_copy, &target, err);
    if (rc || (rc = results_open_with_series(compaction->path, &from, err)) || (rc = check_finished(from, err)))
        goto done;
    compaction->bytes_before = bytes_of(compaction->path);
    compaction->was_compact = from->is_compact && !is_copy;
    if (is_copy)
        rc = write_copy_with_kept_files(compaction, from, target.path.chars, err);
    else if (!compaction->was_compact)
        rc = write_copy(from, target.path.chars, true, err);
    compaction->bytes_after = bytes_of(text_string(&target.path));
done:
    results_close(from);
    target_release(&target);
    return rc;
}
