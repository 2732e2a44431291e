/* Warnings and errors, on standard error. */
#ifndef CLI_SAY_H
#define CLI_SAY_H

#include "base/error.h"
#include "base/text.h"

/* Each line of `warnings`, unless it repeats the line before. */
void say_warnings(const struct text *warnings);

/* On one line, whatever the user's text in it held. */
void say_error(const struct error *err);

#endif
