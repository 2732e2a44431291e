#include "measure/reducer.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *parse_window(struct reducer *reducer, char *rest, struct arena *arena)
{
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

const struct reducer_suffix reducer_window = {"@100..300", "with the earlier tick first", parse_window};
const struct reducer_suffix reducer_comparison = {">=500", "with one of < <= > >= == !=", parse_comparison};

int reducer_parse(struct reducer *reducer, int stat, const char *stat_name, const char *kind, struct place place,
                  struct arena *arena, struct error *err)
{
    char *text = text_trim(arena_printf(arena, "%s", kind));
    int length = (int)strcspn(text, " @" CONDITION_SIGNS), index;
    const char *name = arena_printf(arena, "%.*s", length, text);
    int rc = names_require(reducer_kind_names(), name, "reducer", place, &index, err);
    if (rc)
        return rc;
    const struct reducer_kind *found = reducer_kind_at(index);
    const struct reducer_suffix *suffix = found->suffix;
    char *rest = text_trim(text + length);
    if (!suffix && *rest)
        return error_at(err, place, "cannot read the reducer '%.80s'; write it as %s", kind, name);
    *reducer = (struct reducer){.stat = stat, .result = found->result, .to = UINT32_MAX};
    const char *spelled = suffix ? suffix->parse(reducer, rest, arena) : "";
    if (!spelled)
        return error_at(err, place, "cannot read the reducer '%.80s'; write it as %s%s, %s", kind, name,
                        suffix->example, suffix->advice);
    reducer->push = *spelled || !found->pushes_only_with_suffix ? found->push : NULL;
    reducer->name = arena_printf(arena, "%s:%s%s", stat_name, name, spelled);
    reducer->kind = reducer->name + strlen(stat_name) + 1;
    return 0;
}

double reducer_result(const struct reducer *reducer, const struct fold *fold, const struct totals *totals)
{
    if (reducer->result)
        return reducer->result(reducer, fold, totals);
    return fold->seen ? fold->value : NAN;
}
