#include "base/number.h"

#include "base/alloc.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct digits number_text(double value)
{
    struct digits digits;
    if (!isfinite(value)) {
        snprintf(digits.text, sizeof digits.text, "%s", isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf");
    } else if (value != 0 && fabs(value) < 1e15 && value == trunc(value)) {
        snprintf(digits.text, sizeof digits.text, "%" PRId64, (int64_t)value);
    } else {
        for (int precision = 15; precision <= 17; precision++) {
            snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
            if (strtod(digits.text, NULL) == value)
                break;
        }
    }
    return digits;
}

struct digits number_as_size(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct digits digits;
    int unit = 0;
    for (; bytes >= 1024 && unit < COUNT_OF(units) - 1; unit++)
        bytes /= 1024;
    snprintf(digits.text, sizeof digits.text, "%.*f %s", unit && bytes < 100, bytes, units[unit]);
    return digits;
}

struct digits number_as_time(double seconds)
{
    struct digits digits;
    long whole = seconds < 1e15 ? lround(seconds) : 0;
    if (seconds < 59.5)
        snprintf(digits.text, sizeof digits.text, "%.*f s", seconds < 1 ? 2 : seconds < 10, seconds);
    else if (seconds < 3599.5)
        snprintf(digits.text, sizeof digits.text, "%d min %d s", (int)(whole / 60), (int)(whole % 60));
    else if (seconds < 48 * 3600)
        snprintf(digits.text, sizeof digits.text, "%d h %d min", (int)(whole / 3600), (int)(whole / 60 % 60));
    else
        snprintf(digits.text, sizeof digits.text, "%.4g days", seconds / 86400);
    return digits;
}

struct digits number_as_short_time(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct digits digits;
    double value = seconds * 1e9;
    int unit = 0;
    for (; unit + 1 < COUNT_OF(units) && value >= 999.5; unit++)
        value /= 1000;
    snprintf(digits.text, sizeof digits.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value, units[unit]);
    return digits;
}

struct digits number_as_count(uint64_t count)
{
    struct digits digits = {{0}};
    char plain[24];
    int length = snprintf(plain, sizeof plain, "%" PRIu64, count), used = 0;
    for (int at = 0; at < length; at++) {
        if (at && (length - at) % 3 == 0)
            digits.text[used++] = ',';
        digits.text[used++] = plain[at];
    }
    return digits;
}

/* Read a number from the start of `text`. Returns what follows, or NULL. */
static const char *parse_prefix(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    size_t length = (size_t)(end - text);
    return length && length <= strspn(text, "+-.0123456789eE") && isfinite(*value) ? end : NULL;
}

bool number_parse(const char *text, double *value)
{
    const char *rest = parse_prefix(text, value);
    return rest && !*rest;
}

bool number_parse_count(const char *text, uint64_t *count)
{
    if (*text && !text[strspn(text, "0123456789")]) {
        errno = 0;
        *count = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double value;
    if (!number_parse(text, &value) || value < 0 || value >= 0x1p53 || value != trunc(value))
        return false;
    *count = (uint64_t)value;
    return true;
}

struct unit {
    const char *name;
    double factor;
};

static bool parse_with_unit(const char *text, const struct unit *units, int count, double *value)
{
    const char *rest = parse_prefix(text, value);
    for (int at = 0; rest && at < count; at++) {
        if (strcasecmp(rest + strspn(rest, " "), units[at].name) == 0) {
            *value *= units[at].factor;
            return *value >= 0 && *value < 0x1p63;
        }
    }
    return false;
}

bool number_parse_size(const char *text, uint64_t *bytes)
{
    static const struct unit units[] = {{"", 1},       {"B", 1},        {"K", 0x1p10}, {"KiB", 0x1p10}, {"KB", 1e3},
                                        {"M", 0x1p20}, {"MiB", 0x1p20}, {"MB", 1e6},   {"G", 0x1p30},   {"GiB", 0x1p30},
                                        {"GB", 1e9},   {"T", 0x1p40},   {"TB", 1e12},  {"TiB", 0x1p40}};
    double value;
    if (!parse_with_unit(text, units, COUNT_OF(units), &value))
        return false;
    *bytes = (uint64_t)value;
    return true;
}

static bool parse_clock(const char *text, double *seconds)
{
    double days = 0, clock = 0;
    int fields = 0;
    for (bool more = true; more; text++) {
        size_t length = strspn(text, "0123456789");
        if (length == 0 || length > 9)
            return false;
        double field = strtod(text, NULL);
        text += length;
        if (*text == '-' && fields == 0 && days == 0) {
            days = field;
            continue;
        }
        if (*text && *text != ':')
            return false;
        clock = clock * 60 + field;
        fields++;
        more = *text;
    }
    *seconds = days * 86400 + clock;
    return fields == 3 || (fields == 2 && days == 0);
}

bool number_parse_time(const char *text, double *seconds)
{
    static const struct unit units[] = {{"", 1},  {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
                                        {"s", 1}, {"m", 60},    {"min", 60},  {"h", 3600},  {"d", 86400}};
    return strchr(text, ':') ? parse_clock(text, seconds) : parse_with_unit(text, units, COUNT_OF(units), seconds);
}

struct digits number_as_rate(double rate)
{
    struct digits digits;
    if (rate >= 100 && rate < 0x1p63)
        return number_as_count((uint64_t)rate);
    snprintf(digits.text, sizeof digits.text, "%.3g", rate);
    return digits;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int number_order_counts(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

void number_sort(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, ascending);
}
