#include "model/axes.h"

#include "base/number.h"
#include "base/text.h"
#include "model/schema.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LABEL = 60 };

const struct drove_named_axis *axes_of_stat(const struct drove_schema *schema, int stat)
{
    return schema->stat_axes && schema->stat_axes[stat] >= 0 ? &schema->axes[schema->stat_axes[stat]] : NULL;
}

double axis_value(const struct drove_named_axis *axis, int element)
{
    char digits[32];
    double value = axis->first + element * axis->step;
    snprintf(digits, sizeof digits, "%.14g", fabs(value) < fabs(axis->step) * 1e-10 ? 0 : value);
    return strtod(digits, NULL);
}

const char **axis_labels(const struct drove_named_axis *axis, struct arena *arena)
{
    const char **labels = arena_zeroed(arena, (size_t)axis->length, sizeof *labels);
    char *rest = axis->labels ? arena_printf(arena, "%s", axis->labels) : NULL;
    for (int at = 0; at < axis->length; at++)
        labels[at] =
            axis->labels ? strsep(&rest, "|") : arena_printf(arena, "%s", number_text(axis_value(axis, at)).text);
    return labels;
}

int axis_find(struct names labels, const char *text)
{
    int found = names_find(labels, text);
    double wanted, number;
    uint64_t index;
    bool has_numbers = false;
    if (found >= 0 || !number_parse(text, &wanted))
        return found;
    for (int at = 0; at < labels.count; at++) {
        if (!number_parse(names_at(labels, at), &number))
            continue;
        if (number == wanted)
            return at;
        has_numbers = true;
    }
    return !has_numbers && number_parse_count(text, &index) && index < (uint64_t)labels.count ? (int)index : -1;
}

/* A label has no colon, and a vector's name no bracket. */
const char *axis_split_element(const char *name, size_t *stem, struct text *label)
{
    size_t open = *stem = strcspn(name, "["), end = strcspn(name, ":");
    if (open >= end || name[end - 1] != ']')
        return NULL;
    size_t first = open + 1 + strspn(name + open + 1, " \t"), last = end - 1;
    while (last > first && strchr(" \t", name[last - 1]))
        last--;
    text_add(label, name + first, last - first);
    return name + end;
}

static int check_labels(const struct drove_named_axis *axis, const char *model, struct place place, struct error *err)
{
    int count = 0;
    for (const char *label = axis->labels;; label += strcspn(label, "|") + 1) {
        size_t length = strcspn(label, "|");
        count++;
        if (length > LONGEST_LABEL || strcspn(label, ":/\t\n") < length ||
            (length && (*label == ' ' || label[length - 1] == ' ')))
            return error_at(err, place,
                            "the model %s cannot label an element of %s '%.*s': a label has up to %d bytes and no : or "
                            "/, and neither starts nor ends with a blank",
                            model, axis->name, (int)smaller(length, LONGEST_LABEL), label, LONGEST_LABEL);
        if (!label[length])
            break;
    }
    if (count != axis->length)
        return error_at(err, place, "the model %s gives the axis %s a length of %d, but %d label%s, separated by |",
                        model, axis->name, axis->length, count, text_plural((unsigned)count));
    if (!schema_labels_differ(axis->labels))
        return error_at(err, place, "the model %s gives the axis %s labels that are empty or repeated", model,
                        axis->name);
    return 0;
}

static int check_axis(const struct drove_named_axis *axis, const char *model, struct place place, struct error *err)
{
    if (axis->length < 1)
        return error_at(err, place, "the model %s must give the axis %s a length of at least 1", model, axis->name);
    if (axis->labels)
        return check_labels(axis, model, place, err);
    double last = axis_value(axis, axis->length - 1);
    if (!(axis->step > 0) || !isfinite(last) || !(axis_value(axis, 0) < axis_value(axis, 1)) ||
        !(last < axis_value(axis, axis->length)))
        return error_at(err, place, "the model %s must give the axis %s a step above 0 that keeps its labels apart",
                        model, axis->name);
    return 0;
}

/* NAME[LABEL] must have one meaning. */
static int check_vector(const struct drove_schema *schema, const char *name, struct place place, struct error *err)
{
    if (strchr(name, '['))
        return error_at(err, place, "the model %s cannot have a [ in the name of the vector stat %s", schema->name,
                        name);
    for (int at = 0; at < schema->stat_count; at++) {
        const char *other = schema->stats[at].name;
        if (strncmp(other, name, strlen(name)) == 0 && other[strlen(name)] == '[')
            return error_at(err, place, "the model %s cannot call a stat %s, which would name an element of %s",
                            schema->name, other, name);
    }
    return 0;
}

int axes_check(const struct drove_schema *schema, struct place place, struct error *err)
{
    int rc = 0;
    for (int at = 0; at < schema->axis_count && rc == 0; at++)
        rc = check_axis(&schema->axes[at], schema->name, place, err);
    for (int at = 0; at < schema->stat_count && rc == 0; at++)
        rc = axes_of_stat(schema, at) ? check_vector(schema, schema->stats[at].name, place, err) : 0;
    return rc;
}
