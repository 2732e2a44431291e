/* A model's declarations are macros, so the compiler ignores one that is misplaced, misspelt or of another kind, and
 * reports a malformed one from inside Drove's own files. This refuses each by name, before compiling. */
#ifndef JIT_DECLARATIONS_H
#define JIT_DECLARATIONS_H

#include "base/error.h"
#include "jit/tokens.h"

int declarations_check(const char *kind, struct tokens tokens, const char *path, struct error *err);

#endif
