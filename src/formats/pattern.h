/* Picking a value out of text with a regular expression, in the syntax of Perl and Python. PCRE2 does the matching.
 * ^ and $ match at the start and end of each line. */
#ifndef FORMATS_PATTERN_H
#define FORMATS_PATTERN_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>

/* Fails unless it compiles, and has exactly one group. */
int pattern_check(const char *pattern, struct place place, struct error *err);

/* Add what the group holds in the first match or the last. Fails if there is none. `text` is UTF-8, and `source` names
 * it in errors. */
int pattern_find(const char *pattern, const char *text, const char *source, bool takes_first, struct text *found,
                 struct error *err);

#endif
