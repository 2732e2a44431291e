/* `drove merge`. */
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/say.h"
#include "job/join_shards.h"

#include <inttypes.h>
#include <stdlib.h>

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

int command_merge(const struct arguments *arguments, struct error *err)
{
    const struct option_given *out = arguments_find(arguments, OPTION_MERGE_OUT);
    if (!out)
        return error_at(err, NOWHERE, "say where the merged results go, with --out FILE.h5");
    bool replaces = arguments_find(arguments, OPTION_MERGE_OVERWRITE);
    struct merge merge = {.paths = arguments->operands, .count = arguments->operand_count};
    uint64_t statuses[STATUSES] = {0};
    struct text warnings = {0};
    int rc = join_shards(&merge, out->value, replaces, statuses, &warnings, err);
    say_warnings(&warnings);
    text_free(&warnings);
    if (rc == 0)
        rc = report(&merge, out->value, statuses);
    free(merge.by_index);
    return rc;
}
