#include "jit/rules.h"

#include <string.h>

static const struct need {
    const char *kinds, *macro, *rule; /* the macro, if there is one, makes it necessary */
} needs[] = {
    {"automaton", NULL, "initial"},
    {"automaton", NULL, "transition"},
    {"automaton sequential serial", NULL, "measure"},
    {"sequential", NULL, "setup"},
    {"sequential", NULL, "act"},
    {"serial", NULL, "create"},
    {"serial", NULL, "step"},
    {"serial", NULL, "destroy"},
    {"serial", "STATE_HAS_SAVE_AND_LOAD", "save"},
    {"serial", "STATE_HAS_SAVE_AND_LOAD", "load"},
    {"grid", NULL, "initial_cell"},
    {"grid", NULL, "update_cell"},
    {"grid", NULL, "tally_cell"},
    {"agents", NULL, "initial_agent"},
    {"agents", NULL, "update_agent"},
    {"agents", NULL, "tally_agent"},
    {"agents", "SENSES", "radius"},
    {"agents network", "SENSES", "sense"},
    {"agents", "CLAIMS", "claim"},
    {"agents", "MAX_AGENTS", "newborn"},
    {"agents", "LAYERS", "initial_cell"},
    {"agents", "LAYERS", "update_cell"},
    {"agents", "LAYERS", "tally_cell"},
    {"network", NULL, "initial_node"},
    {"network", NULL, "update_node"},
    {"network", NULL, "tally_node"},
    {"network", "EDGE_FIELDS", "initial_edge"},
    {"grid agents network", "SUMS", "measure"},
};

/* Whether a model lists the rules of its tick, in place of this one. */
static bool is_replaced_by_stages(const struct need *need, struct tokens tokens)
{
    bool is_of_a_tick = strncmp(need->rule, "update_", strlen("update_")) == 0 || strcmp(need->rule, "sense") == 0 ||
                        strcmp(need->rule, "claim") == 0;
    return is_of_a_tick && tokens_find_definition(tokens, tokens.first, "TICK_STAGES");
}

static bool is_needed(const struct need *need, const char *kind, struct tokens tokens)
{
    if (is_replaced_by_stages(need, tokens))
        return false;
    if (strcmp(need->rule, "measure") == 0 && tokens_find_definition(tokens, tokens.first, "CENSUS_MEASURES"))
        return true;
    if (strcmp(need->rule, "act") == 0 && (tokens_find_definition(tokens, tokens.first, "STAGES") ||
                                           tokens_find_definition(tokens, tokens.first, "EVENTS")))
        return false;
    return strstr(need->kinds, kind) && (!need->macro || tokens_find_definition(tokens, tokens.first, need->macro));
}

const char *rules_find_lacking(const char *kind, struct tokens tokens)
{
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
        const struct token *at = tokens.first;
        while (at < tokens.end && !(token_is(at, need->rule) && token_is(at + 1, "(")))
            at++;
        if (at == tokens.end && is_needed(need, kind, tokens))
            return need->rule;
    }
    return NULL;
}

/* A helper that nothing uses does no harm, but these have no purpose unless the engine calls them. */
static bool has_form_of_rule(const struct token *name)
{
    bool is_declared = token_is(name - 2, "RULE") || token_is(name - 2, "static") || token_is(name - 2, "inline");
    bool takes_params = token_is(name + 1, "(") && (token_is(name + 2, "Params") || token_is(name + 3, "Params"));
    return is_declared && takes_params && !name->is_in_directive && !name->is_conditional &&
           (token_is(name - 1, "void") || token_is(name, "radius"));
}

/* The action whose rule for cells this would be, in the entry that declares it, or NULL. */
static const struct token *action_of(struct tokens tokens, const struct token *rule)
{
    for (const struct token *at = tokens.first; at < tokens.end; at++) {
        size_t length = strlen(at->text);
        if ((token_is(at - 2, "ACTION") || token_is(at - 2, "ACTION_WITH_CELLS")) &&
            strncmp(at->text, rule->text, length) == 0 && strcmp(rule->text + length, "_cell") == 0)
            return at;
    }
    return NULL;
}

static int check_called(const char *kind, struct tokens tokens, const struct token *rule, struct place place,
                        struct error *err)
{
    const struct need *own = NULL, *foreign = NULL;
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++)
        if (token_is(rule, need->rule))
            *(strstr(need->kinds, kind) ? &own : &foreign) = need;
    if ((own ? is_replaced_by_stages(own, tokens) : !foreign && !action_of(tokens, rule)) &&
        tokens_find_definition(tokens, tokens.first, "TICK_STAGES"))
        return error_at(err, place, "%.80s is never called; list it in TICK_STAGES or ACTIONS, or else remove it",
                        rule->text);
    if (own && own->macro && !is_needed(own, kind, tokens))
        return error_at(err, place, "%s is never called, as it needs %s; declare that, or remove the rule", rule->text,
                        own->macro);
    if (own && is_needed(own, kind, tokens))
        return 0;
    if (strcmp(kind, "sequential") == 0)
        return error_at(err, place, "%.80s is never called; list it in STAGES, EVENTS or ACTIONS, or else remove it",
                        rule->text);
    if (foreign)
        return error_at(err, place, "%s is never called, as it is no rule of the kind %s; remove it", rule->text, kind);
    const struct token *action = strcmp(kind, "agents") == 0 ? action_of(tokens, rule) : NULL;
    if (action && token_is(action - 2, "ACTION"))
        return error_at(err, place, "%.80s is never called; declare %.80s with ACTION_WITH_CELLS", rule->text,
                        action->text);
    if (action)
        return 0;
    return error_at(err, place, "%.80s is never called; if it is an action, list it in ACTIONS, or else remove it",
                    rule->text);
}

int rules_check_called(const char *kind, struct tokens tokens, const char *path, struct error *err)
{
    /* Declarations that $DROVE_CFLAGS brings in, and names that ## makes, cannot be seen from here. */
    if (!tokens_find_definition(tokens, tokens.first, "STATS"))
        return 0;
    for (const struct token *at = tokens.first; at < tokens.end; at++)
        if (token_is(at, "##"))
            return 0;
    int rc = 0;
    for (const struct token *at = tokens.first; at < tokens.end && rc == 0; at++)
        if (has_form_of_rule(at) && !tokens_use(tokens, at))
            rc = check_called(kind, tokens, at, token_place(at, path), err);
    return rc;
}
