#include "model/schema.h"

#include "base/names.h"
#include "model/axes.h"
#include "model/kind.h"
#include "plan/value.h"

#include <limits.h>
#include <math.h>
#include <string.h>

bool schema_labels_differ(const char *labels)
{
    for (const char *label = labels;; label += strcspn(label, "|") + 1) {
        size_t length = strcspn(label, "|");
        for (const char *other = labels; other < label; other += strcspn(other, "|") + 1)
            if (strncmp(other, label, length) == 0 && other[length] == '|')
                return false;
        if (length == 0 || !label[length])
            return length > 0;
    }
}

/* Where the default of a kind's own parameter is declared. */
static const char *origin_of(const struct drove_param *param)
{
    static const struct drove_named origins[] = {{"grid_width", ", which is GRID_SIZE"},
                                                 {"num_agents", ", which is NUM_AGENTS"},
                                                 {"world_width", ", which is WORLD_SIZE"},
                                                 {"max_agents", ", which is MAX_AGENTS"}};
    int index = names_find(NAMES_OF(origins), param->id);
    return index < 0 ? "" : origins[index].help;
}

static int check_param(const struct drove_param *param, const char *model, struct place place, struct error *err)
{
    int labels = value_label_count(param);
    double low = labels ? 0 : param->min, high = labels ? labels - 1 : param->max;
    if (!isfinite(low) || !isfinite(high) || !(low <= param->preset && param->preset <= high))
        return error_at(err, place, "the model %s must give %s a finite range that holds its default%s", model,
                        param->id, origin_of(param));
    if (param->type != DROVE_PARAM_REAL && (param->preset != trunc(param->preset) || low != trunc(low) ||
                                            high != trunc(high) || low < INT_MIN || high > INT_MAX))
        return error_at(err, place,
                        "the model %s must give %s a default%s and a range of whole numbers that fit an int", model,
                        param->id, origin_of(param));
    if (param->labels && !schema_labels_differ(param->labels))
        return error_at(err, place, "the model %s gives %s choices that are empty or repeated", model, param->id);
    return 0;
}

static int check_data(const struct drove_schema *schema, int at, struct place place, struct error *err)
{
    const struct drove_data_input *data = &schema->data[at];
    if (input_find(schema, data->name) != FIRST_DATA_INPUT + at)
        return error_at(err, place, "the model %s cannot call its data %s, as another of its inputs has that name",
                        schema->name, data->name);
    if (data->form == DROVE_DATA_TABLE && !*data->columns)
        return error_at(err, place, "the model %s must give the table %s a DATA_COLUMN", schema->name, data->name);
    return 0;
}

int schema_check(const struct drove_schema *schema, struct place place, struct error *err)
{
    int rc = 0;
    for (int at = 0; at < schema->param_count && rc == 0; at++)
        rc = check_param(&schema->params[at], schema->name, place, err);
    for (int at = 0; at < schema->data_count && rc == 0; at++)
        rc = check_data(schema, at, place, err);
    for (int at = 0; at < schema->action_count && rc == 0; at++)
        if (names_find(NAMES(schema->actions, at), schema->actions[at].name) >= 0)
            rc = error_at(err, place, "the model %s has two actions called %s", schema->name, schema->actions[at].name);
    for (int at = 0; at < schema->stat_count && rc == 0; at++) {
        const char *name = schema->stats[at].name;
        size_t length = strlen(name);
        if (length == 0 || length > 100 || *name == ' ' || name[length - 1] == ' ' || strpbrk(name, ":|\t\n") ||
            strcmp(name, ".") == 0 || names_find(NAMES(schema->stats, at), name) >= 0)
            rc = error_at(err, place,
                          "the model %s cannot call a stat '%.100s': names must differ, have 1 to 100 bytes and "
                          "no : or |, and neither start nor end with a blank",
                          schema->name, name);
    }
    return rc ? rc : axes_check(schema, place, err);
}
