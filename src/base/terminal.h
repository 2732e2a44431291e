/* Printing for people. File names, labels, notes and whatever a results file holds may come from anyone, so characters
 * that steer a terminal or reorder a line are printed as \u001b, and bytes that are not UTF-8 as \xff. */
#ifndef BASE_TERMINAL_H
#define BASE_TERMINAL_H

#include "base/text.h"

#include <stdio.h>

/* Only the format's own line ends stay as they are. It is one write, so that the lines of ranks do not mingle. */
void terminal_printf(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For text of several lines, whose line ends and tabs stay. JSON and TOML mean what they did. */
void terminal_write(FILE *out, const char *lines);

/* Add a string as it would be printed. */
void terminal_escape(struct text *text, const char *string);

#endif
