/* Ticks from a table's dates, by the keys start, tick_length and date_format. */
#ifndef IO_SPEC_CALENDAR_H
#define IO_SPEC_CALENDAR_H

#include "base/tree.h"
#include "formats/dates.h"

struct calendar {
    const char *start_text; /* NULL if the table has ticks and no dates */
    struct moment start;
    const char *length_text;
    struct period tick_length;
    const char *format; /* or NULL for whichever of the usual ones fit */
};

int calendar_read(const struct node *table, struct calendar *calendar, struct error *err);

struct dated_row {
    const char *date;
    int line;
    int64_t tick; /* which is set, and is not negative */
};

/* The rows' dates are read together, since one of them may show the order of day and month in all. */
int calendar_ticks(const struct calendar *calendar, struct dated_row *rows, size_t count, const char *path,
                   struct error *err);

#endif
