/* Warnings and errors, on standard error. */
#ifndef CLI_SAY_H
#define CLI_SAY_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

/* Each line of `warnings`, unless it repeats an earlier one, as those of many ranks do. */
void say_warnings(const struct text *warnings);

/* One that cannot wait to be gathered. It names the rank and its host. */
void say_warning_of_rank(const char *line);

/* On one line, whatever the user's text in it held. */
void say_error(const struct error *err);

/* Nothing if there are none. */
void say_not_ok(uint64_t not_ok, uint64_t runs, const char *out);

#endif
