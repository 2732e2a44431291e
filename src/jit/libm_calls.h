/* A rule's calls of the C library's maths, whose last bits differ between machines, and which no device has. */
#ifndef JIT_LIBM_CALLS_H
#define JIT_LIBM_CALLS_H

#include "jit/tokens.h"

struct libm_function {
    const char *name, *replacement;
    bool is_exact;
};

/* The first that the model calls, of those that Drove has a replacement for; or NULL. */
const struct libm_function *libm_calls_find(struct tokens tokens, bool only_inexact);

#endif
