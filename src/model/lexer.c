#include "model/lexer.h"

#include "base/alloc.h"

#include <ctype.h>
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
