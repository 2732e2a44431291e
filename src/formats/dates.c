#include "formats/dates.h"

#include "base/alloc.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DAY_S = 86400 };

const char *const date_formats[DATE_FORMATS] = {"%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",   "%d/%m/%Y", "%m/%d/%Y",
                                                "%d.%m.%Y",  "%m.%d.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y",
                                                "%b %d, %Y", "%b %d %Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",
                                                "%m.%d.%y",  "%y.%m.%d", "%d-%b-%y", "%Y-%m",    "%b %Y"};

/* Returns what follows, or NULL. */
static const char *parse_time_of_day(const char *text, struct tm *parts, struct moment *moment)
{
    static const char *const clocks[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"};
    const char *rest = NULL;
    for (int at = 0; at < COUNT_OF(clocks) && !rest; at++) {
        struct tm clock = {0};
        if ((rest = strptime(text, clocks[at], &clock)))
            parts->tm_hour = clock.tm_hour, parts->tm_min = clock.tm_min, parts->tm_sec = clock.tm_sec;
    }
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, "0");
    if (!rest || !*rest)
        return rest;
    struct tm zone = {0};
    rest = strcmp(rest, " UTC") == 0 ? "" : strptime(rest, "%z", &zone);
    moment->has_zone = true;
    moment->zone_s = (int32_t)zone.tm_gmtoff;
    return rest;
}

bool date_parse(const char *text, const char *format, struct moment *moment)
{
    struct tm parts = {.tm_mday = 1, .tm_year = -1900};
    *moment = (struct moment){0};
    const char *rest = strptime(text, format, &parts);
    /* strptime() would take 2020111 for a day in January or November. */
    if (!rest || (strcmp(format, "%Y%m%d") == 0 && rest != text + 8))
        return false;
    if (*rest == 'T' || *rest == ' ')
        rest = parse_time_of_day(rest + 1, &parts, moment);
    int day = parts.tm_mday, year = parts.tm_year + 1900;
    moment->clock_s = timegm(&parts);
    /* timegm() turns 30 February into a day in March. */
    return rest && !*rest && year >= 1000 && parts.tm_mday == day;
}

uint32_t date_formats_of(const char *text, uint32_t formats)
{
    struct moment unused;
    for (int at = 0; at < DATE_FORMATS; at++)
        if (formats >> at & 1U && !date_parse(text, date_formats[at], &unused))
            formats &= ~(1U << at);
    return formats;
}

bool period_parse(const char *text, struct period *period)
{
    static const struct {
        const char *name;
        struct period period;
    } units[] = {{"w", {7L * DAY_S, 0}}, {"mo", {0, 1}}, {"y", {0, 12}}};
    char *unit;
    long count = strtol(text, &unit, 10);
    for (int at = 0; at < COUNT_OF(units) && count > 0 && count <= 1000000; at++) {
        if (strcmp(unit + strspn(unit, " "), units[at].name) == 0) {
            *period = (struct period){count * units[at].period.seconds, count * units[at].period.months};
            return true;
        }
    }
    /* A bare number could be days or seconds, and 1m a minute or a month. */
    double seconds;
    size_t length = strlen(text);
    if (!length || !isalpha((unsigned char)text[length - 1]) || tolower((unsigned char)text[length - 1]) == 'm' ||
        !number_parse_time(text, &seconds) || seconds < 1 || seconds > 1e15 || fabs(seconds - round(seconds)) > 1e-6)
        return false;
    *period = (struct period){.seconds = llround(seconds)};
    return true;
}

static bool ends_month(time_t clock_s)
{
    struct tm next_day;
    clock_s += DAY_S;
    return gmtime_r(&clock_s, &next_day) && next_day.tm_mday == 1;
}

bool period_count(struct period period, struct moment from, struct moment to, int64_t *count)
{
    time_t start = from.clock_s, end = to.clock_s - (from.has_zone && to.has_zone ? to.zone_s - from.zone_s : 0);
    if (period.seconds) {
        *count = (end - start) / period.seconds;
        return (end - start) % period.seconds == 0;
    }
    struct tm first, last;
    gmtime_r(&start, &first);
    gmtime_r(&end, &last);
    int64_t months = 12L * (last.tm_year - first.tm_year) + last.tm_mon - first.tm_mon;
    *count = months / period.months;
    bool is_same_day =
        first.tm_mday == last.tm_mday || (ends_month(end) && (ends_month(start) || first.tm_mday > last.tm_mday));
    return months % period.months == 0 && is_same_day && (end - start) % DAY_S == 0;
}
