/* Whether a model's rules are those that its kind and its declarations call for. */
#ifndef JIT_RULES_H
#define JIT_RULES_H

#include "base/error.h"
#include "jit/tokens.h"

/* For a model that does not compile: a rule that it needs and never names, or NULL. A missing rule shows up inside
 * Drove's own files, in words that do not say what to do. */
const char *rules_find_lacking(const char *kind, struct tokens tokens);

/* For one that does: refuse a rule that nothing calls. */
int rules_check_called(const char *kind, struct tokens tokens, const char *path, struct error *err);

#endif
