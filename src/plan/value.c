#include "plan/value.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const char *value_labels(const struct drove_param *param)
{
    return param->type == DROVE_PARAM_BOOL ? "false|true" : param->labels;
}

int value_label_count(const struct drove_param *param)
{
    int count = 0;
    for (const char *label = value_labels(param); label; label = strchr(label + 1, '|'))
        count++;
    return count;
}

const char *value_type_name(const struct drove_param *param)
{
    static const char *const names[] = {"real", "int", "bool", "choice"};
    return names[param->type];
}

void value_write(const struct drove_param *param, double value, struct text *out)
{
    const char *label = value_labels(param);
    if (!label) {
        text_puts(out, number_text(value).text);
        return;
    }
    for (int index = 0; index < (int)value && strchr(label, '|'); index++)
        label += strcspn(label, "|") + 1;
    text_add(out, label, strcspn(label, "|"));
}

void value_write_literal(const struct drove_param *param, double value, struct text *out)
{
    struct text plain = {0};
    value_write(param, value, &plain);
    (param->type == DROVE_PARAM_CHOICE ? text_quote : text_puts)(out, text_string(&plain));
    text_free(&plain);
}

static int parse_label(const struct drove_param *param, const char *text, struct place place, double *value,
                       struct error *err)
{
    struct arena arena = {0};
    int count = value_label_count(param), index;
    const char **labels = arena_zeroed(&arena, (size_t)count, sizeof *labels), *wanted = text;
    char *rest = arena_printf(&arena, "%s", value_labels(param));
    bool has_numbers = false;
    for (int at = 0; at < count; at++) {
        labels[at] = strsep(&rest, "|");
        has_numbers |= number_parse(labels[at], value);
        if (strcmp(labels[at], text) == 0 || (wanted == text && strcasecmp(labels[at], text) == 0))
            wanted = labels[at];
    }
    /* Henad takes a choice by its index too. Among choices that are numbers, that would hide a mistake. */
    uint64_t position;
    if (!has_numbers && number_parse_count(text, &position) && position < (uint64_t)count)
        wanted = labels[position];
    int rc = names_require(NAMES(labels, count), wanted, arena_printf(&arena, "value of %s:", param->id), place, &index,
                           err);
    *value = index;
    arena_free(&arena);
    return rc;
}

int value_parse(const struct drove_param *param, const char *text, struct place place, double *value, struct error *err)
{
    bool is_number = number_parse(text, value);
    *value += 0.0; /* -0 and 0 are one config */
    if (param->type == DROVE_PARAM_BOOL && is_number && (*value == 0 || *value == 1))
        return 0;
    if (value_labels(param))
        return parse_label(param, text, place, value, err);
    if (!is_number)
        return error_at(err, place, "%s must be a finite number, not '%.80s'", param->id, text);
    if (param->type == DROVE_PARAM_INTEGER && *value != trunc(*value))
        return error_at(err, place, "%s must be a whole number, not %.80s", param->id, text);
    if (*value < param->min || *value > param->max)
        return error_at(err, place, "%s must be from %s to %s, not %.80s", param->id, number_text(param->min).text,
                        number_text(param->max).text, text);
    return 0;
}
