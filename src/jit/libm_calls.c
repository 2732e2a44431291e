#include "jit/libm_calls.h"

#include <string.h>

static const struct libm_function functions[] = {{"exp", "natural_exp", false}, {"log", "natural_log", false},
                                                 {"pow", "power", false},       {"sin", "sine", false},
                                                 {"cos", "cosine", false},      {"sqrt", "square_root", true},
                                                 {"fabs", "absolute", true},    {"floor", "round_down", true}};

/* Its float form counts too. */
static bool is_named(const struct token *token, const char *name)
{
    size_t length = strlen(name);
    return strncmp(token->text, name, length) == 0 && (!token->text[length] || strcmp(token->text + length, "f") == 0);
}

static bool is_models_own(struct tokens tokens, const char *name)
{
    for (const struct token *at = tokens.first; at < tokens.end; at++)
        if (token_is(at, name) && (token_is_defined(at) || token_is(at - 1, "double") || token_is(at - 1, "float")))
            return true;
    return false;
}

const struct libm_function *libm_calls_find(struct tokens tokens, bool only_inexact)
{
    for (const struct token *at = tokens.first; at < tokens.end; at++)
        for (int which = 0; which < COUNT_OF(functions) && token_is(at + 1, "("); which++)
            if (is_named(at, functions[which].name) && !(only_inexact && functions[which].is_exact) &&
                !is_models_own(tokens, at->text))
                return &functions[which];
    return NULL;
}
