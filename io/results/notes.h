/* Reading the notes that runs left. */
#ifndef IO_RESULTS_NOTES_H
#define IO_RESULTS_NOTES_H

#include "io/results/results.h"

struct kept_note {
    uint64_t run;
    const char *text;
};

struct notes {
    struct kept_note *items; /* by run, one for each; they last as long as the results are open */
    size_t count;
    uint64_t dropped; /* for want of room */
};

int results_read_notes(struct results *results, struct notes *notes, struct error *err);

#endif
