#include "model/rule.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/catalogue.h"
#include "model/lexer.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A preprocessor's token. The end of a directive is one too, and so is a blank that keeps a macro from taking
 * arguments. */
struct token {
    const char *first;
    size_t length;
    int line;
};

struct tokens {
    struct text spliced; /* the source without its backslashes at the ends of lines */
    int *lines;          /* of each of its bytes */
    struct token *items;
    size_t count;
};

static void splice(const char *source, struct tokens *tokens)
{
    tokens->lines = alloc_zeroed(strlen(source) + 1, sizeof *tokens->lines);
    for (int line = 1; *source; line += *source++ == '\n') {
        size_t blanks = *source == '\\' ? strspn(source + 1, " \t") : 0;
        if (*source == '\\' && source[1 + blanks] == '\n') {
            source += 1 + blanks;
            continue;
        }
        tokens->lines[tokens->spliced.length] = line;
        tokens->lines[tokens->spliced.length + 1] = line;
        text_add(&tokens->spliced, source, 1);
    }
}

static bool token_is(struct token token, const char *text)
{
    return token.length == strlen(text) && strncmp(token.first, text, token.length) == 0;
}

static void tokenise(const char *source, struct tokens *tokens)
{
    splice(source, tokens);
    tokens->items = alloc_zeroed(tokens->spliced.length + 2, sizeof *tokens->items);
    const char *first = text_string(&tokens->spliced), *at = first;
    struct token *items = tokens->items, *directive = NULL;
    for (bool starts_line = true;;) {
        struct token *next = &items[tokens->count];
        int line = tokens->lines[at - first];
        if (directive && (*at == '\n' || !*at)) {
            items[tokens->count++] = (struct token){"\n", 1, line};
            directive = NULL;
        } else if (!*at) {
            *next = (struct token){"", 0, line ? line : 1};
            return;
        } else if (starts_line && lexer_line_mark(at).line) {
            at += lexer_line_mark(at).length;
        } else if (lexer_gap_length(at)) {
            starts_line |= *at == '\n';
            at += lexer_gap_length(at);
        } else {
            if (directive && next == directive + 3 && *at == '(' && token_is(directive[1], "define") &&
                at != directive[2].first + directive[2].length)
                items[tokens->count++] = (struct token){" ", 1, line};
            directive = starts_line && *at == '#' ? next : directive;
            items[tokens->count++] = (struct token){at, lexer_token_length(at), line};
            at += lexer_token_length(at);
            starts_line = false;
        }
    }
}

static bool declares(struct token token)
{
    static const char *const macros[] = {"REAL",   "FLOAT",  "INTEGER",    "BOOL",        "CHOICE",
                                         "STAT",   "FIELD",  "ACTION",     "COLUMN",      "ACTION_WITH_CELLS",
                                         "VECTOR", "MATRIX", "DATA_TABLE", "DATA_COLUMN", "STAT_BY",
                                         "ARRAY"};
    for (int at = 0; at < COUNT_OF(macros); at++)
        if (token_is(token, macros[at]))
            return true;
    return false;
}

/* Past the help text that starts here, if one does: ABOUT's, or the last argument of a declaration. */
static size_t pass_help(const struct token *items, size_t at)
{
    size_t end = at;
    while (*items[end].first == '"')
        end++;
    if (end == at || at < 2)
        return at;
    if (token_is(items[at - 2], "define") && token_is(items[at - 1], "ABOUT"))
        return end;
    if (!token_is(items[at - 1], ",") || !token_is(items[end], ")"))
        return at;
    size_t opening = at;
    for (int depth = 1; depth && --opening > 0;)
        depth += token_is(items[opening], ")") - token_is(items[opening], "(");
    return opening > 0 && declares(items[opening - 1]) ? end : at;
}

static bool are_same(struct token a, struct token b)
{
    return a.length == b.length && strncmp(a.first, b.first, a.length) == 0 &&
           (a.line == b.line || !token_is(a, "__LINE__"));
}

static void tokens_free(struct tokens *tokens)
{
    text_free(&tokens->spliced);
    free(tokens->lines);
    free(tokens->items);
}

uint64_t rule_hash(const char *source)
{
    struct tokens tokens = {0};
    uint64_t hash = 0;
    tokenise(source, &tokens);
    for (size_t at = 0; tokens.items[at].length; at = pass_help(tokens.items, at + 1)) {
        struct token token = tokens.items[at];
        hash = hash_bytes(hash + (token_is(token, "__LINE__") ? (uint64_t)token.line : 0), token.first, token.length);
    }
    tokens_free(&tokens);
    return hash;
}

/* Past the definition of SENSED_IF, if it starts here. */
static size_t pass_sensed_if(const struct token *items, size_t at)
{
    if (!token_is(items[at], "#") || !token_is(items[at + 1], "define") || !token_is(items[at + 2], "SENSED_IF"))
        return at;
    while (!token_is(items[at], "\n"))
        at++;
    return at + 1;
}

static int first_change(const char *kept, const char *given, bool passes_given_sensed_if)
{
    struct tokens both[2] = {0};
    tokenise(kept, &both[0]);
    tokenise(given, &both[1]);
    const struct token *old = both[0].items, *new = both[1].items;
    size_t a = 0, b = 0;
    while (old[a].length && are_same(old[a], new[b])) {
        a = pass_help(old, a + 1);
        b = pass_help(new, b + 1);
        b = passes_given_sensed_if ? pass_sensed_if(new, b) : b;
    }
    int line = are_same(old[a], new[b]) ? 0 : new[b].line;
    for (int at = 0; at < COUNT_OF(both); at++)
        tokens_free(&both[at]);
    return line;
}

/* The golden digests show that a built-in model's SENSED_IF changes no result. Nothing shows that of any other's. */
static bool is_built_in_without_sensed_if(const char *text, const char *other)
{
    for (int at = 0; at < catalogue_size; at++)
        if (first_change(other, catalogue[at].source, false) == 0)
            return first_change(text, other, true) == 0;
    return false;
}

int rule_first_change(const char *kept, const char *given)
{
    int line = first_change(kept, given, false);
    return line && !is_built_in_without_sensed_if(kept, given) && !is_built_in_without_sensed_if(given, kept) ? line
                                                                                                              : 0;
}
