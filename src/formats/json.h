/* JSON as programs write it. Jansson parses it. */
#ifndef FORMATS_JSON_H
#define FORMATS_JSON_H

#include "base/error.h"

#include <stdbool.h>

struct json_t;

/* Also takes the bare NaN, Infinity and -Infinity that Python and Julia write, and gives them as strings. Every number
 * is a real. Release `*out` with json_decref(). `source` names the text in errors. */
int json_parse_lenient(const char *text, const char *source, struct json_t **out, struct error *err);

/* Takes a number, a string that spells one, true as 1, false as 0, and null as NaN. */
bool json_as_number(const struct json_t *value, double *number);

/* A path is keys with dots between them, and indices in brackets: fit.steps[-1].loss. An index from the end is
 * negative. A key may itself hold a dot. */
int json_path_check(const char *path, struct place place, struct error *err);

/* The number at a path that has been checked. */
int json_find_number(const char *text, const char *source, const char *path, double *number, struct error *err);

#endif
