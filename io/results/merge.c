#include "io/results/merge.h"

#include "base/number.h"
#include "io/results/adaptive.h"
#include "io/results/carry.h"
#include "io/results/checksums.h"
#include "io/results/disk.h"
#include "io/results/h5.h"
#include "io/results/hashes.h"
#include "io/results/ledger.h"
#include "io/results/repack.h"
#include "io/results/search.h"
#include "io/results/sensitivity.h"
#include "io/results/write.h"
#include "io/spec/diff.h"
#include "model/rule.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What the later shards are compared with. */
struct first_shard {
    struct text spec, source;
    struct depends *files; /* of the first that lists any, which is `lister` */
    const char *lister;
};

static int compare_texts(const struct merge *merge, struct results *results, struct first_shard *first,
                         struct error *err)
{
    const char *spec, *source;
    int rc = results_keep_string(results, RESOLVED_SPEC, &spec, err);
    if (rc || (rc = results_keep_string(results, MODEL_SOURCE, &source, err)))
        return rc;
    if (!merge->by_index) {
        text_puts(&first->spec, spec);
        text_puts(&first->source, source);
        return 0;
    }
    struct spec_diff diff = spec_diff_of(spec, text_string(&first->spec), "that");
    if (diff.relation != SPEC_SAME)
        return error_at(err, NOWHERE, "%s holds a different study from %s: %s", results->path, merge->paths[0],
                        diff.change);
    if (rule_first_change(source, text_string(&first->source)))
        return error_at(err, NOWHERE, "%s holds a different study from %s: the rule of the model %.100s differs",
                        results->path, merge->paths[0], results->model);
    return 0;
}

static int compare_files(struct results *results, const char *path, struct first_shard *first, struct error *err)
{
    if (first->files->count == 0) {
        first->lister = path;
        return hashes_read(results, first->files, err);
    }
    struct depends *own = depends_create("");
    int rc = hashes_read(results, own, err);
    struct text change = {0};
    bool are_build_deps = depends_find(own, BUILD_DEPS_HEADING);
    const char *name = are_build_deps ? NULL : depends_first_difference(own, first->files);
    if (rc == 0 && are_build_deps && depends_describe_change(first->files, own, &change))
        rc =
            error_at(err, NOWHERE, "%s holds a different study from %s: of what DROVE_CFLAGS adds to the model, %.400s",
                     path, first->lister, change.chars);
    text_free(&change);
    if (rc == 0 && name)
        rc = error_at(err, NOWHERE, "%s holds a different study from %s: %.200s differs", path, first->lister,
                      depends_shown_name(name));
    depends_destroy(own);
    return rc;
}

static int survey_one(struct merge *merge, struct results *results, struct first_shard *first, struct error *err)
{
    struct shard shard = results->shard;
    int rc = compare_texts(merge, results, first, err);
    if (rc)
        return rc;
    if (shard.count == 1 && merge->count > 1)
        return error_at(err, NOWHERE, "%s holds a whole study, and not a shard", results->path);
    if (!merge->by_index) {
        merge->shards = shard.count;
        merge->by_index = alloc_zeroed(shard.count, sizeof *merge->by_index);
    }
    if (shard.count != merge->shards)
        return error_at(err, NOWHERE, "%s is one of %" PRIu64 " shards, but %s is one of %" PRIu64, results->path,
                        shard.count, merge->paths[0], merge->shards);
    if (merge->by_index[shard.index])
        return error_at(err, NOWHERE, "%s and %s are both shard %" PRIu64 "/%" PRIu64 "; give each once",
                        merge->by_index[shard.index], results->path, shard.index, shard.count);
    return 0;
}

/* One file is open at a time, as there may be thousands. */
int merge_survey(struct merge *merge, struct error *err)
{
    struct first_shard first = {.files = depends_create("")};
    int rc = 0;
    for (int at = 0; at < merge->count && rc == 0; at++) {
        struct results *results;
        rc = results_open_quickly(merge->paths[at], &results, err);
        if (rc == 0 && (rc = survey_one(merge, results, &first, err)) == 0 &&
            (rc = compare_files(results, merge->paths[at], &first, err)) == 0)
            merge->by_index[results->shard.index] = merge->paths[at];
        results_close(results);
    }
    text_free(&first.spec);
    text_free(&first.source);
    depends_destroy(first.files);
    return rc;
}

static bool is_named_axis(const struct array *array)
{
    return array->is_scale && strcmp(array->name, "config") != 0;
}

/* A shard leaves its summary unwritten, and with it that group's copy of the configs. */
static int prepare_summary(struct results *draft, const struct array *array, struct error *err)
{
    const struct array *column = results_find(draft, array->name);
    return column ? array_copy(column, array, column->cells, err) : array_blank(array, 0, array->cells, err);
}

/* The draft is a copy of a shard, and keeps only its shape, its configs and its spec. */
static int make_whole(struct results *draft, struct error *err)
{
    static const char *const counters[] = {SHARD_INDEX, NOTE_COUNT,     JOB_COUNT,
                                           LEDGER_USED, LEDGER_DROPPED, SUMMARY_DONE};
    const int64_t zero = 0, one = 1;
    int rc = results_write_cells(draft, SHARD_COUNT, 0, 1, CELL_I64, &one, err);
    for (int at = 0; at < COUNT_OF(counters) && rc == 0; at++)
        rc = results_write_cells(draft, counters[at], 0, 1, CELL_I64, &zero, err);
    for (const struct array *array = draft->first; array && rc == 0; array = array->next)
        rc = results_in_group(array, SUMMARY_GROUP) && array->axes && !is_named_axis(array)
                 ? prepare_summary(draft, array, err)
                 : 0;
    draft->shard = (struct shard){0, 1, draft->shard.grain};
    if (rc == 0 && (H5Adelete(draft->file, FILLED_ATTRIBUTE) < 0 ||
                    !h5_set_numbers(draft->file, FILLED_ATTRIBUTE, CELL_I32, &one, 0)))
        return h5_failure(err, "write", draft->path);
    return rc;
}

static int take_shard(const char *path, struct shard shard, struct results *draft, uint8_t *is_settled,
                      struct error *err)
{
    struct results *from = NULL;
    int rc = path ? results_open_with_series(path, &from, err) : 0;
    /* Only a job can bring a search's tables up to date. */
    if (rc == 0 && from)
        *is_settled &= results_find(from, SEARCH_ALGORITHM) ? results_summary_is_done(from) : adaptive_is_settled(from);
    if (rc == 0)
        rc = carry_runs(from, draft, shard, true, err);
    if (rc == 0 && from)
        rc = carry_records(from, draft, err);
    results_close(from);
    return rc;
}

static int fill(struct merge *merge, struct results *draft, uint64_t statuses[STATUSES], struct error *err)
{
    uint8_t is_settled = true;
    int rc = make_whole(draft, err);
    for (uint64_t index = 0; index < merge->shards && rc == 0; index++)
        rc = take_shard(merge->by_index[index], (struct shard){index, merge->shards, draft->shard.grain}, draft,
                        &is_settled, err);
    if (rc)
        return rc;
    if ((rc = results_count_statuses(draft, statuses, err)))
        return rc;
    merge->is_finished = is_settled &= statuses[STATUS_PENDING] == 0;
    if (results_find(draft, ADAPTIVE_SETTLED))
        rc = results_write_cells(draft, ADAPTIVE_SETTLED, 0, 1, CELL_U8, &is_settled, err);
    if (rc || !merge->is_finished)
        return rc;
    rc = results_write_summary(draft, (struct range){0, draft->configs}, 0, 1, err);
    if (rc)
        return rc;
    if ((rc = results_write_sensitivity(draft, 0, 1, err)))
        return rc;
    return results_mark_summary(draft, true, err);
}

static int copy_first(const char *first, const char *draft, const char *path, struct error *err)
{
    struct results *from;
    int rc = results_open_quickly(first, &from, err);
    if (rc == 0)
        rc = from->status->is_in_place ? disk_copy(first, draft, path, err)
                                       : results_repack(from, draft, path, STORAGE_CONTIGUOUS, err);
    results_close(from);
    return rc;
}

int merge_write(struct merge *merge, const char *path, bool replace, uint64_t statuses[STATUSES], struct error *err)
{
    struct text name = {0};
    struct results *draft = NULL;
    text_printf(&name, "%s" DRAFT_ENDING, path);
    unlink(name.chars);
    int rc = copy_first(merge->paths[0], name.chars, path, err);
    if (rc)
        goto done;
    if ((rc = results_open_draft(name.chars, path, &draft, err)) == 0)
        rc = fill(merge, draft, statuses, err);
    if ((rc = results_close_draft(draft, rc, err)) || (rc = checksums_append(name.chars, path, true, err)))
        goto done;
    rc = disk_publish(name.chars, path, replace, NULL, err);
done:
    if (rc)
        unlink(name.chars);
    text_free(&name);
    return rc;
}
