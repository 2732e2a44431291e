/* What the file of an input that is a factor is called under [inputs]. It becomes the name of a dataset, and of a file.
 */
#ifndef IO_SPEC_INPUT_KEY_H
#define IO_SPEC_INPUT_KEY_H

#include "base/alloc.h"

#include <string.h>

static inline const char *spec_input_key(const char *input, const char *label, struct arena *arena)
{
    char *key = arena_printf(arena, "%s.%s", input, label);
    for (char *slash = key; (slash = strchr(slash, '/'));)
        *slash = '_';
    return key;
}

#endif
