/* Looking a name up in a table, with a helpful error when it is not there. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/error.h"

#include <stddef.h>

/* A view of an array of strings, or of structs that begin with one. */
struct names {
    const void *first;
    size_t stride;
    int count;
};

#define NAMES(array, count) ((struct names){array, sizeof((array)[0]), count})
#define NAMES_OF(array) NAMES(array, (int)(sizeof(array) / sizeof((array)[0])))

const char *names_at(struct names names, int index);

/* The index, or -1. */
int names_find(struct names names, const char *name);

/* Set `index`, or fail with the nearest valid name and the rest. `what` is a noun such as "parameter". */
int names_require(struct names names, const char *name, const char *what, struct place place, int *index,
                  struct error *err);

#endif
