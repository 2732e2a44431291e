/* From text to an expression, by precedence climbing. The packaged parsers call libm, whose last bit differs between
 * machines, and a derived value that differed would change a whole run. */
#include "plan/expression.h"

#include "base/names.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum token_kind { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_QUOTED_NAME, TOKEN_LABEL, TOKEN_SIGN };
enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_POWER };

static const struct {
    const char *sign;
    enum operation operation;
    int level;
} operators[] = {{"or", OPERATION_OR, LEVEL_OR},
                 {"||", OPERATION_OR, LEVEL_OR},
                 {"and", OPERATION_AND, LEVEL_AND},
                 {"&&", OPERATION_AND, LEVEL_AND},
                 {"<=", OPERATION_AT_MOST, LEVEL_COMPARISON},
                 {">=", OPERATION_AT_LEAST, LEVEL_COMPARISON},
                 {"==", OPERATION_EQUAL, LEVEL_COMPARISON},
                 {"!=", OPERATION_UNEQUAL, LEVEL_COMPARISON},
                 {"<", OPERATION_LESS, LEVEL_COMPARISON},
                 {">", OPERATION_GREATER, LEVEL_COMPARISON},
                 {"+", OPERATION_ADD, LEVEL_SUM},
                 {"-", OPERATION_SUBTRACT, LEVEL_SUM},
                 {"**", OPERATION_POWER, LEVEL_POWER},
                 {"*", OPERATION_MULTIPLY, LEVEL_PRODUCT},
                 {"/", OPERATION_DIVIDE, LEVEL_PRODUCT},
                 {"%", OPERATION_REMAINDER, LEVEL_PRODUCT},
                 {"^", OPERATION_POWER, LEVEL_POWER}};

static const struct {
    const char *name;
    enum operation operation;
    int count;
} functions[] = {{"abs", OPERATION_ABS, 1},     {"sqrt", OPERATION_SQRT, 1},   {"exp", OPERATION_EXP, 1},
                 {"log", OPERATION_LOG, 1},     {"log10", OPERATION_LOG10, 1}, {"sin", OPERATION_SIN, 1},
                 {"cos", OPERATION_COS, 1},     {"floor", OPERATION_FLOOR, 1}, {"ceil", OPERATION_CEIL, 1},
                 {"round", OPERATION_ROUND, 1}, {"pow", OPERATION_POWER, 2},   {"min", OPERATION_MIN, 2},
                 {"max", OPERATION_MAX, 2},     {"if", OPERATION_IF, 3}};

struct parser {
    const char *whole, *rest;
    enum token_kind kind;
    const char *token; /* without its quotes */
    struct text spelled;
    struct place place;
    struct expression_names names;
    struct arena *arena;
    int depth, rc;
    struct error *err;
};

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '.' || (unsigned char)letter >= 0x80;
}

static size_t sign_length(const char *at)
{
    for (int index = 0; index < COUNT_OF(operators); index++)
        if (strncmp(at, operators[index].sign, strlen(operators[index].sign)) == 0)
            return strlen(operators[index].sign);
    return *at != 0;
}

static void next_token(struct parser *parser)
{
    const char *start = parser->rest + strspn(parser->rest, " \t\r\n"), *end = start;
    const char *closing = *start && strchr("'\"`", *start) ? strchr(start + 1, *start) : NULL;
    if (closing) {
        parser->kind = *start == '`' ? TOKEN_QUOTED_NAME : TOKEN_LABEL;
        end = closing + 1;
    } else if (isdigit((unsigned char)start[*start == '.'])) {
        parser->kind = TOKEN_NUMBER;
        (void)strtod(start, (char **)&end);
    } else if (is_in_name(*start)) {
        parser->kind = TOKEN_NAME;
        while (is_in_name(*end))
            end++;
    } else {
        parser->kind = *start ? TOKEN_SIGN : TOKEN_END;
        end += sign_length(start);
    }
    bool is_close = !parser->spelled.length || strchr("(),", *start) || strcmp(parser->token, "(") == 0;
    text_printf(&parser->spelled, "%s%.*s", is_close ? "" : " ", (int)(end - start), start);
    parser->token =
        arena_printf(parser->arena, "%.*s", (int)(end - start) - 2 * (closing != NULL), start + (closing != NULL));
    parser->rest = end;
}

static struct expression *make(struct parser *parser, enum operation operation, const struct expression *first,
                               const struct expression *second)
{
    struct expression *made = arena_zeroed(parser->arena, 1, sizeof *made);
    *made = (struct expression){.operation = operation, .operands = {first, second}};
    return made;
}

/* The first failure stands, and parsing then runs out. */
static struct expression *fail(struct parser *parser, const char *wanted)
{
    if (parser->rc == 0)
        parser->rc = error_at(parser->err, parser->place, "in '%.200s', %s should come %s%.60s%s", parser->whole,
                              wanted, parser->kind == TOKEN_END ? "next" : "where it has '", parser->token,
                              parser->kind == TOKEN_END         ? ""
                              : strcmp(parser->token, "=") == 0 ? "'; write == to compare"
                                                                : "'");
    return make(parser, OPERATION_NUMBER, NULL, NULL);
}

static bool take(struct parser *parser, const char *sign)
{
    bool is_there = (parser->kind == TOKEN_SIGN || parser->kind == TOKEN_NAME) && strcmp(parser->token, sign) == 0;
    if (is_there)
        next_token(parser);
    return is_there;
}

static const struct expression *parse_from(struct parser *parser, int level);

/* min and max take any number of values. */
static const struct expression *parse_call(struct parser *parser, const char *name)
{
    int index = 0;
    if (parser->rc == 0)
        parser->rc = names_require(NAMES_OF(functions), name, "function", parser->place, &index, parser->err);
    index = parser->rc ? 0 : index;
    struct expression *call = make(parser, functions[index].operation, NULL, NULL);
    for (int at = 0; at < functions[index].count; at++)
        call->operands[at] = at == 0 || take(parser, ",") ? parse_from(parser, LEVEL_OR) : fail(parser, "a comma");
    while (parser->rc == 0 && (call->operation == OPERATION_MIN || call->operation == OPERATION_MAX) &&
           take(parser, ","))
        call = make(parser, call->operation, call, parse_from(parser, LEVEL_OR));
    return take(parser, ")") ? call : fail(parser, "a )");
}

static const struct expression *parse_operand(struct parser *parser)
{
    static const char *const truths[] = {"false", "true"};
    if (take(parser, "-"))
        return make(parser, OPERATION_NEGATE, parse_from(parser, LEVEL_POWER), NULL);
    if (take(parser, "not") || take(parser, "!"))
        return make(parser, OPERATION_NOT, parse_from(parser, LEVEL_COMPARISON), NULL);
    if (take(parser, "(")) {
        const struct expression *inner = parse_from(parser, LEVEL_OR);
        return take(parser, ")") ? inner : fail(parser, "a )");
    }
    enum token_kind kind = parser->kind;
    const char *token = parser->token;
    if (kind != TOKEN_NUMBER && kind != TOKEN_NAME && kind != TOKEN_QUOTED_NAME)
        return fail(parser, "a name or a number");
    next_token(parser);
    if (kind == TOKEN_NAME && take(parser, "("))
        return parse_call(parser, token);
    struct expression *made = make(parser, OPERATION_NUMBER, NULL, NULL);
    int truth = kind == TOKEN_NAME ? names_find(NAMES_OF(truths), token) : -1;
    made->number = kind == TOKEN_NUMBER ? strtod(token, NULL) : truth;
    if (kind != TOKEN_NUMBER && truth < 0 && parser->rc == 0) {
        made->operation = OPERATION_COLUMN;
        parser->rc = parser->names.find_column(parser->names.context, token, parser->place, &made->column, parser->err);
    }
    return made;
}

/* A label means something only beside the choice that has it. */
static const struct expression *parse_right(struct parser *parser, const struct expression *left, int index)
{
    enum operation operation = operators[index].operation;
    if (parser->kind != TOKEN_LABEL || left->operation != OPERATION_COLUMN ||
        (operation != OPERATION_EQUAL && operation != OPERATION_UNEQUAL))
        return parse_from(parser, operators[index].level + (operation != OPERATION_POWER));
    struct expression *label = make(parser, OPERATION_NUMBER, NULL, NULL);
    parser->rc = parser->names.find_label(parser->names.context, left->column, parser->token, parser->place,
                                          &label->number, parser->err);
    next_token(parser);
    return label;
}

/* As in Python, a < b < c means that both hold. */
static const struct expression *parse_from(struct parser *parser, int level)
{
    if (parser->rc || parser->depth == MAX_EXPRESSION_DEPTH)
        return fail(parser, "something less deeply nested");
    parser->depth++;
    const struct expression *left = parse_operand(parser), *compared = NULL;
    for (int index; parser->rc == 0 && (index = names_find(NAMES_OF(operators), parser->token)) >= 0 &&
                    operators[index].level >= level && take(parser, operators[index].sign);) {
        bool is_comparison = operators[index].level == LEVEL_COMPARISON, is_chained = is_comparison && compared;
        const struct expression *right = parse_right(parser, is_chained ? compared : left, index);
        left = is_chained ? make(parser, OPERATION_AND, left, make(parser, operators[index].operation, compared, right))
                          : make(parser, operators[index].operation, left, right);
        compared = is_comparison ? right : NULL;
    }
    parser->depth--;
    return left;
}

/* The middle of a chain is used twice, so a short text could stand for a huge tree. */
static int count_down(const struct expression *expression, int left)
{
    for (int at = 0; at < 3 && expression->operands[at] && left > 0; at++)
        left = count_down(expression->operands[at], left);
    return left - 1;
}

int expression_parse(const char *text, struct place place, struct expression_names names, struct arena *arena,
                     const struct expression **out, const char **spelled, struct error *err)
{
    struct parser parser = {
        .whole = text, .rest = text, .token = "", .place = place, .names = names, .arena = arena, .err = err};
    if (strlen(text) > MAX_EXPRESSION_BYTES)
        return error_at(err, place, "an expression may have up to %d bytes", MAX_EXPRESSION_BYTES);
    next_token(&parser);
    *out = parse_from(&parser, LEVEL_OR);
    if (parser.kind != TOKEN_END)
        fail(&parser, "an operator");
    if (parser.rc == 0 && count_down(*out, 4 * MAX_EXPRESSION_BYTES) <= 0)
        parser.rc = error_at(err, place, "'%.200s' has too many chained comparisons", text);
    *spelled = arena_printf(arena, "%s", text_string(&parser.spelled));
    text_free(&parser.spelled);
    return parser.rc;
}
