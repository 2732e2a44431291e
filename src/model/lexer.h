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

#endif
