/* Dates and times as tables have them. The order of day and month is never guessed: a column is read only if all the
 * formats that fit every cell agree. */
#ifndef FORMATS_DATES_H
#define FORMATS_DATES_H

#include <stdbool.h>
#include <stdint.h>

struct moment {
    int64_t clock_s; /* as written, counted from 1970 */
    bool has_zone;
    int32_t zone_s; /* ahead of UTC */
};

/* The usual formats, for strptime(). The first is ISO 8601's. */
enum { DATE_FORMATS = 23 };
extern const char *const date_formats[DATE_FORMATS];

/* A date in that format, and perhaps a time of day and a zone after it. */
bool date_parse(const char *text, const char *format, struct moment *moment);

/* A bit for each of the usual formats, among `formats`, that the text fits. */
uint32_t date_formats_of(const char *text, uint32_t formats);
#define ALL_DATE_FORMATS ((1U << DATE_FORMATS) - 1)

/* A length of time, in one of the two. */
struct period {
    int64_t seconds, months;
};

/* Such as 12h, 1d, 1w, 3mo or 1y. It has a unit, and is a whole number of seconds or months above 0. */
bool period_parse(const char *text, struct period *period);

/* How many periods lie between the two, which may be negative. False if that is no whole number. Zones count only if
 * both have one. */
bool period_count(struct period period, struct moment from, struct moment to, int64_t *count);

#endif
