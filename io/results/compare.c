#include "io/results/compare.h"

#include "base/number.h"
#include "io/results/differences.h"
#include "io/results/search.h"
#include "io/results/sensitivity.h"
#include "io/results/snapshots.h"
#include "io/results/vectors.h"
#include "measure/quantiles.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_result(const struct array *array)
{
    return !results_in_group(array, "execution/") && !results_in_group(array, "provenance/");
}

static void write_shape(const struct array *array, struct text *out)
{
    for (int axis = 0; axis < array->axes; axis++)
        text_printf(out, "%s%" PRIu64, axis ? " x " : "", array->lengths[axis]);
    text_printf(out, "%s in %s", array->axes ? "" : "one value", array->file);
}

/* The first release's files have none. They follow from the runs, which are compared. */
static bool is_quantile(const struct array *array)
{
    const char *colon = strrchr(array->name, ':');
    return results_in_group(array, SUMMARY_GROUP) && colon &&
           (names_find(NAMES_OF(summary_quantiles), colon + 1) >= 0 || strcmp(colon + 1, SUMMARY_REACHED) == 0);
}

static bool have_same_labels(const struct array *a, const struct array *b)
{
    const char *one = a->labels ? a->labels : "", *other = b->labels ? b->labels : "";
    /* The origins that a search may give grow at the end from release to release, and keep their codes. */
    size_t compared = strcmp(a->path, SEARCH_ORIGIN) == 0 ? smaller(strlen(one), strlen(other)) : SIZE_MAX;
    bool are_same = a->is_vector == b->is_vector && strncmp(one, other, compared) == 0;
    for (uint64_t at = 0; are_same && a->is_vector && at < array_elements(a); at++)
        are_same = strcmp(a->element_labels[at], b->element_labels[at]) == 0;
    return are_same;
}

static void compare_shapes(const struct results *one, const struct results *other, bool at_root,
                           struct text *difference)
{
    for (const struct array *a = one->first; a && !difference->length; a = a->next) {
        const struct array *b = results_find(other, a->path);
        if (!is_result(a) || results_in_group(a, "") != at_root)
            continue;
        if (!b && is_quantile(a))
            continue;
        if (!b) {
            text_printf(difference, "%s is in %s but not in %s", a->path, one->path, other->path);
        } else if (a->axes != b->axes || memcmp(a->lengths, b->lengths, sizeof a->lengths) != 0) {
            text_printf(difference, "%s is ", a->path);
            write_shape(a, difference);
            text_puts(difference, " and ");
            write_shape(b, difference);
        } else if (a->type != b->type || !have_same_labels(a, b)) {
            text_printf(difference, "%s has another type or other labels in %s", a->path, other->path);
        }
    }
}

static void write_both(struct array *a, struct array *b, uint64_t index, struct text *out)
{
    text_puts(out, " is ");
    array_write_cell(a, index, out);
    text_printf(out, " in %s and ", a->file);
    array_write_cell(b, index, out);
    text_printf(out, " in %s", b->file);
}

static void describe_cell(const struct results *results, struct array *a, struct array *b, uint64_t index,
                          struct text *out)
{
    struct array *tick = results_find(results, "tick");
    uint64_t per_run = a->axes == 3 ? a->lengths[2] : 1, run = index / per_run;
    text_puts(out, a->path);
    if (a->axes == 1 && results_in_group(a, SENSITIVITY_GROUP))
        sensitivity_describe_cell(results, a, index, out);
    else if (a->axes && !results_is_by_run(results, a))
        text_printf(out, " at %s %" PRIu64,
                    !a->is_scale && a->axes == 1 && a->cells == results->configs ? "config" : "index", index);
    else if (a->axes)
        text_printf(out, " at config %" PRIu64 ", replicate %" PRIu64, run / a->lengths[1], run % a->lengths[1]);
    if (a->axes == 3 && tick)
        text_printf(out, ", tick %" PRId64, array_at(tick, index % per_run).integer);
    write_both(a, b, index, out);
}

/* Nothing, if the run was not made. */
static void describe_snapshot(const struct results *results, struct array *a, struct array *b, uint64_t index,
                              struct text *out)
{
    uint64_t per_run = a->cells / snapshots_rows(results), per_tick = per_run / a->lengths[2];
    uint64_t run = snapshots_run_of_row(results, index / per_run);
    struct array *ticks = results_find(results, SNAPSHOTS_TICK);
    if (!ticks || !status_is_of_a_run(array_at(results->status, run).bits))
        return;
    text_printf(out, "%s at config %" PRIu64 ", replicate %" PRIu64 ", tick %" PRId64 ", index %" PRIu64, a->path,
                run / results->replicates, run % results->replicates,
                array_at(ticks, index % per_run / per_tick).integer, index % per_tick);
    write_both(a, b, index, out);
}

static void compare_cells(const struct results *results, struct array *a, struct array *b, struct text *difference)
{
    for (uint64_t index = 0; b && a->type < CELL_CHAR && index < a->cells && !difference->length; index++) {
        union cell first = array_at(a, index), second = array_at(b, index);
        if (first.bits == second.bits || (a->type == CELL_REAL && isnan(first.real) && isnan(second.real)))
            continue;
        if (results_is_snapshot(results, a)) {
            describe_snapshot(results, a, b, index, difference);
            continue;
        }
        bool is_by_run = a != results->status && results_is_by_run(results, a);
        if (!is_by_run || array_at(results->status, index / (a->cells / results->runs)).bits != STATUS_PENDING)
            describe_cell(results, vector_element(a, index % array_elements(a)),
                          vector_element(b, index % array_elements(a)), index / array_elements(a), difference);
    }
}

int results_compare(struct results *a, struct results *b, struct text *difference, struct error *err)
{
    for (int pass = 0; pass < 2; pass++) {
        compare_shapes(a, b, pass == 0, difference);
        compare_shapes(b, a, pass == 0, difference);
    }
    /* Causes come before their effects: the plan, then which runs are done, then the runs, then the summary. */
    for (struct array *array = a->first; array; array = array->next)
        if (results_in_group(array, "") && array->axes < 2)
            compare_cells(a, array, results_find(b, array->path), difference);
    compare_cells(a, a->status, b->status, difference);
    for (struct array *array = a->first; array; array = array->next)
        if (results_in_group(array, "") && array->axes >= 2 && array != a->status)
            compare_cells(a, array, results_find(b, array->path), difference);
    bool has_summary = results_summary_is_done(a);
    if (has_summary != results_summary_is_done(b) && !difference->length)
        text_printf(difference, "only %s has its summary", has_summary ? a->path : b->path);
    for (struct array *array = a->first; array; array = array->next)
        if (is_result(array) && !results_in_group(array, "") &&
            (has_summary || !(results_in_group(array, SUMMARY_GROUP) || results_in_group(array, SENSITIVITY_GROUP) ||
                              results_in_group(array, COMPARE_GROUP))))
            compare_cells(a, array, results_find(b, array->path), difference);
    int rc = results_check(a, err);
    return rc ? rc : results_check(b, err);
}
