/* `drove merge`. */
#include "io/results/merge.h"
#include "base/files.h"
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/say.h"
#include "cli/target.h"
#include "io/results/disk.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_GAPS_LISTED = 40 };

/* In the form that sbatch --array takes. Returns how many there are. */
static uint64_t list_missing(const struct merge *merge, struct text *list)
{
    uint64_t missing = 0, gaps = 0;
    for (uint64_t first = 0, end; first < merge->shards; first = end + 1) {
        for (end = first; end < merge->shards && !merge->by_index[end];)
            end++;
        missing += end - first;
        if (end == first || ++gaps > MAX_GAPS_LISTED)
            continue;
        text_printf(list, "%s%" PRIu64, gaps > 1 ? "," : "", first);
        if (end - first > 1)
            text_printf(list, "-%" PRIu64, end - 1);
    }
    text_puts(list, gaps > MAX_GAPS_LISTED ? ",..." : "");
    return missing;
}

static int report(const struct merge *merge, const char *out, const uint64_t statuses[STATUSES])
{
    struct text list = {0};
    uint64_t runs = 0, missing = list_missing(merge, &list), not_ok = statuses_not_ok(statuses);
    for (int status = 0; status < STATUSES; status++)
        runs += statuses[status];
    terminal_printf(stderr, "merged %d of %" PRIu64 " shard%s into %s: %s of %s runs are done\n", merge->count,
                    merge->shards, text_plural(merge->shards), out,
                    number_as_count(runs - statuses[STATUS_PENDING]).text, number_as_count(runs).text);
    if (missing)
        terminal_printf(stderr, "drove: warning: missing shard%s: %s\n", text_plural(missing), list.chars);
    if (!merge->is_finished)
        terminal_printf(
            stderr,
            "drove: warning: that leaves %s pending; finish the shards and merge again, or run the study with "
            "--resume and this file as its --out\n",
            statuses[STATUS_PENDING] ? number_as_count(statuses[STATUS_PENDING]).text : "its last decisions");
    say_not_ok(not_ok, runs, out);
    text_free(&list);
    return missing || !merge->is_finished || not_ok ? EXIT_SOME_RUNS : 0;
}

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

int command_merge(const struct arguments *arguments, struct error *err)
{
    const struct option_given *out = arguments_find(arguments, OPTION_MERGE_OUT);
    if (!out)
        return error_at(err, NOWHERE, "say where the merged results go, with --out FILE.h5");
    bool replaces = arguments_find(arguments, OPTION_MERGE_OVERWRITE);
    struct merge merge = {.paths = arguments->operands, .count = arguments->operand_count};
    struct target target = {0};
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write, with a message */
    int rc = merge_survey(&merge, err);
    rc = rc ? rc : claim(&merge, out->value, replaces, &target, err);
    rc = rc ? rc : merge_write(&merge, target.path.chars, replaces, target.statuses, err);
    rc = rc ? rc : report(&merge, out->value, target.statuses);
    target_release(&target);
    free(merge.by_index);
    return rc;
}
