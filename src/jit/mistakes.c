/* A mistake is named only where the tokens show it, the compiler blames that line, and its words fit. Each function
 * of the table below returns 0 if the token that it is given begins no such mistake. */
#include "jit/mistakes.h"

#include "base/names.h"
#include "jit/libm_calls.h"

#include <string.h>

/* The option that GCC and Clang both name, in any language, at a call of an unknown function. */
#define UNDECLARED "implicit-function-declaration"

#define refuse(report, token, err, ...) error_at(err, token_place(token, (report)->path), __VA_ARGS__)

static bool says(const struct compiler_report *report, const char *words)
{
    return strstr(report->messages, words) != NULL;
}

static bool is_of_kind(const struct compiler_report *report, const char *kind)
{
    return strcmp(report->kind, kind) == 0;
}

static bool is_among(const struct token *token, struct names names)
{
    return names_find(names, token->text) >= 0;
}

/* Whether a line of the messages has these words after `start`. */
static bool says_after(const struct compiler_report *report, const char *start, const char *words)
{
    const char *line = strstr(report->messages, start);
    while (line && !memmem(line, strcspn(line, "\n"), words, strlen(words)))
        line = strstr(line + 1, start);
    return line != NULL;
}

/* Whether a message about the token's line has these words. */
static bool blames(const struct compiler_report *report, const struct token *token, const char *words)
{
    struct text place = {0};
    text_printf(&place, "%s:%d:", token_place(token, report->path).source, token->line);
    bool does = says_after(report, place.chars, words);
    text_free(&place);
    return does;
}

static bool calls_unknown(const struct compiler_report *report, const struct token *at)
{
    return token_is(at + 1, "(") && blames(report, at, UNDECLARED) && blames(report, at, at->text);
}

static int explain_libm(const struct compiler_report *report, const struct token *at, struct error *err)
{
    if (is_of_kind(report, "serial") || !libm_calls_is_call(report->tokens, at) || !calls_unknown(report, at))
        return 0;
    struct text advice = {0};
    libm_calls_advise(at, is_of_kind(report, "sequential"), &advice);
    int rc =
        refuse(report, at, err, "rules do without math.h, so as to be the same on every machine; in place of %s, %s",
               at->text, advice.chars);
    text_free(&advice);
    return rc;
}

static int explain_header(const struct compiler_report *report, const struct token *at, struct error *err)
{
    static const char *const trigonometry[] = {"tangent", "arc_sine", "arc_cosine", "arc_tangent", "arc_tangent2"};
    static const char *const distributions[] = {"draw_gamma", "draw_beta", "draw_lognormal", "draw_weighted"};
    const char *header = is_among(at, NAMES_OF(trigonometry))    ? "trigonometry"
                         : is_among(at, NAMES_OF(distributions)) ? "distributions"
                                                                 : NULL;
    if (!header || !calls_unknown(report, at))
        return 0;
    return refuse(report, at, err, "%s needs #include \"drove/%s.h\", after drove/%s.h", at->text, header,
                  report->kind);
}

/* A serial model is any C, so there the compiler's warning is all. */
static int explain_abs(const struct compiler_report *report, const struct token *at, struct error *err)
{
    static const char *const names[] = {"abs", "labs", "llabs"};
    if (is_of_kind(report, "serial") || !is_among(at, NAMES_OF(names)) ||
        !(calls_unknown(report, at) || blames(report, at, "using integer absolute value function")))
        return 0;
    return refuse(report, at, err, "%s is for integers, and drops the fraction of any other number; use absolute",
                  at->text);
}

/* Where the argument after the one that begins at `at` does, or else where the call ends. */
static const struct token *next_argument(const struct token *at)
{
    for (int depth = 0; *at->text && (depth > 0 || !token_is(at, ")")); at++) {
        if (depth == 0 && token_is(at, ","))
            return at + 1;
        depth += token_is(at, "(") - token_is(at, ")");
    }
    return at;
}

static int explain_draw_name(const struct compiler_report *report, const struct token *at, struct error *err)
{
    if (strncasecmp(at->text, "draw_", strlen("draw_")) != 0 || !token_is(at + 1, "(") ||
        !says(report, "the name of a draw must be an integer") ||
        !(blames(report, at, "in expansion of macro") || blames(report, at, "name of a draw")))
        return 0;
    return refuse(report, at, err,
                  "a draw's name comes straight after run, as in draw_bernoulli(run, NAME, 0.3), and is an integer; "
                  "this line has a real number there, so two arguments may be swapped");
}

/* GCC blames the macro that checks the draw's name. */
static int explain_draw_arguments(const struct compiler_report *report, const struct token *at, struct error *err)
{
    bool lacks_some = says_after(report, "too few arguments", at->text);
    if (strncmp(at->text, "draw_", strlen("draw_")) != 0 || !blames(report, at, "in expansion of macro") ||
        !(lacks_some || says_after(report, "too many arguments", at->text)))
        return 0;
    return refuse(report, at, err, "%.80s is given too %s arguments; every draw takes run and a name, and then its own",
                  at->text, lacks_some ? "few" : "many");
}

static int explain_field_type(const struct compiler_report *report, const struct token *at, struct error *err)
{
    static const char *const types[] = {"double", "float", "int", "byte", "Event"};
    bool is_sequential = is_of_kind(report, "sequential");
    if (!(token_is(at, "FIELD") || token_is(at, "ARRAY")) || !token_is(at + 1, "(") || !at->is_in_directive ||
        is_among(at + 2, NAMES(types, COUNT_OF(types) - !is_sequential)) || !says(report, "drove_a_field_is_") ||
        tokens_find_definition(report->tokens, report->tokens.first, at[2].text))
        return 0;
    if (is_sequential && token_is(at + 2, "Vector"))
        return refuse(report, at, err, "a field cannot be a Vector; declare ARRAY(double, %.80s, 3, help)", at[4].text);
    return refuse(report, at, err, "the type of a field is double, float, int%s, and not %.80s",
                  is_sequential ? ", byte or Event" : " or byte", at[2].text);
}

static int explain_event(const struct compiler_report *report, const struct token *at, struct error *err)
{
    static const char *const names[] = {"SCHEDULE", "SCHEDULE_AT", "SCHEDULE_WITH"};
    if (!is_of_kind(report, "sequential") || !is_among(at, NAMES_OF(names)) || !token_is(at + 1, "("))
        return 0;
    const struct token *rule = next_argument(at + 2);
    for (const struct token *entry = report->tokens.first; entry < report->tokens.end; entry++)
        if (token_is(entry, "EVENT") && token_is(entry + 2, rule->text))
            return 0;
    if (!blames(report, at, "") || !(says(report, "DROVE_EVENT_") || calls_unknown(report, at)))
        return 0;
    return refuse(report, at, err, "%s is given %.80s as its rule, which EVENTS does not list; add EVENT(%.80s) there",
                  at->text, rule->text, rule->text);
}

static int explain_assignment(const struct compiler_report *report, const struct token *at, struct error *err)
{
    static const char *const signs[] = {"=", "+=", "-=", "*=", "/=", "%=", "++", "--"};
    static const char *const axes[] = {"x", "y", "z"};
    if (!is_of_kind(report, "sequential") || !token_is(at - 1, "->") ||
        !(is_among(at + 1, NAMES_OF(signs)) || token_is(at - 3, "++") || token_is(at - 3, "--")) ||
        !(blames(report, at, "read-only member") || blames(report, at, "const-qualified")))
        return 0;
    if (is_among(at, NAMES_OF(axes)))
        return refuse(report, at, err, "a position's %s cannot be assigned; move an agent with move_to or move_by",
                      at->text);
    if (token_is(at, "is_alive"))
        return refuse(report, at, err, "is_alive cannot be assigned; use remove_agent");
    if (token_is(at, "id") || token_is(at, "type"))
        return refuse(report, at, err, "an agent's %s never changes; keep what does change in a field", at->text);
    return 0;
}

static int explain_undeclared(const struct compiler_report *report, const struct token *at, struct error *err)
{
    static const struct {
        const char *name, *kinds, *needs;
    } calls[] = {
        {"agent_with_id", "agents", "READS_BY_ID"},
        {"is_alive", "agents", "READS_BY_ID"},
        {"node_with_id", "network", "READS_BY_ID"},
        {"send_message", "agents network", "MESSAGE_FIELDS"},
        {"FOR_MESSAGES", "agents network", "MESSAGE_FIELDS"},
        {"COUNT_NEAR", "agents", "CELL_OCCUPANCY"},
        {"add_edge", "network", "MAX_MEAN_DEGREE"},
        {"cut_edge", "network", "MAX_MEAN_DEGREE"},
        {"has_edge", "network", "EDGE_FIELDS, EDGE_LAYERS or MAX_MEAN_DEGREE"},
        {"degree_of", "network", "EDGE_FIELDS, EDGE_LAYERS or MAX_MEAN_DEGREE"},
        {"neighbour_of", "network", "EDGE_FIELDS, EDGE_LAYERS or MAX_MEAN_DEGREE"},
    };
    int which = names_find(NAMES_OF(calls), at->text);
    if (which < 0 || !strstr(calls[which].kinds, report->kind) || !calls_unknown(report, at))
        return 0;
    return refuse(report, at, err, "%s needs the declaration %s", at->text, calls[which].needs);
}

int mistakes_explain(const struct compiler_report *report, struct error *err)
{
    static int (*const explainers[])(const struct compiler_report *, const struct token *, struct error *) = {
        explain_abs,        explain_libm,  explain_header,     explain_draw_name, explain_draw_arguments,
        explain_field_type, explain_event, explain_assignment, explain_undeclared};
    /* Only the first is a mistake that may compile. */
    int rc = 0, count = report->has_failed ? COUNT_OF(explainers) : 1;
    for (const struct token *at = report->tokens.first; at < report->tokens.end && rc == 0; at++)
        for (int which = 0; which < count && rc == 0; which++)
            rc = explainers[which](report, at, err);
    return rc;
}

static bool is_constant_of_enum(struct tokens tokens, const struct token *word)
{
    bool is_inside = false;
    for (const struct token *at = tokens.first; at < word; at++) {
        is_inside = token_is(at, "enum") || (is_inside && !token_is(at, "}") && !token_is(at, ";"));
        if (is_inside && token_is_word(at) && token_is(at, word->text))
            return true;
    }
    return false;
}

void mistakes_warn(struct tokens tokens, const char *model, struct text *warnings)
{
    for (const struct token *at = tokens.first; at < tokens.end; at++) {
        if (!token_is(at, "draw_integer") || !token_is(at + 1, "("))
            continue;
        const struct token *name = next_argument(at + 2), *count = next_argument(name);
        if (token_is(name + 1, "->") && token_is(count + 1, ")") && is_constant_of_enum(tokens, count))
            text_printf(warnings,
                        "on line %d, the model %s gives draw_integer a variable as its name, and %.80s as its count; "
                        "the name comes first, so they may be swapped\n",
                        at->line, model, count->text);
    }
}
