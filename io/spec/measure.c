/* The [measure] table, and the stop condition. */
#include "io/spec/spec.h"

#include "base/number.h"

#include <string.h>

/* One run's series are held in memory until they are committed. */
enum { MAX_SERIES_NUMBERS = 1 << 27 };

/* Whether the reducer has any sample to work on. */
static int check_ticks(struct study *study, const struct reducer *reducer, struct place place, struct error *err)
{
    const struct measure *measure = &study->measure;
    const struct reducer_rule *rule = &reducer->rule;
    const char *name = reducer_dataset_name(reducer);
    if (rule->from > measure->last_tick || rule->to < measure->warmup)
        text_printf(&study->warnings, "%s covers no sampled tick, so it will be NaN\n", name);
    else if (strncmp(reducer->kind, "at@", 3) == 0 && !measure_is_sampled(measure, rule->from))
        return error_at(err, place,
                        "%s needs a sample at tick %u, but stats_every takes one every %u ticks from tick %u", name,
                        rule->from, measure->stats_every, measure->warmup);
    return 0;
}

void spec_warn_of_early_stops(struct study *study)
{
    const struct measure *measure = &study->measure;
    FOR_REDUCER_DATASETS (at, measure)
        if (measure->stop.set && at->rule.from > larger(measure->stop.from, measure->warmup) &&
            at->rule.from <= measure->last_tick)
            text_printf(&study->warnings,
                        "%s is NaN in runs that stop before tick %u, and its summary leaves those out; to keep them, "
                        "set the stop's min_tick\n",
                        reducer_dataset_name(at), at->rule.from);
}

/* Drop those of single elements, which the whole vector's takes in. */
static void drop_elements(struct measure *measure, struct stat_range stats, const char *kind)
{
    int kept = 0;
    for (const struct reducer *at = measure->reducers; at < measure->reducers + measure->reducer_count; at++)
        if (at->rule.stat < stats.first || at->rule.stat >= stats.first + stats.count || strcmp(at->kind, kind) != 0)
            measure->reducers[kept++] = *at;
    measure->reducer_count = kept;
}

/* Naming one twice, or naming a default, is harmless. `*index` is that of the first stat's. */
static int add_reducer(struct study *study, struct stat_range stats, const char *kind, const struct node *asked,
                       int *index, struct error *err)
{
    struct measure *measure = &study->measure;
    const struct measured_stat *first = &measure->stats[stats.first];
    struct place place = asked ? asked->place : NOWHERE;
    struct reducer reducer;
    int rc = reducer_parse(&reducer, stats.first, first->name, kind, place, &study->arena, err);
    if (rc)
        return rc;
    *index = names_find(NAMES(measure->reducers, measure->reducer_count), reducer.name);
    if (*index >= 0 && (!stats.is_vector || measure->reducers[*index].vector_name)) {
        for (int at = 0; at < stats.count; at++)
            measure->reducers[*index + at].asked_for |= asked != NULL;
        return 0;
    }
    if (stats.is_vector) {
        drop_elements(measure, stats, reducer.kind);
        reducer.vector_name = arena_printf(&study->arena, "%s:%s", first->declared->name, reducer.kind);
    }
    if (measure->reducer_count + stats.count > measure_most_reducers(measure))
        return error_at(err, place, "a spec may have at most %d reducers", measure_most_reducers(measure));
    *index = measure->reducer_count;
    reducer.asked_for = asked != NULL;
    for (int at = 0; at < stats.count; at++, reducer.rule.stat++) {
        reducer.name = arena_printf(&study->arena, "%s:%s", first[at].name, reducer.kind);
        measure->reducers[measure->reducer_count++] = reducer;
    }
    return check_ticks(study, &measure->reducers[*index], place, err);
}

static int add_default_reducers(struct study *study, struct error *err)
{
    static const char *const kinds[] = {"final", "min", "max", "mean"};
    const struct measure *measure = &study->measure;
    int rc = 0, unused;
    for (const struct measured_stat *stat = measure->stats; stat < measure->stats + measure->stat_count;
         stat += stat->length)
        for (int at = 0; at < COUNT_OF(kinds) && rc == 0; at++)
            rc = add_reducer(study, (struct stat_range){stat->first, (int)stat->length, stat->axis != NULL}, kinds[at],
                             NULL, &unused, err);
    return rc;
}

static int read_reducer(const struct node *entry, struct study *study, struct error *err)
{
    static const char *const keys[] = {"column", "kinds"};
    const struct node *column = NULL, *kinds = node_child(entry, "kinds");
    struct stat_range stats;
    int unused, rc = node_expect_keys(entry, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_require(entry, "column", &column, err)))
        return rc;
    if ((rc = spec_find_stats(study, column->text, column->place, &stats, err)))
        return rc;
    if ((rc = node_expect(kinds, NODE_ARRAY, err)))
        return rc;
    if (!kinds || !kinds->first)
        return error_at(err, entry->place, "a reducer needs kinds, such as kinds = [\"argmax\"]");
    for (const struct node *kind = kinds->first; kind && rc == 0; kind = kind->next) {
        rc = node_expect(kind, NODE_VALUE, err);
        if (rc == 0)
            rc = add_reducer(study, stats, kind->text, kind, &unused, err);
    }
    return rc;
}

int spec_read_column(const struct node *table, struct study *study, const struct reducer **reducer, struct error *err)
{
    struct measure *measure = &study->measure;
    const struct node *column;
    int rc = node_require(table, "column", &column, err), index = 0;
    if (rc)
        return rc;
    char *name = arena_printf(&study->arena, "%s", column->text), *colon = strchr(name, ':');
    struct names known = NAMES(measure->reducers, measure->reducer_count);
    if (colon) {
        struct stat_range stat = {.count = 1};
        *colon = 0;
        rc = spec_find_stat(study, name, column->place, &stat.first, err);
        if (rc == 0)
            rc = add_reducer(study, stat, colon + 1, column, &index, err);
    } else if (strcmp(name, DISTANCE_NAME) == 0 && names_find(known, name) < 0) {
        rc = error_at(err, column->place, "the column distance needs [observed] data to measure it from");
    } else {
        rc = names_require(known, name, "column", column->place, &index, err);
    }
    if (rc)
        return rc;
    measure->reducers[index].asked_for = true;
    *reducer = &measure->reducers[index];
    return 0;
}

/* Either a table, or the condition alone. */
static int read_stop(const struct node *stop, struct study *study, struct error *err)
{
    static const char *const keys[] = {"condition", "min_tick"};
    struct stop_rule *rule = &study->measure.stop;
    const struct node *condition = stop;
    uint64_t min_tick = 0;
    int rc = 0;
    if (stop->kind != NODE_VALUE) {
        rc = node_expect_keys(stop, NAMES_OF(keys), err);
        if (rc == 0)
            rc = node_require(stop, "condition", &condition, err);
        if (rc == 0)
            rc = node_count(node_child(stop, "min_tick"), 0, MAX_TICK, &min_tick, err);
    }
    if (rc)
        return rc;
    char *text = text_trim(arena_printf(&study->arena, "%s", condition->text));
    size_t name_length = condition_find(text);
    if (!condition_parse(&rule->condition, text + name_length))
        return error_at(err, condition->place,
                        "cannot read the condition '%.80s'; write a stat, one of < <= > >= == !=, and a number",
                        condition->text);
    if (min_tick > study->measure.last_tick)
        text_printf(&study->warnings, "min_tick is past the last tick, so the stop condition never applies\n");
    text[name_length] = 0;
    rule->set = true;
    rule->from = rule->min_tick = (uint32_t)min_tick;
    return spec_find_stat(study, text_trim(text), condition->place, &rule->stat, err);
}

static int read_intervals(const struct node *root, struct measure *measure, struct error *err)
{
    const struct node *table = node_child(root, "measure"), *series = node_child(table, "series_every");
    uint64_t stats_every = 1;
    int rc = node_count(node_child(table, "stats_every"), 1, MAX_TICK, &stats_every, err);
    uint64_t series_every = stats_every;
    if (rc || (rc = node_count(series, 0, MAX_TICK, &series_every, err)))
        return rc;
    measure->stats_every = (uint32_t)stats_every;
    measure->series_every = (uint32_t)series_every;
    if (series && series_every % stats_every != 0)
        return error_at(err, series->place, "series_every (%u) must be 0 or a multiple of stats_every (%u)",
                        measure->series_every, measure->stats_every);
    const struct node *blamed = series ? series : node_child(node_child(root, "run"), "steps");
    if (blamed && measure_number_count(measure) > MAX_SERIES_NUMBERS)
        return error_at(err, blamed->place,
                        "one run's series would take %s, and the limit is 1 GiB; raise series_every",
                        number_as_size((double)measure_number_count(measure) * sizeof(double)).text);
    return 0;
}

int spec_read_measure(const struct node *root, struct study *study, struct error *err)
{
    static const char *const keys[] = {"stats_every", "series_every", "default_reducers", "reducers", "snapshots"};
    static const char *const truths[] = {"false", "true"};
    const struct node *table = node_child(root, "measure"), *reducers = node_child(table, "reducers");
    const struct node *stop = node_child(node_child(root, "run"), "stop");
    spec_list_stats(study);
    study->measure.reducers =
        arena_zeroed(&study->arena, (size_t)measure_most_reducers(&study->measure), sizeof *study->measure.reducers);
    int defaults = 1, rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = read_intervals(root, &study->measure, err)))
        return rc;
    if ((rc = node_choice(node_child(table, "default_reducers"), NAMES_OF(truths), &defaults, err)))
        return rc;
    if (stop && (rc = read_stop(stop, study, err)))
        return rc;
    if (defaults && (rc = add_default_reducers(study, err)))
        return rc;
    if ((rc = node_expect(reducers, NODE_ARRAY, err)))
        return rc;
    for (const struct node *entry = reducers ? reducers->first : NULL; entry && rc == 0; entry = entry->next)
        rc = read_reducer(entry, study, err);
    return rc;
}
