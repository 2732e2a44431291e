/* Where the tokens of a model's C end, as the preprocessor has them. */
#ifndef MODEL_LEXER_H
#define MODEL_LEXER_H

#include <stdbool.h>
#include <stddef.h>

bool lexer_is_in_name(char letter);

/* Of the token that starts here. */
size_t lexer_token_length(const char *at);

/* Of the blank or comment that is here, or 0. */
size_t lexer_gap_length(const char *at);

/* A line such as #line 12 "rules.h", which says where the next one came from. */
struct line_mark {
    int line; /* 0 if there is no mark */
    const char *file;
    int file_length;
    size_t length; /* of it all, without its line break */
};

struct line_mark lexer_line_mark(const char *at);

/* Where a line of a source came from. The file is NULL above the first mark. */
struct line_mark lexer_origin(const char *source, int line);

#endif
