/* A rule's calls of the C library's maths, whose last bits differ between machines, and which no device has. */
#ifndef JIT_LIBM_CALLS_H
#define JIT_LIBM_CALLS_H

#include "base/text.h"
#include "jit/tokens.h"

/* Whether the token begins a call of such a function, and not of the model's own of that name. */
bool libm_calls_is_call(struct tokens tokens, const struct token *token);

/* For such a token: what to use in its place, as a clause. */
void libm_calls_advise(const struct token *token, bool is_sequential, struct text *out);

/* Add a line for each function that the model calls and whose results may differ between machines. */
void libm_calls_warn(struct tokens tokens, const char *model, bool is_sequential, struct text *warnings);

#endif
