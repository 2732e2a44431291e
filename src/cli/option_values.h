/* The value of an option as a number or a file. Those that take an output leave it alone if the option is NULL. */
#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

#include "cli/options.h"
#include "io/results/side_file.h"

#include <stdint.h>

int option_time(const struct option_given *option, bool may_be_zero, double *seconds, struct error *err);
int option_size(const struct option_given *option, uint64_t *bytes, struct error *err);
int option_count(const struct option_given *option, uint64_t least, uint64_t most, uint64_t *count, struct error *err);
/* From 1 to `most`, or "auto", which also leaves the output alone. */
int option_count_or_auto(const struct option_given *option, uint64_t most, uint64_t *count, struct error *err);

/* With no path if the option is NULL. `opening` is how files of its sort begin. */
struct side_file option_side_file(const struct option_given *option, const char *opening);

#endif
