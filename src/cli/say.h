/* What several commands say. Warnings and errors go to standard error. */
#ifndef CLI_SAY_H
#define CLI_SAY_H

#include "run/study.h"

#include <stdint.h>

void say_warning(const char *line);

/* Each line of `warnings`, unless it repeats an earlier one, as those of many ranks do. */
void say_warnings(const struct text *warnings);

/* One that cannot wait to be gathered. It names the rank and its host. */
void say_warning_of_rank(const char *line);

/* On one line, whatever the user's text in it held. */
void say_error(const struct error *err);

/* Nothing if there are none. */
void say_not_ok(uint64_t not_ok, uint64_t runs, const char *out);

/* Add such as "sir: 10 configs x 16 replicates = 160 runs, to tick 600". */
void say_study(const struct study *study, struct text *out);

#endif
