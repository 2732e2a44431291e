/* Reading an input file from a string, for the suites of those files. The fields are energy, age_years and alive. */
#ifndef TESTS_READINGS_H
#define TESTS_READINGS_H

#include "io/inputs/table.h"

enum form { FLOATS, INTS, BYTES, MEMBERS, EDGES, TICKS, FORMS };

struct reading {
    struct input input;
    struct arena arena;
    struct text warnings;
    struct error err;
    int rc;
};

/* The text may start with keys, as in "{ nodata = 0 }@", and an edge list with its members and an &. */
struct reading reading_of(enum form form, const char *text);
void reading_free(struct reading *reading);

struct example {
    enum form form;
    const char *text;
    const char *numbers; /* with / between rows, or NULL if the text is refused */
    const char *words;   /* in the error or the warnings, or NULL if there are none */
};

/* Assert that each reads as it says. */
void readings_check(const struct example *examples, int count);

#endif
