/* A model's stats as a study measures and names them, with a vector's elements one by one. */
#include "io/spec/spec.h"

#include "model/axes.h"

#include <stdio.h>
#include <string.h>

void spec_list_stats(struct study *study)
{
    const struct drove_schema *schema = &study->model->schema;
    struct measured_stat *stats = arena_zeroed(&study->arena, (size_t)schema->sample_length + 1, sizeof *stats);
    int count = 0;
    for (int at = 0; at < schema->stat_count; at++) {
        const struct drove_named *declared = &schema->stats[at];
        const struct drove_named_axis *axis = axes_of_stat(schema, at);
        const char **labels = axis ? axis_labels(axis, &study->arena) : NULL;
        for (int first = count, length = axis ? axis->length : 1; count < first + length; count++)
            stats[count] = (struct measured_stat){
                axis ? arena_printf(&study->arena, "%s[%s]", declared->name, labels[count - first]) : declared->name,
                declared,
                axis,
                labels,
                first,
                (size_t)length};
    }
    study->measure.stats = stats;
    study->measure.stat_count = count;
}

/* The first element of the stat that is declared with the start of `name`, or NULL. */
static const struct measured_stat *find_declared(const struct measure *measure, const char *name, size_t length)
{
    for (const struct measured_stat *at = measure->stats; at < measure->stats + measure->stat_count; at += at->length)
        if (strncmp(at->declared->name, name, length) == 0 && !at->declared->name[length])
            return at;
    return NULL;
}

static int find_element(const struct measured_stat *vector, const char *label, struct place place, int *stat,
                        struct error *err)
{
    struct names labels = NAMES(vector->labels, (int)vector->length);
    int element = axis_find(labels, label);
    int rc = element >= 0 ? 0 : names_require(labels, label, vector->axis->name, place, &element, err);
    *stat = vector->first + element;
    return rc;
}

int spec_find_stats(struct study *study, const char *name, struct place place, struct stat_range *found,
                    struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    const struct measure *measure = &study->measure;
    const struct measured_stat *whole = find_declared(measure, name, strlen(name));
    size_t stem;
    struct text label = {0};
    const char *rest = whole ? NULL : axis_split_element(name, &stem, &label);
    const struct measured_stat *vector = rest && !*rest ? find_declared(measure, name, stem) : NULL;
    *found = (struct stat_range){.count = 1};
    bool is_element = vector && vector->axis;
    int rc = is_element ? find_element(vector, text_string(&label), place, &found->first, err) : 0;
    text_free(&label);
    if (is_element)
        return rc;
    const char *magnitude = arena_printf(&study->arena, "%s.magnitude", name);
    if (!whole && !(whole = find_declared(measure, magnitude, strlen(magnitude))))
        return names_require(NAMES(schema->stats, schema->stat_count), name, "stat", place, &found->first, err);
    *found = (struct stat_range){whole->first, (int)whole->length, whole->axis != NULL};
    return 0;
}

int spec_find_stat(struct study *study, const char *name, struct place place, int *stat, struct error *err)
{
    struct stat_range found;
    int rc = spec_find_stats(study, name, place, &found, err);
    *stat = found.first;
    if (rc || !found.is_vector)
        return rc;
    const struct measured_stat *first = &study->measure.stats[found.first];
    return error_at(err, place, "%s has a number for each %s, and this needs one of them, such as %s",
                    first->declared->name, first->axis->name, first->name);
}

bool spec_name_is_taken(const char *name, const struct node *root)
{
    static const char *const taken[] = {"adaptive",  "block",    "config",      "digest",      "done",
                                        "execution", "observed", "provenance",  "replicate",   "run",
                                        "search",    "seed",     "snapshots",   "sensitivity", "status",
                                        "tick",      "summary",  "stop_reason", "ticks",       "compare"};
    return names_find(NAMES_OF(taken), name) >= 0 || (strcmp(name, "distance") == 0 && node_child(root, "observed"));
}

int spec_find_param(const struct plan *plan, const char *name, struct place place, int *column, struct error *err)
{
    *column = names_find(NAMES(plan->columns, plan_column_count(plan)), name);
    return plan_is_variable(plan, *column)
               ? 0
               : names_require(NAMES(plan->columns, plan->param_count), name, "parameter", place, column, err);
}
