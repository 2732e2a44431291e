/* A model's C as tokens, with no macro expanded. Comments, #line marks, and what `#if 0` or an include guard hides
 * are left out. */
#ifndef JIT_TOKENS_H
#define JIT_TOKENS_H

#include "base/alloc.h"
#include "base/error.h"

#include <stdbool.h>

/* A word, a number, a literal, or a sign. */
struct token {
    const char *text;
    const char *file; /* that the latest #line mark names, or NULL */
    int line;
    bool starts_directive; /* it is the # */
    bool is_in_directive;  /* as are all those after that, to the end of its line */
    bool is_conditional;   /* between an #if and its #endif */
};

enum { TOKEN_MARGIN = 8 };

/* Before the first and after the last lie TOKEN_MARGIN empty ones, so a reader may look around any. */
struct tokens {
    const struct token *first, *end;
};

struct tokens tokens_of(const char *source, struct arena *arena);

/* `path` is the model's. */
struct place token_place(const struct token *token, const char *path);

bool token_is(const struct token *token, const char *text);
bool token_is_word(const struct token *token);

/* The name in the first #define of it from `from` on, or NULL. */
const struct token *tokens_find_definition(struct tokens tokens, const struct token *from, const char *name);

/* Whether it is the name in a #define. */
bool token_is_defined(const struct token *token);

/* Whether a word appears anywhere but as the name in a #define, and as `token`. */
bool tokens_use(struct tokens tokens, const struct token *token);

#endif
