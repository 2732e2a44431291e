/* The [measure] table, and the stop condition. */
#include "io/spec/spec.h"

#include "base/number.h"

#include <stdio.h>
#include <string.h>

/* One run's series are held in memory until they are committed. */
enum { MAX_SERIES_NUMBERS = 1 << 27 };

int spec_find_stat(const struct study *study, const char *name, struct place place, int *stat, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    char length[128];
    snprintf(length, sizeof length, "%s.magnitude", name);
    struct names stats = NAMES(schema->stats, schema->stat_count);
    bool is_a_vector = names_find(stats, name) < 0 && names_find(stats, length) >= 0;
    return names_require(stats, is_a_vector ? length : name, "stat", place, stat, err);
}

/* Naming one twice, or naming a default, is harmless. */
static int add_reducer(struct study *study, int stat, const char *kind, const struct node *asked, struct error *err)
{
    struct measure *measure = &study->measure;
    struct place place = asked ? asked->place : NOWHERE;
    struct reducer reducer;
    int rc = reducer_parse(&reducer, stat, study->model->schema.stats[stat].name, kind, place, &study->arena, err);
    if (rc)
        return rc;
    int index = names_find(NAMES(measure->reducers, measure->reducer_count), reducer.name);
    if (index < 0 && measure->reducer_count == MAX_REDUCERS)
        return error_at(err, place, "a spec may have at most %d reducers", MAX_REDUCERS);
    if (reducer.rule.from > measure->last_tick || reducer.rule.to < measure->warmup)
        text_printf(&study->warnings, "%s covers no sampled tick, so it will be NaN\n", reducer.name);
    reducer.asked_for = asked != NULL;
    measure->reducers[index < 0 ? measure->reducer_count++ : index] = reducer;
    return 0;
}

static int add_default_reducers(struct study *study, struct error *err)
{
    static const char *const kinds[] = {"final", "min", "max", "mean"};
    int rc = 0;
    for (int stat = 0; stat < study->measure.stat_count; stat++)
        for (int at = 0; at < COUNT_OF(kinds) && rc == 0; at++)
            rc = add_reducer(study, stat, kinds[at], NULL, err);
    return rc;
}

static int read_reducer(const struct node *entry, struct study *study, struct error *err)
{
    static const char *const keys[] = {"column", "kinds"};
    const struct node *column = NULL, *kinds = node_child(entry, "kinds");
    int stat = 0, rc = node_expect_keys(entry, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_require(entry, "column", &column, err)))
        return rc;
    if ((rc = spec_find_stat(study, column->text, column->place, &stat, err)))
        return rc;
    if ((rc = node_expect(kinds, NODE_ARRAY, err)))
        return rc;
    if (!kinds || !kinds->first)
        return error_at(err, entry->place, "a reducer needs kinds, such as kinds = [\"argmax\"]");
    for (const struct node *kind = kinds->first; kind && rc == 0; kind = kind->next) {
        rc = node_expect(kind, NODE_VALUE, err);
        if (rc == 0)
            rc = add_reducer(study, stat, kind->text, kind, err);
    }
    return rc;
}

int spec_read_column(const struct node *table, struct study *study, const struct reducer **reducer, struct error *err)
{
    struct measure *measure = &study->measure;
    const struct node *column;
    int rc = node_require(table, "column", &column, err), index = 0, stat = 0;
    if (rc)
        return rc;
    char *name = arena_printf(&study->arena, "%s", column->text), *colon = strchr(name, ':');
    if (colon) {
        struct reducer named;
        *colon = 0;
        rc = spec_find_stat(study, name, column->place, &stat, err);
        if (rc == 0)
            rc = reducer_parse(&named, stat, study->model->schema.stats[stat].name, colon + 1, column->place,
                               &study->arena, err);
        if (rc)
            return rc;
        name = (char *)named.name;
        if (names_find(NAMES(measure->reducers, measure->reducer_count), name) < 0)
            rc = add_reducer(study, stat, named.kind, column, err);
    } else if (strcmp(name, "distance") == 0 &&
               names_find(NAMES(measure->reducers, measure->reducer_count), name) < 0) {
        return error_at(err, column->place, "the column distance needs [observed] data to measure it from");
    }
    if (rc)
        return rc;
    if ((rc = names_require(NAMES(measure->reducers, measure->reducer_count), name, "column", column->place, &index,
                            err)))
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
    /* From the end, since a stat's name may hold a comparison of its own. */
    size_t name_length = strlen(text);
    while (name_length && !strchr(CONDITION_SIGNS, text[name_length - 1]))
        name_length--;
    while (name_length && strchr(CONDITION_SIGNS, text[name_length - 1]))
        name_length--;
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
    static const char *const keys[] = {"stats_every", "series_every", "default_reducers", "reducers"};
    static const char *const truths[] = {"false", "true"};
    const struct node *table = node_child(root, "measure"), *reducers = node_child(table, "reducers");
    const struct node *stop = node_child(node_child(root, "run"), "stop");
    study->measure.stat_count = study->model->schema.stat_count;
    int defaults = 1, rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = read_intervals(root, &study->measure, err)))
        return rc;
    if ((rc = node_choice(node_child(table, "default_reducers"), NAMES_OF(truths), &defaults, err)))
        return rc;
    if (defaults && (rc = add_default_reducers(study, err)))
        return rc;
    if ((rc = node_expect(reducers, NODE_ARRAY, err)))
        return rc;
    for (const struct node *entry = reducers ? reducers->first : NULL; entry && rc == 0; entry = entry->next)
        rc = read_reducer(entry, study, err);
    return rc || !stop ? rc : read_stop(stop, study, err);
}
