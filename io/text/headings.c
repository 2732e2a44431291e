#include "io/text/headings.h"

#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int folded(char letter)
{
    return letter == ' ' ? '_' : tolower((unsigned char)letter);
}

int headings_match(struct names names, const char *heading)
{
    int found = names_find(names, heading);
    for (int index = 0; found < 0 && index < names.count; index++) {
        const char *name = names_at(names, index);
        size_t at = 0;
        while (name[at] && folded(name[at]) == folded(heading[at]))
            at++;
        if (!name[at] && !heading[at])
            found = index;
    }
    return found;
}

bool headings_is_index(const char *heading)
{
    return !*heading || strcmp(heading, "Unnamed: 0") == 0;
}

/* Whether one is part of the other, or they agree at their two ends for half of the longer. */
static bool resembles(const char *name, const char *heading)
{
    size_t lengths[] = {strlen(name), strlen(heading)}, shorter = smaller(lengths[0], lengths[1]), head = 0, tail = 0;
    while (head < shorter && folded(name[head]) == folded(heading[head]))
        head++;
    while (head + tail < shorter && folded(name[lengths[0] - 1 - tail]) == folded(heading[lengths[1] - 1 - tail]))
        tail++;
    return 2 * (head + tail) >= larger(lengths[0], lengths[1]) ||
           (shorter >= 3 && (strcasestr(name, heading) || strcasestr(heading, name)));
}

/* Tables often have columns that are meant for something else, and for those the nearest name is no help. */
static int refuse_heading(struct names names, const char *heading, struct place place, struct error *err)
{
    int index;
    for (int at = 0; at < names.count; at++)
        if (resembles(names_at(names, at), heading))
            return names_require(names, heading, "column", place, &index, err);
    struct text all = {0};
    for (int at = 0; at < names.count; at++)
        text_printf(&all, "%s%s", at ? ", " : ", or call it one of these: ", names_at(names, at));
    error_describe(err, place, "unknown column '%.80s'; delete it%s", heading, text_string(&all));
    text_free(&all);
    return EXIT_INPUT;
}

static bool holds_a_name(struct names names, const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (headings_match(names, csv->cells[at]) >= 0)
            return true;
    return false;
}

int headings_find(const struct headings *headings, struct csv *csv, const char *what, struct error *err)
{
    struct place title_place = NOWHERE;
    const char *title = NULL;
    double value;
    int rc;
    while ((rc = csv_next(csv, err)) == 0 && csv->count) {
        if (holds_a_name(headings->names, csv))
            return 0;
        if (number_parse(csv->cells[0], &value))
            break;
        title = csv->cells[!*csv->cells[0]];
        title_place = csv->place;
    }
    /* No headings follow the titles, so the last of them was the headings, mistyped. */
    if (rc == 0 && title)
        return refuse_heading(headings->names, title, title_place, err);
    return rc ? rc : error_at(err, csv->place, "the table needs a first row that names a %s in each column", what);
}

static bool numbers_the_rows(const struct headings *headings, const char *heading)
{
    return headings_is_index(heading) ||
           (names_find(headings->indices, heading) >= 0 && headings_match(headings->names, heading) < 0);
}

int headings_read(struct headings *headings, const struct csv *csv, struct error *err)
{
    int at = 0;
    while (at < csv->count && numbers_the_rows(headings, csv->cells[at]))
        at++;
    headings->skipped = at;
    for (headings->count = 0; at < csv->count; at++) {
        int meaning = headings_match(headings->names, csv->cells[at]);
        if (meaning < 0)
            return refuse_heading(headings->names, csv->cells[at], csv->place, err);
        for (int earlier = 0; earlier < headings->count; earlier++)
            if (headings->meanings[earlier] == meaning)
                return error_at(err, csv->place, "two columns are called %s", csv->cells[at]);
        headings->meanings[headings->count++] = meaning;
    }
    return 0;
}

int headings_align(const struct headings *headings, const struct csv *csv, uint64_t rows_before, int *first,
                   struct error *err)
{
    /* R's write.table() puts a quoted row name first, under no heading at all. */
    bool has_row_name =
        csv->starts_quoted && csv->count == headings->count + 1 && strtoull(csv->cells[0], NULL, 10) == rows_before + 1;
    *first = headings->skipped ? headings->skipped : has_row_name;
    if (csv->count - *first > headings->count)
        return error_at(err, csv->place, "this row has %d values for %d column%s%s", csv->count - *first,
                        headings->count, text_plural((unsigned)headings->count),
                        csv->separator == ',' ? "; if some commas are decimal marks, write points instead" : "");
    return 0;
}
