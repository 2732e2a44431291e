#include "jit/tokens.h"

#include "model/lexer.h"

#include <ctype.h>
#include <string.h>

struct place token_place(const struct token *token, const char *path)
{
    return (struct place){token->file ? token->file : path, token->line};
}

bool token_is(const struct token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

bool token_is_word(const struct token *token)
{
    return lexer_is_in_name(*token->text) && !isdigit((unsigned char)*token->text);
}

/* Of a blank, a comment or a line's continuation, or else 0. */
static size_t gap_length(const char *at)
{
    size_t blanks = at[0] == '\\' ? strspn(at + 1, " \t\r") : 0;
    return at[0] == '\\' && at[1 + blanks] == '\n' ? blanks + 2 : lexer_gap_length(at);
}

/* Returns how many there are. `tokens` may be NULL. */
static size_t split(const char *source, struct token *tokens, struct arena *arena)
{
    size_t count = 0;
    const char *file = NULL;
    int line = 1;
    bool is_line_start = true, is_in_directive = false;
    for (const char *at = source; *at;) {
        struct line_mark mark = is_line_start ? lexer_line_mark(at) : (struct line_mark){0};
        if (mark.line) {
            file = tokens ? arena_printf(arena, "%.*s", mark.file_length, mark.file) : NULL;
            line = mark.line - 1;
            at += mark.length;
        }
        size_t gap = gap_length(at), length = gap ? gap : lexer_token_length(at);
        bool starts_directive = is_line_start && *at == '#';
        if (!gap && tokens)
            tokens[count] = (struct token){.text = arena_printf(arena, "%.*s", (int)length, at),
                                           .file = file,
                                           .line = line,
                                           .starts_directive = starts_directive,
                                           .is_in_directive = is_in_directive};
        count += !gap;
        is_in_directive = *at != '\n' && (is_in_directive || starts_directive);
        is_line_start = *at == '\n' || (gap && is_line_start);
        for (; length; length--)
            line += *at++ == '\n';
    }
    return count;
}

/* Whether #ifndef NAME and a bare #define NAME start here. */
static bool is_guard(const struct token *at)
{
    return at->starts_directive && token_is(at + 1, "ifndef") && token_is_defined(at + 5) &&
           token_is(at + 5, at[2].text) && !at[6].is_in_directive;
}

static bool repeats_guard(const struct token *first, const struct token *end, const struct token *at)
{
    for (; is_guard(at) && first < end; first++)
        if (is_guard(first) && token_is(first + 2, at[2].text))
            return true;
    return false;
}

/* Returns the new end. */
static struct token *drop_hidden(struct token *first, const struct token *end)
{
    struct token *kept = first;
    int depth = 0, hidden_from = 0;
    for (const struct token *at = first; at < end; at++) {
        const char *directive = at->starts_directive ? at[1].text : "";
        depth += strncmp(directive, "if", 2) == 0;
        if (!hidden_from && strcmp(directive, "if") == 0 && token_is(at + 2, "0") && !at[3].is_in_directive)
            hidden_from = depth;
        if (!hidden_from && repeats_guard(first, kept - 5, at))
            hidden_from = depth;
        if (depth == hidden_from && (strncmp(directive, "el", 2) == 0 || strcmp(directive, "endif") == 0))
            hidden_from = 0;
        depth -= strcmp(directive, "endif") == 0;
        *kept = *at;
        kept->is_conditional = depth > 0;
        kept += !hidden_from;
    }
    return kept;
}

struct tokens tokens_of(const char *source, struct arena *arena)
{
    size_t room = split(source, NULL, arena) + (size_t)2 * TOKEN_MARGIN;
    struct token *all = arena_zeroed(arena, room, sizeof *all), *first = all + TOKEN_MARGIN;
    for (size_t at = 0; at < room; at++)
        all[at].text = "";
    struct token *end = drop_hidden(first, first + split(source, first, arena));
    for (int at = 0; at < TOKEN_MARGIN; at++)
        end[at] = *all;
    return (struct tokens){first, end};
}

bool token_is_defined(const struct token *token)
{
    return token[-2].starts_directive && token_is(token - 1, "define");
}

const struct token *tokens_find_definition(struct tokens tokens, const struct token *from, const char *name)
{
    for (const struct token *at = from; at < tokens.end; at++)
        if (token_is_defined(at) && token_is(at, name))
            return at;
    return NULL;
}

bool tokens_use(struct tokens tokens, const struct token *token)
{
    for (const struct token *at = tokens.first; at < tokens.end; at++)
        if (at != token && token_is(at, token->text) && !token_is_defined(at))
            return true;
    return false;
}
