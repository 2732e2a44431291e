#include "io/user_model/lacking.h"

#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

static const struct need {
    const char *kinds, *macro, *rule; /* the macro, if there is one, makes it necessary */
} needs[] = {
    {"automaton", NULL, "initial"},
    {"automaton", NULL, "transition"},
    {"automaton serial", NULL, "measure"},
    {"serial", NULL, "create"},
    {"serial", NULL, "step"},
    {"serial", NULL, "destroy"},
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
    {"grid agents network", "SUMS", "measure"},
};

const char *lacking_rule(const char *kind, const char *source)
{
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
        char definition[32], call[32], spaced[32];
        snprintf(definition, sizeof definition, "#define %s", need->macro ? need->macro : "");
        snprintf(call, sizeof call, "%s(", need->rule);
        snprintf(spaced, sizeof spaced, "%s (", need->rule);
        if (strstr(need->kinds, kind) && strstr(source, definition) && !strstr(source, call) && !strstr(source, spaced))
            return need->rule;
    }
    return NULL;
}
