#include "measure/reducer.h"

#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static void push_final(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    (void)reducer, (void)tick;
    *fold = (struct fold){.value = value, .seen = 1};
}

/* Keep `report` if `score` is the highest so far. A tie keeps the earlier one. */
static void keep_highest(struct fold *fold, double score, double report)
{
    if (isfinite(score) && (!fold->seen || score > fold->extreme))
        *fold = (struct fold){report, score, 1};
}

static void push_min(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    (void)reducer, (void)tick;
    keep_highest(fold, -value, value);
}

static void push_max(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    (void)reducer, (void)tick;
    keep_highest(fold, value, value);
}

static void push_argmin(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    (void)reducer;
    keep_highest(fold, -value, tick);
}

static void push_argmax(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    (void)reducer;
    keep_highest(fold, value, tick);
}

static void push_mean(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    if (isfinite(value) && tick >= reducer->from && tick <= reducer->to) {
        fold->value += value;
        fold->seen++;
    }
}

static void push_first(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    if (!fold->seen && condition_holds(reducer->condition, value))
        *fold = (struct fold){.value = tick, .seen = 1};
}

/* These read what follows a kind's name, and return it as it is spelled in the dataset's name, or NULL. */

static const char *parse_nothing(struct reducer *reducer, char *rest, struct arena *arena)
{
    (void)reducer, (void)arena;
    return *text_trim(rest) ? NULL : "";
}

static const char *parse_window(struct reducer *reducer, char *rest, struct arena *arena)
{
    reducer->averages = true;
    if (!*rest)
        return "";
    char *dots = strstr(rest, "..");
    uint64_t from, to;
    if (*rest != '@' || !dots)
        return NULL;
    *dots = 0;
    if (!number_parse_count(text_trim(rest + 1), &from) || !number_parse_count(text_trim(dots + 2), &to) || from > to ||
        to > UINT32_MAX)
        return NULL;
    reducer->from = (uint32_t)from;
    reducer->to = (uint32_t)to;
    return arena_printf(arena, "@%u..%u", reducer->from, reducer->to);
}

static const char *parse_comparison(struct reducer *reducer, char *rest, struct arena *arena)
{
    if (!condition_parse(&reducer->condition, rest))
        return NULL;
    return arena_printf(arena, "%s%s", condition_sign(reducer->condition),
                        number_text(reducer->condition.threshold).text);
}

static const struct {
    const char *name, *form;
    void (*push)(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value);
    const char *(*parse)(struct reducer *reducer, char *rest, struct arena *arena);
} kinds[] = {
    {"final", "final", push_final, parse_nothing},
    {"min", "min", push_min, parse_nothing},
    {"max", "max", push_max, parse_nothing},
    {"mean", "mean, or mean@100..300 with the earlier tick first", push_mean, parse_window},
    {"argmin", "argmin", push_argmin, parse_nothing},
    {"argmax", "argmax", push_argmax, parse_nothing},
    {"first", "first>=500, with one of < <= > >= == !=", push_first, parse_comparison},
};

struct names reducer_kind_names(void)
{
    return NAMES_OF(kinds);
}

int reducer_parse(struct reducer *reducer, int stat, const char *stat_name, const char *kind, struct place place,
                  struct arena *arena, struct error *err)
{
    char *text = text_trim(arena_printf(arena, "%s", kind));
    int length = (int)strcspn(text, " @" CONDITION_SIGNS), index;
    int rc = names_require(NAMES_OF(kinds), arena_printf(arena, "%.*s", length, text), "reducer", place, &index, err);
    if (rc)
        return rc;
    *reducer = (struct reducer){.stat = stat, .push = kinds[index].push, .to = UINT32_MAX};
    const char *rest = kinds[index].parse(reducer, text_trim(text + length), arena);
    if (!rest)
        return error_at(err, place, "cannot read the reducer '%.80s'; write it as %s", kind, kinds[index].form);
    reducer->name = arena_printf(arena, "%s:%s%s", stat_name, kinds[index].name, rest);
    reducer->kind = reducer->name + strlen(stat_name) + 1;
    return 0;
}

double reducer_result(const struct reducer *reducer, const struct fold *fold)
{
    if (!fold->seen)
        return NAN;
    return reducer->averages ? fold->value / fold->seen : fold->value;
}
