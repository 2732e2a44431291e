/* What the program says of itself beyond its tables: the end of its help, and the man page. */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "cli/commands.h"

#define DROVE_PURPOSE "Drove runs ensembles of simulations on every core and GPU of an allocation, into one HDF5 file."

/* The exit codes, and where to find more. */
void manual_print_ending(FILE *out);

/* `drove --man`: the page in roff, on standard output. It holds no date or path, so every build gives the same. */
void manual_print_page(const struct command_row *commands, int count);

#endif
