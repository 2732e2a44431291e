#include "measure/reducer.h"

#include "base/number.h"
#include "base/text.h"
#include "reduce/kinds.h"

#include <string.h>

static const char *parse_nothing(struct reducer_rule *rule, char *rest, struct arena *arena)
{
    (void)rule, (void)arena;
    return *text_trim(rest) ? NULL : "";
}

static const char *parse_window(struct reducer_rule *rule, char *rest, struct arena *arena)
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
    rule->from = (uint32_t)from;
    rule->to = (uint32_t)to;
    return arena_printf(arena, "@%u..%u", rule->from, rule->to);
}

static const char *parse_tick(struct reducer_rule *rule, char *rest, struct arena *arena)
{
    uint64_t tick;
    if (*rest != '@' || !number_parse_count(text_trim(rest + 1), &tick) || tick >= UINT32_MAX)
        return NULL;
    rule->from = rule->to = (uint32_t)tick;
    return arena_printf(arena, "@%u", rule->from);
}

static const char *parse_comparison(struct reducer_rule *rule, char *rest, struct arena *arena)
{
    if (!condition_parse(&rule->condition, rest))
        return NULL;
    return arena_printf(arena, "%s%s", condition_sign(rule->condition), number_text(rule->condition.threshold).text);
}

/* What may follow a kind's name. */
static const struct suffix {
    const char *example, *advice;
    /* Returns the text as it is spelled in the dataset's name, or NULL if it cannot be read. */
    const char *(*parse)(struct reducer_rule *rule, char *text, struct arena *arena);
} nothing = {"", "", parse_nothing}, window = {"@100..300", ", with the earlier tick first", parse_window},
  one_tick = {"@50", "", parse_tick},
  comparison = {">=500", ", with one of < <= > >= == !=; the last sample is final", parse_comparison};

#define ROW(name, pushes, suffix) {#name, pushes, &(suffix)},
static const struct reducer_kind {
    const char *name;
    enum { NEVER, WITH_SUFFIX, ALWAYS } pushes;
    const struct suffix *suffix;
} kinds[] = {REDUCER_KINDS(ROW)};

bool reducer_is_passage(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon && strncmp(colon, ":first", strlen(":first")) == 0;
}

struct names reducer_kind_names(void)
{
    return NAMES_OF(kinds);
}

const char *reducer_kind_example(int index)
{
    return kinds[index].suffix == &window ? "" : kinds[index].suffix->example;
}

int reducer_parse(struct reducer *reducer, int stat, const char *stat_name, const char *kind, struct place place,
                  struct arena *arena, struct error *err)
{
    char *text = text_trim(arena_printf(arena, "%s", kind));
    int length = (int)strcspn(text, " @" CONDITION_SIGNS), index;
    const char *name = arena_printf(arena, "%.*s", length, text);
    int rc = names_require(reducer_kind_names(), name, "reducer", place, &index, err);
    if (rc)
        return rc;
    const struct reducer_kind *found = &kinds[index];
    *reducer = (struct reducer){.rule = {.kind = (uint32_t)index, .stat = stat, .to = UINT32_MAX}};
    const char *spelled = found->suffix->parse(&reducer->rule, text_trim(text + length), arena);
    if (!spelled)
        return error_at(err, place, "cannot read the reducer '%.80s'; write it as %s%s%s", kind, name,
                        found->suffix->example, found->suffix->advice);
    reducer->rule.pushes = found->pushes == ALWAYS || (found->pushes == WITH_SUFFIX && *spelled);
    reducer->name = arena_printf(arena, "%s:%s%s", stat_name, name, spelled);
    reducer->kind = reducer->name + strlen(stat_name) + 1;
    return 0;
}
