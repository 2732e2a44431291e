#include "model/lexer.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool lexer_is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || (letter & 0x80);
}

size_t lexer_token_length(const char *at)
{
    static const char *const signs[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
                                        "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "^=", "|=", "##"};
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != '\n' && at[length] != *at)
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        return length + (at[length] == *at);
    }
    bool is_number = isdigit((unsigned char)at[*at == '.']);
    if (is_number || lexer_is_in_name(*at)) {
        while (lexer_is_in_name(at[length]) ||
               (is_number && at[length] &&
                (at[length] == '.' || (strchr("+-", at[length]) && strchr("eEpP", at[length - 1])))))
            length++;
        return length;
    }
    for (int sign = 0; sign < COUNT_OF(signs); sign++)
        if (strncmp(at, signs[sign], strlen(signs[sign])) == 0)
            return strlen(signs[sign]);
    return 1;
}

size_t lexer_gap_length(const char *at)
{
    if (strncmp(at, "//", 2) == 0)
        return strcspn(at, "\n");
    if (strncmp(at, "/*", 2) != 0)
        return isspace((unsigned char)*at) != 0;
    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
}

struct line_mark lexer_line_mark(const char *at)
{
    static const char start[] = "#line ";
    char *end = NULL;
    long line = strncmp(at, start, strlen(start)) == 0 ? strtol(at + strlen(start), &end, 10) : 0;
    if (line <= 0 || line > 1000000000 || strncmp(end, " \"", 2) != 0)
        return (struct line_mark){0};
    const char *file = end + 2, *quote = file + strcspn(file, "\"\n");
    if (strncmp(quote, "\"\n", 2) != 0)
        return (struct line_mark){0};
    return (struct line_mark){(int)line, file, (int)(quote - file), (size_t)(quote + 1 - at)};
}

struct line_mark lexer_origin(const char *source, int line)
{
    struct line_mark origin = {.line = 1};
    for (; line > 1 && strchr(source, '\n'); line--, source = strchr(source, '\n') + 1) {
        struct line_mark mark = lexer_line_mark(source);
        origin.line++;
        origin = mark.line ? mark : origin;
    }
    return origin;
}
