/* Numbers to and from text. The program never sets a locale, so the decimal mark is always a point. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returned by value, so that it can be used inside an argument list. */
struct digits {
    char text[40];
};

/* The fewest digits that read back as the same double. */
struct digits number_text(double value);
/* Rounded, for people: "1.5 GiB", "3 min 20 s", "12,345". */
struct digits number_as_size(double bytes);
struct digits number_as_time(double seconds);
/* To three digits, from nanoseconds up: "12.5 us". */
struct digits number_as_short_time(double seconds);
struct digits number_as_count(uint64_t count);
/* As a count from 100 up, and to three digits below. */
struct digits number_as_rate(double rate);

/* Each takes the whole string or fails. Real numbers are decimal and finite. */
bool number_parse(const char *text, double *value);
/* Also takes a whole number written as a real, such as 128.0 or 1e6. */
bool number_parse_count(const char *text, uint64_t *count);
/* 512, 64K, 1.5G, 2GiB or 2GB. K, M, G and T alone or with iB are powers of 1024, and with B powers of 1000. */
bool number_parse_size(const char *text, uint64_t *bytes);
/* 90, 40ns, 10us, 250ms, 90s, 15m, 2h, 1d, or MM:SS, HH:MM:SS and D-HH:MM:SS as Slurm writes them. */
bool number_parse_time(const char *text, double *seconds);

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t amount, uint64_t unit)
{
    return (amount + unit - 1) / unit * unit;
}

static inline uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Sorts them in place. */
void number_sort(double *numbers, size_t count);
/* Of two uint64_t, for qsort() and bsearch(). */
int number_order_counts(const void *a, const void *b);

static inline double median_of_three(double a, double b, double c)
{
    double low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

#endif
