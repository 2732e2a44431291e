#include "io/results/take.h"

#include "base/number.h"
#include "io/results/snapshots.h"
#include "reduce/kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows that are this near each other are read at once, with what lies between them. */
enum { SPAN_BYTES = 32 << 20, SPAN_RUNS = 1 << 18, READ_BYTES = 4 << 20, GAP_BYTES = 64 << 10 };

static uint64_t row_cells(const struct results *results, const struct array *array)
{
    return array->cells / results->runs;
}

/* NULL unless the file has it with so many cells for each run. */
static struct array *find_by_run(const struct results *results, const char *path, uint64_t cells)
{
    struct array *array = results_find(results, path);
    return array && results_is_by_run(results, array) && row_cells(results, array) == cells ? array : NULL;
}

static struct array *find_series(const struct taking *taking, const struct measured_stat *stat)
{
    return taking->ticks ? find_by_run(taking->from, stat->declared->name, taking->ticks * stat->length) : NULL;
}

static struct array *find_reducer(const struct taking *taking, const struct reducer *reducer)
{
    return find_by_run(taking->from, reducer_dataset_name(reducer),
                       measure_reducer_length(&taking->layout->study->measure, reducer));
}

static int find_places(struct taking *taking, struct array *ticks, struct error *err)
{
    const struct measure *measure = &taking->layout->study->measure;
    uint32_t length = measure_series_length(measure);
    taking->places = arena_zeroed(&taking->arena, length + 1, sizeof *taking->places);
    for (uint32_t at = 0, place = 0; at < length; taking->places[at++] = place) {
        uint32_t tick = measure_series_tick(measure, at);
        while (place < taking->ticks && array_at(ticks, place).integer < tick)
            place++;
        if (place == taking->ticks || array_at(ticks, place).integer != tick)
            return error_at(err, NOWHERE, "it has no series at tick %u", tick);
    }
    for (int stat = 0; length && stat < measure->stat_count; stat++)
        if (!find_series(taking, &measure->stats[stat]))
            return error_at(err, NOWHERE, "it has no series of %.100s", measure->stats[stat].name);
    return 0;
}

static bool series_have_every_sample(const struct taking *taking)
{
    struct measure every = taking->layout->study->measure;
    every.series_every = every.stats_every;
    bool samples_any_row = taking->program.exists && !taking->program.ends_early;
    return taking->ticks == measure_series_length(&every) &&
           (!samples_any_row || (every.stats_every == 1 && every.warmup == 0));
}

static int find_reducers(struct taking *taking, struct error *err)
{
    const struct measure *measure = &taking->layout->study->measure;
    FOR_REDUCER_DATASETS (at, measure) {
        if (find_reducer(taking, at))
            continue;
        if (at - measure->reducers < measure_first_fold(measure) || !series_have_every_sample(taking) ||
            !find_series(taking, &measure->stats[at->rule.stat]))
            return error_at(err, NOWHERE, "it has no %.200s, and no series with every sample to work that out from",
                            reducer_dataset_name(at));
        taking->folds = true;
        taking->folds_a_window |= at->rule.to != UINT32_MAX;
    }
    return 0;
}

/* Whether a snapshot fits its room depends on which fields are kept, so both must keep the same. */
static bool has_same_snapshots(const struct taking *taking)
{
    const struct results *from = taking->from;
    const struct snapshots *snapshots = &taking->layout->study->snapshots;
    struct array *ticks = results_find(from, SNAPSHOTS_TICK);
    bool is_same = ticks && from->snapshot_replicates && ticks->cells == snapshots->tick_count;
    for (uint32_t at = 0; is_same && at < snapshots->tick_count; at++)
        is_same = array_at(ticks, at).integer == snapshots->ticks[at];
    int unmatched = 0;
    for (const struct array *array = from->first; is_same && array; array = array->next)
        unmatched += results_is_snapshot(from, array);
    for (const struct field *field = taking->layout->first; is_same && field; field = field->next) {
        if (!field->snapshot)
            continue;
        const struct array *array = results_find(from, field->path);
        is_same = array && array->axes == field->axes;
        for (int axis = 2; is_same && axis < field->axes; axis++)
            is_same = array->lengths[axis] == field->scales[axis]->length;
        unmatched--;
    }
    return is_same && unmatched == 0;
}

int taking_init(struct taking *taking, struct results *from, const struct layout *layout, struct taken_program program,
                struct error *err)
{
    struct array *ticks = results_find(from, "tick");
    *taking = (struct taking){
        .from = from, .layout = layout, .program = program, .ticks = ticks ? (uint32_t)ticks->cells : 0};
    taking->has_snapshots = has_same_snapshots(taking);
    for (const struct field *field = layout->first; field; field = field->next)
        if (field->outcome_offset && field->outcome_offset < offsetof(struct outcome, numbers) &&
            !find_by_run(from, field->path, 1))
            return error_at(err, NOWHERE, "it has no dataset %s", field->path);
    int rc = find_places(taking, ticks, err);
    return rc ? rc : find_reducers(taking, err);
}

void taking_free(struct taking *taking)
{
    arena_free(&taking->arena);
}

/* In a program's series, NaN is either a sample or a tick with no row. And rows that end within a reducer's window may
 * fail the run. */
bool taking_has_reducers(const struct taking *taking, uint64_t from)
{
    if (!taking->folds)
        return true;
    uint64_t status = array_at(taking->from->status, from).bits;
    if (!taking->program.exists)
        return status_has_values(status);
    return status == STATUS_OK &&
           (!taking->folds_a_window || taking->program.ends_early ||
            array_at(results_find(taking->from, "ticks"), from).integer == taking->layout->study->measure.last_tick);
}

bool taking_has_snapshots(const struct taking *taking, struct run_pair pair)
{
    return !snapshots_are_of_run(taking->layout->study, pair.to) ||
           (taking->has_snapshots && snapshots_row_of_run(taking->from, pair.from) >= 0);
}

uint64_t taking_most_runs(const struct taking *taking)
{
    const struct measure *measure = &taking->layout->study->measure;
    uint64_t widest = 1;
    for (int stat = 0; stat < measure->stat_count; stat++)
        widest = larger(widest, measure->stats[stat].length * larger(measure_series_length(measure), 1));
    return smaller(larger(SPAN_BYTES / sizeof(double) / widest, 1), SPAN_RUNS);
}

/* One dataset's part of taking_copy(). */
struct copy {
    const struct taking *taking;
    struct results *to;
    struct range span;
    const struct run_pair *pairs; /* in the order of the file that they come from */
    size_t count;
    char *given, *taken;
    size_t given_bytes; /* of room */
    const struct array *source, *target;
    size_t bytes; /* of a target's row */
    /* Makes a target's row from a source's. */
    void (*convert)(const struct copy *copy, uint64_t from, const void *row, void *out);
    const struct reducer *reducer;
    struct array *last_ticks;
};

static void keep_row(const struct copy *copy, uint64_t from, const void *row, void *out)
{
    (void)from;
    if (copy->bytes == sizeof(double))
        memcpy(out, row, sizeof(double));
    else
        memcpy(out, row, copy->bytes);
}

static void thin_series(const struct copy *copy, uint64_t from, const void *row, void *out)
{
    (void)from;
    size_t ticks = copy->target->lengths[2], bytes = copy->bytes / ticks;
    for (size_t at = 0; at < ticks; at++)
        memcpy((char *)out + at * bytes, (const char *)row + copy->taking->places[at] * bytes, bytes);
}

/* The same steps as the sampler takes, on the same numbers. */
static void fold_series(const struct copy *copy, uint64_t from, const void *row, void *out)
{
    const struct measure *measure = &copy->taking->layout->study->measure;
    int64_t end = array_at(copy->last_ticks, from).integer;
    for (size_t element = 0; element < copy->bytes / sizeof(double); element++) {
        const struct reducer_rule *rule = &copy->reducer[element].rule;
        const struct measured_stat *stat = &measure->stats[rule->stat];
        const double *point = (const double *)row + (rule->stat - stat->first);
        struct fold fold = {0};
        struct totals totals;
        totals_begin(&totals);
        for (uint32_t at = 0, tick = measure->warmup; at < copy->taking->ticks && tick <= end;
             at++, point += stat->length, tick = measure_next_sample(measure, tick)) {
            if (copy->taking->program.exists && isnan(*point))
                continue;
            totals_add(&totals, *point);
            if (rule->pushes)
                reducer_push(rule, &fold, tick, *point);
        }
        ((double *)out)[element] = reducer_result(rule, &fold, &totals);
    }
}

static int gather(struct copy *copy, struct error *err)
{
    enum cell_type type = copy->target->type;
    uint64_t cells = row_cells(copy->taking->from, copy->source), bytes = cells * cell_size(type);
    uint64_t most = larger(READ_BYTES / bytes, 1), gap = GAP_BYTES / bytes + 1;
    if (!copy->given || most * bytes > copy->given_bytes)
        copy->given = alloc_resize(copy->given, copy->given_bytes = most * bytes, 1);
    int rc = 0;
    for (const struct run_pair *pair = copy->pairs, *end = pair + copy->count, *next; pair < end && rc == 0;) {
        uint64_t first = pair->from;
        for (next = pair + 1; next < end && next->from - first < most && next->from - next[-1].from <= gap;)
            next++;
        rc = array_read(copy->source, first * cells, (next[-1].from - first + 1) * cells, type, copy->given, err);
        for (; pair < next && rc == 0; pair++)
            copy->convert(copy, pair->from, copy->given + (pair->from - first) * bytes,
                          copy->taken + (pair->to - copy->span.first) * copy->bytes);
    }
    return rc;
}

static int copy_dataset(struct copy *copy, const char *path, const struct array *source, struct error *err)
{
    struct array *target;
    int rc = results_require(copy->to, path, &target, err);
    if (rc)
        return rc;
    uint64_t cells = row_cells(copy->to, target), first = copy->span.first * cells, count = copy->span.count * cells;
    copy->source = source;
    copy->target = target;
    copy->bytes = cells * cell_size(target->type);
    copy->taken = alloc_resize(copy->taken, copy->span.count, copy->bytes);
    if (copy->count < copy->span.count && (rc = array_read(target, first, count, target->type, copy->taken, err)))
        return rc;
    rc = gather(copy, err);
    return rc ? rc : array_write(target, first, count, target->type, copy->taken, err);
}

static int copy_rows(struct copy *copy, struct error *err)
{
    const struct taking *taking = copy->taking;
    const struct measure *measure = &taking->layout->study->measure;
    copy->convert = keep_row;
    int rc = copy_dataset(copy, "status", taking->from->status, err);
    for (const struct field *field = taking->layout->first; field && rc == 0; field = field->next)
        if (field->outcome_offset && field->outcome_offset < offsetof(struct outcome, numbers))
            rc = copy_dataset(copy, field->path, results_find(taking->from, field->path), err);
    FOR_REDUCER_DATASETS (at, measure) {
        const struct array *kept = find_reducer(taking, at);
        copy->reducer = at;
        copy->convert = kept ? keep_row : fold_series;
        if (rc == 0)
            rc = copy_dataset(copy, reducer_dataset_name(at),
                              kept ? kept : find_series(taking, &measure->stats[at->rule.stat]), err);
    }
    copy->convert = measure_series_length(measure) == taking->ticks ? keep_row : thin_series;
    for (int at = 0; measure->series_every && at < measure->stat_count && rc == 0; at += (int)measure->stats[at].length)
        rc = copy_dataset(copy, measure->stats[at].declared->name, find_series(taking, &measure->stats[at]), err);
    return rc;
}

static int by_source(const void *a, const void *b)
{
    return number_order_counts(&((const struct run_pair *)a)->from, &((const struct run_pair *)b)->from);
}

int taking_copy(const struct taking *taking, struct results *to, struct range span, struct run_pair *pairs,
                size_t count, struct error *err)
{
    size_t sorted = 1;
    while (sorted < count && pairs[sorted - 1].from <= pairs[sorted].from)
        sorted++;
    if (sorted < count)
        qsort(pairs, count, sizeof *pairs, by_source);
    struct copy copy = {.taking = taking,
                        .to = to,
                        .span = span,
                        .pairs = pairs,
                        .count = count,
                        .last_ticks = results_find(taking->from, "ticks")};
    int rc = copy_rows(&copy, err);
    free(copy.given);
    free(copy.taken);
    for (const struct run_pair *pair = pairs; to->snapshot_replicates && pair < pairs + count && rc == 0; pair++) {
        int64_t row = snapshots_row_of_run(to, pair->to);
        if (row >= 0)
            rc = snapshots_copy_row(taking->from, (uint64_t)snapshots_row_of_run(taking->from, pair->from), to,
                                    (uint64_t)row, err);
    }
    return rc ? rc : results_check(taking->from, err);
}
