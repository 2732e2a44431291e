/* Common mistakes in a model, about which a compiler gives the wrong advice, or speaks of the driver's insides. */
#ifndef JIT_MISTAKES_H
#define JIT_MISTAKES_H

#include "base/error.h"
#include "base/text.h"
#include "jit/tokens.h"

struct compiler_report {
    const char *kind, *path;
    struct tokens tokens;
    const char *messages;
    bool has_failed;
};

/* Returns 0 unless the messages show such a mistake. The error then takes their place. A few mistakes are refused
 * though the compiler has only warned of them. */
int mistakes_explain(const struct compiler_report *report, struct error *err);

/* Add a line for each draw whose arguments, though both are integers, seem to be swapped. */
void mistakes_warn(struct tokens tokens, const char *model, struct text *warnings);

#endif
