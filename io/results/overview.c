#include "io/results/overview.h"

#include "base/number.h"
#include "io/results/ledger.h"
#include "io/results/vectors.h"

#include <string.h>

/* No job has so many more ranks than runs, and a damaged number must not become millions of rows. */
enum { MAX_RANKS = 1 << 24, MOST_SPARE_RANKS = 1 << 16 };

struct gathering {
    struct arena *arena;
    struct overview *overview;
    uint64_t room, rank_limit;
};

static struct rank_use *use_of(struct gathering *gathering, uint64_t rank)
{
    struct overview *overview = gathering->overview;
    rank = smaller(rank, gathering->rank_limit);
    if (rank >= gathering->room) {
        struct rank_use *wider = arena_zeroed(gathering->arena, 2 * rank + 1, sizeof *wider);
        overview->ranks = gathering->room ? memcpy(wider, overview->ranks, gathering->room * sizeof *wider) : wider;
        gathering->room = 2 * rank + 1;
    }
    overview->rank_count = (int)larger((uint64_t)overview->rank_count, rank + 1);
    return &overview->ranks[rank];
}

static void add_ledger_row(void *context, const struct ledger_row *row)
{
    struct gathering *gathering = context;
    struct rank_use *use = use_of(gathering, row->rank);
    struct commit_cost *cost = &gathering->overview->cost;
    use->mass += row->mass;
    use->wall_s += row->wall_ms / 1e3;
    use->idle_s += row->idle_ms / 1e3;
    if (row->rank == 0) {
        cost->commits += row->windows;
        cost->wall_s += row->wall_ms / 1e3;
        cost->commit_s += row->commit_ms / 1e3;
    }
}

static int gather_ranks(struct results *results, struct overview *overview, struct error *err)
{
    static const char *const paths[] = {"execution/rank", "execution/backend", "execution/build_ms",
                                        "execution/wall_ms"};
    struct array *arrays[COUNT_OF(paths)];
    struct gathering gathering = {&results->arena, overview, 0, smaller(results->runs + MOST_SPARE_RANKS, MAX_RANKS)};
    for (int at = 0, rc; at < COUNT_OF(paths); at++)
        if ((rc = results_require(results, paths[at], &arrays[at], err)))
            return rc;
    for (uint64_t run = 0; run < results->runs; run++) {
        if (!status_is_of_a_run(array_at(results->status, run).bits))
            continue;
        struct rank_use *use = use_of(&gathering, array_at(arrays[0], run).bits);
        use->runs++;
        use->device_runs += array_at(arrays[1], run).bits == BACKEND_OPENCL;
        use->busy_s += (array_real_at(arrays[2], run) + array_real_at(arrays[3], run)) / 1e3;
    }
    int rc = ledger_table_read(results, add_ledger_row, &gathering, &overview->cost.dropped, err);
    if (rc == 0 && (uint64_t)overview->rank_count > gathering.rank_limit)
        return error_at(err, NOWHERE, "%s is damaged: it names a rank that no job of its size has", results->path);
    return rc;
}

static int gather_jobs(struct results *results, struct overview *overview, struct error *err)
{
    struct array *count = NULL, *rows = NULL, *array;
    struct text text = {0};
    int rc = results_require(results, JOB_COUNT, &count, err);
    if (rc || (rc = results_require(results, job_facts[0].path, &rows, err)))
        return rc;
    overview->job_total = array_at(count, 0).bits;
    overview->job_count = (int)smaller(overview->job_total, rows->lengths[0]);
    overview->jobs = arena_zeroed(&results->arena, (size_t)overview->job_count, sizeof *overview->jobs);
    for (int fact = 0; fact < JOB_FACTS && rc == 0; fact++) {
        rc = results_require(results, job_facts[fact].path, &array, err);
        for (int job = 0; job < overview->job_count && rc == 0; job++) {
            text_clear(&text);
            rc = array_read_text(array, (uint64_t)job, &text, err);
            overview->jobs[job].facts[fact] = arena_printf(&results->arena, "%s", text_string(&text));
        }
    }
    text_free(&text);
    return rc;
}

static bool differs_between_configs(struct array *array)
{
    for (uint64_t config = 1, first = array_at(array, 0).bits; config < array->cells; config++)
        if (array_at(array, config).bits != first)
            return true;
    return false;
}

static struct array *find_part(struct results *results, const struct array *reducer, const char *part)
{
    const struct array *whole = reducer->whole ? reducer->whole : reducer;
    struct array *found =
        results_find(results, arena_printf(&results->arena, SUMMARY_GROUP "%s:%s", whole->name, part));
    return found && array_elements(found) == array_elements(whole) ? vector_element(found, reducer->element) : NULL;
}

static void gather_columns(struct results *results, struct overview *overview)
{
    size_t count;
    struct array **arrays = vectors_list_elements(results, &count);
    overview->varied = arena_zeroed(&results->arena, results->array_count, sizeof(struct array *));
    overview->reducers = arena_zeroed(&results->arena, count, sizeof *overview->reducers);
    for (struct array **next = arrays, *array; (array = *next); next++) {
        if (!results_in_group(array, "") || array->is_scale)
            continue;
        if (array->axes == 1 && differs_between_configs(array))
            overview->varied[overview->varied_count++] = array;
        struct summarised reducer = {.name = array->name, .array = array};
        bool is_whole = results_is_reducer(results, array);
        for (int part = 0; is_whole && part < SUMMARY_PARTS; part++) {
            reducer.parts[part] = find_part(results, array, summary_part_names[part]);
            is_whole = reducer.parts[part] != NULL;
        }
        for (int at = 0; is_whole && at < QUANTILES; at++)
            reducer.quantiles[at] = find_part(results, array, summary_quantiles[at].name);
        reducer.reached = is_whole ? find_part(results, array, SUMMARY_REACHED) : NULL;
        if (is_whole)
            overview->reducers[overview->reducer_count++] = reducer;
    }
}

int results_overview(struct results *results, struct overview *overview, struct error *err)
{
    /* The flag is read first, so that a live file never shows a summary beside pending runs. */
    *overview = (struct overview){.has_summary = results_summary_is_done(results)};
    gather_columns(results, overview);
    int rc = results_count_statuses(results, overview->statuses, err);
    overview->is_finished =
        results->shard.count > 1 ? results_are_finished(results, overview->statuses) : overview->has_summary;
    if (rc)
        return rc;
    if ((rc = results_read_notes(results, &overview->notes, err)))
        return rc;
    if ((rc = results_read_answer(results, &overview->answer, err)))
        return rc;
    if (overview->has_summary && (rc = adaptive_read_account(results, &overview->adaptive, err)))
        return rc;
    if ((rc = gather_ranks(results, overview, err)))
        return rc;
    if ((rc = gather_jobs(results, overview, err)))
        return rc;
    return results_check(results, err);
}
