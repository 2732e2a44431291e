/* A worker's parameters. Their types follow from the spec's declarations, else from the worker's greeting, and else
 * from their defaults and the values that the spec gives them. */
#include "io/spec/worker.h"

#include "base/number.h"

#include <stdlib.h>

/* A sampled range with no more whole numbers than this is as likely to be meant as real. */
enum { FEW_LEVELS = 3 };

struct completion {
    const struct spec_source *source;
    const struct node *greeting, *declared;
    struct study *study;
    struct node *params;
};

/* What the spec declares, or else what the worker says. It may give a parameter as its default alone. */
static const struct node *fact(const struct completion *completion, const char *name, const char *key)
{
    const struct node *said = node_child(node_child(completion->greeting, "params"), name);
    const struct node *declared = node_child(node_child(completion->declared, name), key);
    if (declared)
        return declared;
    if (said && said->kind == NODE_VALUE)
        return strcmp(key, "default") == 0 ? said : NULL;
    return said && said->kind == NODE_TABLE ? node_child(said, key) : NULL;
}

static bool is_true(const struct node *node)
{
    return node && strcmp(node->text, "true") == 0;
}

/* `preset` has the default as its only value, if there is one. */
static const char *infer_type(const struct completion *completion, const struct given_values *preset,
                              const struct given_values *given)
{
    const struct given_values *guide = preset->first ? preset : given;
    if (guide->has_text || fact(completion, given->name, "choices"))
        return "choice";
    if (!guide->has_number)
        return "bool";
    bool is_real = preset->has_real || given->has_real || is_true(node_child(completion->greeting, "real_numbers"));
    return is_real || (given->span && !preset->first) ? "real" : "int";
}

/* `rate=1` and `size=100` look alike. */
static int check_whole_span(const struct given_values *given, struct study *study, struct error *err)
{
    const struct node *min = node_child(given->span, "min"), *max = node_child(given->span, "max");
    double low, high;
    if (!min || !max || !number_parse(min->text, &low) || !number_parse(max->text, &high))
        return 0;
    if (high - low < FEW_LEVELS)
        return error_at(err, min->place,
                        "the default of %s is a whole number, so it is not clear what to sample; write min = %s.0 for "
                        "any value in the range, or add step = 1 for whole numbers",
                        given->name, min->text);
    text_printf(&study->warnings,
                "%s takes whole numbers, since its default is one; for any value in its range, write min = %s.0\n",
                given->name, min->text);
    return 0;
}

static void add_value(struct node *param, const char *key, const char *text, struct arena *arena)
{
    if (!node_child(param, key))
        node_add(arena, param, NODE_VALUE, key, text, param->place);
}

static void add_choices(const struct completion *completion, const struct given_values *given, struct node *param)
{
    struct arena *arena = &completion->study->arena;
    const struct node *known = fact(completion, given->name, "choices");
    struct given_values all = {0};
    worker_add_value(&all, node_child(param, "default")->text, SPELLED_AS_TEXT, arena);
    for (const struct node *word = given->words ? given->words->first : NULL; word; word = word->next)
        worker_add_value(&all, word->text, SPELLED_AS_TEXT, arena);
    if (!node_child(param, "choices"))
        node_copy(arena, param, known ? known : all.words);
}

/* One that is left out keeps whatever default it has in the worker. */
static bool may_be_left_out(const struct completion *completion, const struct given_values *given)
{
    return !given->first && !given->derived && !node_child(completion->declared, given->name);
}

static bool can_be_recorded(const struct completion *completion, const char *name, const struct node *preset)
{
    return *preset->text && !strchr(preset->text, '|') && command_can_name_param(name) &&
           !spec_name_is_taken(name, completion->source->root);
}

static int add_param(const struct completion *completion, const struct given_values *given, bool is_crowded,
                     struct error *err)
{
    struct study *study = completion->study;
    struct arena *arena = &study->arena;
    struct worker *worker = command_of(study)->worker;
    const char *name = given->name;
    const struct node *declared = node_child(completion->declared, name), *preset = fact(completion, name, "default");
    const struct node *type = fact(completion, name, "type"), *choices = fact(completion, name, "choices");
    const char *stand_in = given->first ? given->first : choices && choices->first ? choices->first->text : NULL;
    struct given_values by_default = {0};
    preset = preset && preset->kind == NODE_VALUE ? preset : NULL;
    if (!preset && !given->first && (declared || is_true(fact(completion, name, "required"))) && !stand_in)
        return error_at(err, completion->params->place, "%s has no default; give it a value under [set], or vary it",
                        name);
    if (may_be_left_out(completion, given) && (preset ? is_crowded || !can_be_recorded(completion, name, preset)
                                                      : !is_true(fact(completion, name, "required"))))
        return 0;
    struct node *param = declared
                             ? node_copy(arena, completion->params, declared)
                             : node_add(arena, completion->params, NODE_TABLE, name, NULL, completion->params->place);
    if (param->kind != NODE_TABLE)
        return node_expect(param, NODE_TABLE, err);
    if (preset)
        worker_add_value(&by_default, preset->text, preset->spelling, arena);
    else if (!node_child(node_child(completion->source->root, "set"), name))
        worker->unset[worker->unset_count++] = name;
    const char *type_name = type ? type->text : infer_type(completion, &by_default, given);
    add_value(param, "type", type_name, arena);
    add_value(param, "default", preset ? preset->text : stand_in, arena);
    if (strcmp(type_name, "choice") == 0)
        add_choices(completion, given, param);
    return !type && given->span && strcmp(type_name, "int") == 0 ? check_whole_span(given, study, err) : 0;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct given_values *)a)->name, ((const struct given_values *)b)->name);
}

/* In the order that TOML's parser gives them, which is how every other rank will have them. */
static int list_names(const struct completion *completion, struct given_values **out, int *count, struct error *err)
{
    const struct node *said = node_child(completion->greeting, "params"), *declared = completion->declared;
    said = said && said->kind == NODE_TABLE ? said : NULL;
    size_t most = (size_t)(said ? said->count : 0) + (size_t)(declared ? declared->count : 0) + 1;
    struct given_values *given = *out = arena_zeroed(&completion->study->arena, most, sizeof *given);
    bool takes_any = !said || is_true(node_child(completion->greeting, "more_params"));
    int index, rc = 0;
    for (const struct node *param = said ? said->first : NULL; param; param = param->next)
        given[(*count)++].name = param->key;
    for (const struct node *param = declared ? declared->first : NULL; param && rc == 0; param = param->next) {
        if (!takes_any)
            rc = names_require(NAMES(given, *count), param->key, "parameter", param->place, &index, err);
        else if (!node_child(said, param->key))
            given[(*count)++].name = param->key;
    }
    qsort(given, (size_t)*count, sizeof *given, by_name);
    command_of(completion->study)->worker->unset = arena_zeroed(&completion->study->arena, most, sizeof(char *));
    return rc;
}

int worker_complete_params(const struct spec_source *source, const struct node *greeting, struct study *study,
                           struct node *table, struct error *err)
{
    struct completion completion = {source, greeting, node_child(node_child(source->root, WORKER_MODEL), "params"),
                                    study, node_child(table, "params")};
    struct given_values *given;
    int count = 0, rc = node_expect(completion.declared, NODE_TABLE, err);
    if (rc || (rc = list_names(&completion, &given, &count, err)))
        return rc;
    if (!completion.params)
        completion.params = node_add(&study->arena, table, NODE_TABLE, "params", NULL, table->place);
    completion.params->first = completion.params->last = NULL;
    completion.params->count = 0;
    worker_find_values(source, &study->arena, given, count);
    for (int at = 0; at < count && rc == 0; at++) {
        if (given[at].derived && !fact(&completion, given[at].name, "default"))
            worker_add_value(&given[at], "1", given[at].derived, &study->arena);
        rc = add_param(&completion, &given[at], count > DROVE_MAX_PARAMS, err);
    }
    return rc;
}
