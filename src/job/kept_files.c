#include "job/kept_files.h"

#include "base/number.h"
#include "formats/toml_tree.h"
#include "io/results/disk.h"
#include "io/results/layout.h"
#include "io/results/results.h"
#include "runner/command/runs_folder.h"
#include "runner/worker/worker.h"

#include <stdlib.h>

static const char *draft_of(const char *out, struct arena *arena)
{
    return arena_printf(arena, "%s" DRAFT_ENDING, runs_folder_of(out, arena));
}

static bool keeps_files(const char *spec, struct arena *arena)
{
    struct node *root;
    return toml_tree_parse(spec, "", arena, &root, &(struct error){{0}}) == 0 &&
           (node_child(node_child(root, "command"), "keep") || node_child(node_child(root, WORKER_MODEL), "keep"));
}

/* The files are of one study, so if `*keeps` is false for one then the rest need not be opened. */
static int count_lost(const char *path, const char *folder, bool *keeps, uint64_t *lost, struct error *err)
{
    struct results *results;
    const char *spec;
    int rc = results_open_quickly(path, &results, err);
    if (rc == 0 && (rc = results_keep_string(results, RESOLVED_SPEC, &spec, err)) == 0 &&
        (*keeps = keeps_files(spec, &results->arena))) {
        struct range runs;
        for (uint64_t done = 0; (runs = shard_range(results->shard, results->runs, done, UINT64_MAX)).count;
             done += runs.count)
            for (uint64_t run = runs.first; run < runs.first + runs.count; run++)
                *lost += status_has_values(array_at(results->status, run).bits) &&
                         !runs_folder_has_run(folder, run, results->replicates);
    }
    results_close(results);
    return rc;
}

int kept_files_gather(const char *const *paths, int count, const char *out, struct text *warnings, struct error *err)
{
    struct arena arena = {0};
    const char *draft = draft_of(out, &arena), *first_with_loss = NULL;
    uint64_t lost = 0;
    bool keeps = true;
    int rc = 0;
    runs_folder_drop_draft(draft); /* left by a kill */
    for (int at = 0; at < count && rc == 0; at++) {
        char *real = realpath(paths[at], NULL);
        const char *folder = runs_folder_of(real ? real : paths[at], &arena);
        free(real);
        rc = runs_folder_join(draft, folder, err);
        if (rc == 0 && keeps)
            rc = count_lost(paths[at], folder, &keeps, &lost, err);
        if (lost && !first_with_loss)
            first_with_loss = folder;
    }
    if (rc == 0 && lost)
        text_printf(warnings,
                    "the kept files of %s run%s are missing, as from %s; to have them in %s" RUNS_FOLDER_ENDING
                    ", put them back and do this again with --overwrite\n",
                    number_as_count(lost).text, text_plural(lost), first_with_loss, out);
    arena_free(&arena);
    return rc;
}

int kept_files_finish(int rc, const char *out, bool replaces, struct text *warnings, struct error *err)
{
    struct arena arena = {0};
    const char *folder = runs_folder_of(out, &arena), *draft = draft_of(out, &arena);
    if (rc)
        runs_folder_drop_draft(draft);
    else if ((rc = runs_folder_prepare(folder, false, replaces, warnings, err)) == 0)
        rc = runs_folder_publish(draft, folder, err);
    arena_free(&arena);
    return rc;
}
