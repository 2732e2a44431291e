#include "io/spec/calendar.h"

#include "base/number.h"

int calendar_read(const struct node *table, struct calendar *calendar, struct error *err)
{
    const struct node *start = node_child(table, "start"), *length = node_child(table, "tick_length");
    const struct node *format = node_child(table, "date_format");
    int rc = node_expect(start, NODE_VALUE, err);
    if (rc || (rc = node_expect(length, NODE_VALUE, err)) || (rc = node_expect(format, NODE_VALUE, err)))
        return rc;
    if (!start && (length || format))
        return error_at(err, (length ? length : format)->place,
                        "%s is for dates, which need the date of tick 0, as in start = 2020-02-27",
                        (length ? length : format)->key);
    if (!start)
        return 0;
    *calendar = (struct calendar){
        .start_text = start->text, .length_text = length ? length->text : "1d", .format = format ? format->text : NULL};
    if (!date_parse(start->text, date_formats[0], &calendar->start))
        return error_at(err, start->place,
                        "start must be a date such as 2020-02-27 or 2020-02-27T06:00:00, not '%.80s'", start->text);
    if (!period_parse(calendar->length_text, &calendar->tick_length))
        return error_at(
            err, length ? length->place : start->place,
            "tick_length must be a time such as \"30s\", \"15min\", \"6h\", \"1d\", \"1w\", \"1mo\" or \"1y\", "
            "not '%.80s'",
            calendar->length_text);
    return 0;
}

static int refuse_date(const struct dated_row *rows, size_t at, const char *path, struct error *err)
{
    struct place place = {path, rows[at].line};
    double number;
    if (date_formats_of(rows[at].date, ALL_DATE_FORMATS))
        return error_at(err, place, "'%.40s' is not written as the dates above it are; write them all in one way",
                        rows[at].date);
    return error_at(
        err, place, "'%.40s' is not a date; %s", rows[at].date,
        number_parse(rows[at].date, &number)
            ? "if it is a spreadsheet's number for one, format the column as dates, and if a tick, leave out start"
            : "write it as 2020-02-27, or give its form with a key such as date_format = \"%d/%m/%Y\"");
}

static int find_format(const struct dated_row *rows, size_t count, const char *path, const char **format,
                       struct error *err)
{
    uint32_t formats = ALL_DATE_FORMATS;
    for (size_t at = 0; at < count; at++)
        if ((formats = date_formats_of(rows[at].date, formats)) == 0)
            return refuse_date(rows, at, path, err);
    *format = date_formats[__builtin_ctz(formats)];
    while (formats &= formats - 1) {
        const char *other = date_formats[__builtin_ctz(formats)];
        for (size_t at = 0; at < count; at++) {
            struct moment one, another;
            date_parse(rows[at].date, *format, &one);
            date_parse(rows[at].date, other, &another);
            if (one.clock_s != another.clock_s)
                return error_at(err, ((struct place){path, rows[at].line}),
                                "the date '%.40s' is ambiguous; give the order of day and month with the key "
                                "date_format = \"%s\" or \"%s\"",
                                rows[at].date, *format, other);
        }
    }
    return 0;
}

int calendar_ticks(const struct calendar *calendar, struct dated_row *rows, size_t count, const char *path,
                   struct error *err)
{
    const char *format = calendar->format;
    int rc = format || count == 0 ? 0 : find_format(rows, count, path, &format, err);
    for (struct dated_row *row = rows; row < rows + count && rc == 0; row++) {
        struct place place = {path, row->line};
        struct moment moment;
        if (!date_parse(row->date, format, &moment))
            return error_at(err, place, "'%.40s' is not a date in the date_format \"%.80s\"", row->date, format);
        if (!period_count(calendar->tick_length, calendar->start, moment, &row->tick))
            return error_at(err, place,
                            "%.40s falls between ticks, which are %.40s apart from %.40s; change tick_length or start",
                            row->date, calendar->length_text, calendar->start_text);
        if (row->tick < 0)
            return error_at(err, place, "%.40s is before tick 0, which is %.40s; move start, or delete the row",
                            row->date, calendar->start_text);
    }
    return rc;
}
