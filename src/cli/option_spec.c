#include "cli/option_spec.h"

#include "base/text.h"
#include "plan/plan.h"

#include <string.h>

struct builder {
    struct arena *arena;
    struct node *root, *block;
    const struct option_given *option;
    struct error *err;
};

static struct node *add(const struct builder *builder, struct node *parent, enum node_kind kind, const char *key)
{
    return node_add(builder->arena, parent, kind, key, NULL, builder->option->place);
}

static struct node *find_or_add(const struct builder *builder, struct node *parent, enum node_kind kind,
                                const char *key)
{
    struct node *found = node_child(parent, key);
    return found ? found : add(builder, parent, kind, key);
}

/* Giving something twice would silently drop one of them. */
static int put(const struct builder *builder, struct node *parent, const char *key, const char *text)
{
    const struct node *earlier = key ? node_child(parent, key) : NULL;
    if (earlier)
        return error_at(builder->err, builder->option->place, "this clashes with %s", earlier->place.source);
    node_add(builder->arena, parent, NODE_VALUE, key, text, builder->option->place);
    return 0;
}

static struct node *table(struct builder *builder, const char *name)
{
    if (strcmp(name, "block") != 0)
        return find_or_add(builder, builder->root, NODE_TABLE, name);
    if (!builder->block)
        builder->block = add(builder, add(builder, builder->root, NODE_ARRAY, "block"), NODE_TABLE, NULL);
    return builder->block;
}

/* Cut the option's value in two at the first `mark`, or the last. */
static int split(const struct builder *builder, char mark, bool at_last, char **left, char **right)
{
    const struct option_given *option = builder->option;
    char *copy = arena_printf(builder->arena, "%s", option->value);
    char *cut = at_last ? strrchr(copy, mark) : strchr(copy, mark);
    if (!cut || cut == copy || !cut[1])
        return error_at(builder->err, option->place, "write this as %s %s", option->name, option->form);
    *cut = 0;
    *left = text_trim(copy);
    *right = text_trim(cut + 1);
    return 0;
}

static int add_levels(const struct builder *builder, struct node *factor, char *levels)
{
    static const char *const range_keys[] = {"min", "max", "step"};
    if (strcmp(levels, "all") == 0)
        return put(builder, factor, "levels", levels);
    bool is_range = strchr(levels, ':') && !strchr(levels, ',');
    struct node *parent =
        is_range ? add(builder, factor, NODE_TABLE, "range") : add(builder, factor, NODE_ARRAY, "values");
    for (int at = 0; levels; at++) {
        if (is_range && at == COUNT_OF(range_keys))
            return error_at(builder->err, builder->option->place, "write a range as min:max:step or min:max");
        put(builder, parent, is_range ? range_keys[at] : NULL, text_trim(strsep(&levels, is_range ? ":" : ",")));
    }
    return 0;
}

static int add_vary(struct builder *builder, const char *id, char *levels)
{
    struct node *factor =
        add(builder, find_or_add(builder, table(builder, "block"), NODE_ARRAY, "factors"), NODE_TABLE, NULL);
    if (strncmp(id, INPUT_PREFIX, strlen(INPUT_PREFIX)) == 0) {
        put(builder, factor, "input", id + strlen(INPUT_PREFIX));
        for (struct node *files = add(builder, factor, NODE_ARRAY, "files"); levels;)
            put(builder, files, NULL, text_trim(strsep(&levels, ",")));
        return 0;
    }
    bool is_action = strncmp(id, ACTION_PREFIX, strlen(ACTION_PREFIX)) == 0;
    put(builder, factor, is_action ? "action" : "param", is_action ? id + strlen(ACTION_PREFIX) : id);
    return add_levels(builder, factor, levels);
}

/* A second scheduled action of one action is called ID_2, and so on. */
static int add_act(struct builder *builder, const char *id, char *tick)
{
    struct node *actions = find_or_add(builder, builder->root, NODE_ARRAY, "action");
    int use = 1;
    for (const struct node *earlier = actions->first; earlier; earlier = earlier->next)
        use += strcmp(earlier->first->text, id) == 0;
    struct node *action = add(builder, actions, NODE_TABLE, NULL);
    put(builder, action, "id", id);
    put(builder, action, "name", use > 1 ? arena_printf(builder->arena, "%s_%d", id, use) : id);
    return put(builder, action, "tick", tick);
}

static int add_reduce(struct builder *builder, const char *stat, char *kind)
{
    struct node *reducers = find_or_add(builder, table(builder, "measure"), NODE_ARRAY, "reducers");
    struct node *reducer = add(builder, reducers, NODE_TABLE, NULL);
    put(builder, reducer, "column", stat);
    return put(builder, add(builder, reducer, NODE_ARRAY, "kinds"), NULL, kind);
}

static int add_sample(struct builder *builder, const char *design, char *samples)
{
    int rc = put(builder, table(builder, "block"), "design", design);
    return rc ? rc : put(builder, builder->block, "samples", samples);
}

static int add_set(struct builder *builder, const char *id, char *value)
{
    return put(builder, table(builder, "set"), id, value);
}

/* NAME=FILE, or NAME.KEY=VALUE for a key beside it. Commas part the items of a list. */
static int add_input(struct builder *builder, const char *name, char *value)
{
    char *key = arena_printf(builder->arena, "%s", name);
    struct node *input = find_or_add(builder, table(builder, "inputs"), NODE_TABLE, strsep(&key, "."));
    if (!key || !strchr(value, ',') || node_child(input, key))
        return put(builder, input, key ? key : "file", value);
    for (struct node *list = add(builder, input, NODE_ARRAY, key); value;)
        put(builder, list, NULL, text_trim(strsep(&value, ",")));
    return 0;
}

static int add_option(struct builder *builder)
{
    static const struct {
        enum option_id id;
        char mark;
        int (*add)(struct builder *builder, const char *left, char *right);
    } pairs[] = {{OPTION_SET, '=', add_set}, {OPTION_INPUT, '=', add_input},   {OPTION_VARY, '=', add_vary},
                 {OPTION_ACT, '@', add_act}, {OPTION_REDUCE, ':', add_reduce}, {OPTION_SAMPLE, ':', add_sample}};
    static const struct {
        enum option_id id;
        const char *table, *key, *text; /* without a text, the option's own value */
    } keys[] = {
        {OPTION_ZIP, "block", "design", "zip"},
        {OPTION_DESIGN, "block", "design", "table"},
        {OPTION_DESIGN, "block", "file", NULL},
        {OPTION_DESIGN_SEED, "block", "design_seed", NULL},
        {OPTION_STEPS, "run", "steps", NULL},
        {OPTION_WARMUP, "run", "warmup", NULL},
        {OPTION_REPS, "run", "replicates", NULL},
        {OPTION_STOP, "run", "stop", NULL},
        {OPTION_SEED, "seeds", "root", NULL},
        {OPTION_INDEPENDENT_SEEDS, "seeds", "scheme", "independent"},
        {OPTION_STATS_EVERY, "measure", "stats_every", NULL},
        {OPTION_SERIES_EVERY, "measure", "series_every", NULL},
        {OPTION_NO_DEFAULT_REDUCERS, "measure", "default_reducers", "false"},
    };
    const struct option_given *option = builder->option;
    int rc = 0;
    for (int at = 0; at < COUNT_OF(keys) && rc == 0; at++)
        if (keys[at].id == option->id)
            rc = put(builder, table(builder, keys[at].table), keys[at].key,
                     keys[at].text ? keys[at].text : option->value);
    for (int at = 0; at < COUNT_OF(pairs) && rc == 0; at++) {
        char *left, *right;
        if (pairs[at].id == option->id &&
            (rc = split(builder, pairs[at].mark, option->id == OPTION_REDUCE, &left, &right)) == 0)
            rc = pairs[at].add(builder, left, right);
    }
    return rc;
}

int option_spec_build(const struct arguments *arguments, const char *model, struct arena *arena, struct node **root,
                      struct error *err)
{
    struct builder builder = {
        .arena = arena, .root = node_add(arena, NULL, NODE_TABLE, NULL, NULL, NOWHERE), .err = err};
    *root = builder.root;
    node_add(arena, builder.root, NODE_VALUE, "model", model, NOWHERE);
    int rc = 0;
    for (int at = 0; at < arguments->option_count && rc == 0; at++) {
        builder.option = &arguments->options[at];
        rc = add_option(&builder);
    }
    return rc;
}
