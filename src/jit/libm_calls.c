#include "jit/libm_calls.h"

#include <string.h>

enum sort { EXACT, INEXACT, TRIGONOMETRIC };

static const struct libm_function {
    const char *name, *replacement; /* NULL if Drove has none */
    enum sort sort;                 /* the last is inexact, and its replacement is in a header of its own */
} functions[] = {
    {"fabs", "absolute", EXACT},
    {"sqrt", "square_root", EXACT},
    {"floor", "round_down", EXACT},
    {"ceil", "-round_down(-x)", EXACT},
    {"round", "round_down(x + 0.5)", EXACT},
    {"trunc", "a cast to int", EXACT},
    {"fmod", "x - y * round_down(x / y), which has the sign of y", EXACT},
    {"fmin", "(x < y ? x : y)", EXACT},
    {"fmax", "(x > y ? x : y)", EXACT},
    {"exp", "natural_exp", INEXACT},
    {"exp2", "power(2, x)", INEXACT},
    {"exp10", "power(10, x)", INEXACT},
    {"expm1", "natural_exp(x) - 1", INEXACT},
    {"log", "natural_log", INEXACT},
    {"log2", "natural_log(x) / natural_log(2)", INEXACT},
    {"log10", "natural_log(x) / natural_log(10)", INEXACT},
    {"log1p", "natural_log(1 + x)", INEXACT},
    {"pow", "power", INEXACT},
    {"cbrt", "power(x, 1.0 / 3)", INEXACT},
    {"hypot", "square_root(x * x + y * y)", INEXACT},
    {"sin", "sine", INEXACT},
    {"cos", "cosine", INEXACT},
    {"sincos", "sine and cosine", INEXACT},
    {"tan", "tangent", TRIGONOMETRIC},
    {"asin", "arc_sine", TRIGONOMETRIC},
    {"acos", "arc_cosine", TRIGONOMETRIC},
    {"atan", "arc_tangent", TRIGONOMETRIC},
    {"atan2", "arc_tangent2", TRIGONOMETRIC},
    {"sinh", "(natural_exp(x) - natural_exp(-x)) / 2", INEXACT},
    {"cosh", "(natural_exp(x) + natural_exp(-x)) / 2", INEXACT},
    {"tanh", "1 - 2 / (natural_exp(2 * x) + 1)", INEXACT},
    {"asinh", "natural_log(x + square_root(x * x + 1))", INEXACT},
    {"acosh", "natural_log(x + square_root(x * x - 1))", INEXACT},
    {"atanh", "natural_log((1 + x) / (1 - x)) / 2", INEXACT},
    {"erf", NULL, INEXACT},
    {"erfc", NULL, INEXACT},
    {"gamma", NULL, INEXACT},
    {"lgamma", NULL, INEXACT},
    {"tgamma", NULL, INEXACT},
    {"j0", NULL, INEXACT},
    {"j1", NULL, INEXACT},
    {"jn", NULL, INEXACT},
    {"y0", NULL, INEXACT},
    {"y1", NULL, INEXACT},
    {"yn", NULL, INEXACT},
};

/* Its forms for a float and a long double count too. */
static const struct libm_function *function_named(const struct token *token)
{
    for (const struct libm_function *function = functions; function < functions + COUNT_OF(functions); function++) {
        size_t length = strlen(function->name);
        const char *rest = strncmp(token->text, function->name, length) == 0 ? token->text + length : NULL;
        if (rest && (!*rest || strcmp(rest, "f") == 0 || strcmp(rest, "l") == 0))
            return function;
    }
    return NULL;
}

/* A name that follows a type is being declared. */
static bool is_declared(const struct token *name)
{
    const struct token *before = name - 1;
    return token_is_word(before) && !token_is_defined(before) && !token_is(before, "return") &&
           !token_is(before, "else") && token_is(name + 1, "(");
}

static bool is_models_own(struct tokens tokens, const char *name)
{
    for (const struct token *at = tokens.first; at < tokens.end; at++)
        if (token_is(at, name) && (token_is_defined(at) || is_declared(at)))
            return true;
    return false;
}

bool libm_calls_is_call(struct tokens tokens, const struct token *token)
{
    return token_is(token + 1, "(") && function_named(token) && !is_models_own(tokens, token->text);
}

void libm_calls_advise(const struct token *token, bool is_sequential, struct text *out)
{
    const struct libm_function *function = function_named(token);
    if (!function || !function->replacement)
        text_puts(out, "write one of your own from Drove's maths functions");
    else
        text_printf(out, "use %s%s", function->replacement,
                    function->sort == TRIGONOMETRIC && !is_sequential ? " from drove/trigonometry.h" : "");
}

void libm_calls_warn(struct tokens tokens, const char *model, bool is_sequential, struct text *warnings)
{
    bool is_told[COUNT_OF(functions)] = {false};
    for (const struct token *at = tokens.first; at < tokens.end; at++) {
        const struct libm_function *function = libm_calls_is_call(tokens, at) ? function_named(at) : NULL;
        if (!function || function->sort == EXACT || is_told[function - functions])
            continue;
        is_told[function - functions] = true;
        text_printf(warnings, "the model %s calls %s from math.h, so its results may differ between machines; ", model,
                    at->text);
        libm_calls_advise(at, is_sequential, warnings);
        text_puts(warnings, "\n");
    }
}
