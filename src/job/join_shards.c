#include "job/join_shards.h"

#include "base/files.h"
#include "io/results/disk.h"
#include "job/kept_files.h"
#include "job/target.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int claim(const struct merge *merge, const char *out, bool replaces, struct target *target, struct error *err)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s" DRAFT_ENDING, out);
    for (int at = 0; at < merge->count; at++)
        if (file_is_same(out, merge->paths[at]) || file_is_same(draft, merge->paths[at]))
            return error_at(err, NOWHERE, "this --out would replace %s, which is one of the shards", merge->paths[at]);
    int rc = target_lock(target, out, err);
    if (rc == 0 && !replaces && access(target->path.chars, F_OK) == 0)
        return error_at(err, NOWHERE, "%s exists; use --overwrite to replace it and lose any runs that only it holds",
                        out);
    return rc;
}

int join_shards(struct merge *merge, const char *out, bool replaces, uint64_t statuses[STATUSES], struct text *warnings,
                struct error *err)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write, with a message */
    int rc = merge_survey(merge, err);
    if (rc)
        return rc;
    struct target target = {0};
    if ((rc = claim(merge, out, replaces, &target, err)) == 0) {
        if ((rc = kept_files_gather(merge->paths, merge->count, target.path.chars, warnings, err)) == 0)
            rc = merge_write(merge, target.path.chars, replaces, statuses, err);
        rc = kept_files_finish(rc, target.path.chars, replaces, warnings, err);
    }
    target_release(&target);
    return rc;
}
