#include "formats/headings.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* NetLogo's names have hyphens, and R turns those and blanks into dots. */
static int folded(char letter)
{
    return letter == ' ' || letter == '-' || letter == '.' ? '_' : tolower((unsigned char)letter);
}

static bool is_same_folded(const char *name, const char *heading, size_t length)
{
    size_t at = 0;
    while (at < length && name[at] && folded(name[at]) == folded(heading[at]))
        at++;
    return at == length && !name[at];
}

static int find_folded(struct names names, const char *heading, size_t length)
{
    for (int index = 0; index < names.count; index++)
        if (is_same_folded(names_at(names, index), heading, length))
            return index;
    return -1;
}

int headings_match(struct names names, const char *heading)
{
    size_t length = strlen(heading);
    int found = names_find(names, heading);
    if (found >= 0 || (found = find_folded(names, heading, length)) >= 0 || length < 2)
        return found;
    if (*heading == '[' && heading[length - 1] == ']')
        return find_folded(names, heading + 1, length - 2);
    /* "% ill" is a share, where Dakota's "%ill" only marks the header. */
    size_t marks = *heading == '#' || *heading == '%', ending = heading[length - 1] == '?';
    return marks + ending ? find_folded(names, heading + marks, length - marks - ending) : -1;
}

bool headings_is_index(const char *heading)
{
    return !*heading || strcmp(heading, "Unnamed: 0") == 0;
}

bool headings_is_remark(const char *heading)
{
    static const char *const remarks[] = {"note", "notes", "remark", "remarks", "comment", "comments", "description"};
    return headings_match(NAMES_OF(remarks), heading) >= 0;
}

bool cell_is_gap(const char *cell)
{
    static const char *const gaps[] = {"", "NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "null"};
    for (int at = 0; at < COUNT_OF(gaps) && !isdigit((unsigned char)*cell); at++)
        if (strcasecmp(cell, gaps[at]) == 0)
            return true;
    return false;
}

bool cell_is_truth(const char *cell)
{
    return strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0;
}

bool cell_is_total(const char *cell)
{
    static const char *const totals[] = {"total", "totals", "total:", "sum", "grand total"};
    return headings_match(NAMES_OF(totals), cell) >= 0;
}

static bool is_value(const char *cell)
{
    return csv_is_number(cell) || cell_is_truth(cell);
}

/* How many letters two words share at their two ends. */
static size_t shared_ends(const char *name, const char *heading)
{
    size_t lengths[] = {strlen(name), strlen(heading)}, shorter = smaller(lengths[0], lengths[1]), head = 0, tail = 0;
    while (head < shorter && folded(name[head]) == folded(heading[head]))
        head++;
    while (head + tail < shorter && folded(name[lengths[0] - 1 - tail]) == folded(heading[lengths[1] - 1 - tail]))
        tail++;
    return head + tail;
}

static bool is_misspelling(const char *name, const char *heading)
{
    size_t shared = shared_ends(name, heading), longer = larger(strlen(name), strlen(heading));
    return shared + 2 >= longer && 2 * shared >= longer;
}

static bool resembles(const char *name, const char *heading)
{
    return 2 * shared_ends(name, heading) >= larger(strlen(name), strlen(heading)) ||
           (smaller(strlen(name), strlen(heading)) >= 3 && (strcasestr(name, heading) || strcasestr(heading, name)));
}

/* Tables often have columns that are meant for something else, and for those the nearest name is no help. */
int headings_refuse(const struct headings *headings, const char *heading, struct place place, struct error *err)
{
    struct names names = headings->names;
    names.count -= headings->optional;
    struct error nearest;
    int index;
    for (int at = 0; at < names.count; at++) {
        if (resembles(names_at(names, at), heading) && names_require(names, heading, "column", place, &index, &nearest))
            return error_at(err, NOWHERE, "%.800s; the key ignore = [\"%.80s\"] passes over it", nearest.text, heading);
    }
    struct text all = {0};
    for (int at = 0; at < names.count; at++)
        text_printf(&all, "%s%s", at ? ", " : ", or call it one of these: ", names_at(names, at));
    error_describe(err, place, "unknown column '%.80s'; pass over it with the key ignore = [\"%.80s\"]%s", heading,
                   heading, text_string(&all));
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

static bool holds_a_value(const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (is_value(csv->cells[at]))
            return true;
    return false;
}

struct header_search {
    struct names names;
    int width; /* of the row below */
};

/* There may be no heading above the rows' names, and none above their remarks. */
static bool is_commented_header(const struct csv *comment, const void *context)
{
    const struct header_search *search = context;
    return holds_a_name(search->names, comment) && !holds_a_value(comment) && abs(comment->width - search->width) <= 1;
}

static bool is_any_header(const struct csv *comment, const void *context)
{
    return !holds_a_value(comment) && comment->width == ((const struct header_search *)context)->width;
}

/* What people, Dakota, BehaviorSpace and `drove export` call columns that only label the rows. */
static bool is_bookkeeping(const char *heading, bool is_leading)
{
    static const char *const leading[] = {"X", "...1", "#"};
    static const char *const anywhere[] = {"config",  "block",     "index",    "id",   "run",   "run number",
                                           "row",     "no",        "no.",      "case", "label", "name",
                                           "eval_id", "interface", "scenario", "date"};
    return (is_leading && (headings_is_index(heading) || names_find(NAMES_OF(leading), heading) >= 0)) ||
           headings_match(NAMES_OF(anywhere), heading) >= 0 || headings_is_remark(heading);
}

/* The cell of a row with no name in it that is most likely one, mistyped, or NULL. */
static const char *first_unknown(const struct headings *headings, const struct csv *csv)
{
    for (int at = 0; at < csv->count; at++)
        if (!is_bookkeeping(csv->cells[at], true) && headings_match(headings->names, csv->cells[at]) < 0)
            return csv->cells[at];
    return NULL;
}

int headings_find(const struct headings *headings, struct csv *csv, const char *what, struct error *err)
{
    struct place title_place = NOWHERE, first_values = NOWHERE;
    const char *title = NULL;
    int rc;
    while ((rc = csv_next(csv, err)) == 0 && csv->count) {
        struct header_search search = {headings->names, csv->width};
        search.names.count -= headings->optional;
        bool has_values = holds_a_value(csv);
        if (!has_values && holds_a_name(search.names, csv))
            return 0;
        if (first_values.line)
            continue;
        if ((has_values || csv->count > 1) && csv_take_comment(csv, is_commented_header, &search))
            return 0;
        if (has_values && (title_place.line || !csv_take_comment(csv, is_any_header, &search))) {
            first_values = csv->place;
        } else {
            title = first_unknown(headings, csv);
            title_place = csv->place;
        }
    }
    if (rc)
        return rc;
    /* No headings follow the titles, so the last of them was the headings, mistyped. */
    if (title)
        return headings_refuse(headings, title, title_place, err);
    if (title_place.line)
        return error_at(err, title_place, "no heading names a %s; add a column for one", what);
    return error_at(err, first_values.line ? first_values : csv->place,
                    "the table needs a first row that names a %s in each column", what);
}

void headings_init(struct headings *headings, int count, struct place place)
{
    headings->columns = alloc_zeroed((size_t)count + 1, sizeof *headings->columns);
    headings->count = count;
    headings->place = place;
    for (int at = 0; at < count; at++)
        headings->columns[at] = (struct heading){.text = "", .meaning = -1, .may_hold_numbers = true};
}

int headings_column(const struct headings *headings, int meaning)
{
    for (int at = 0; at < headings->count; at++)
        if (headings->columns[at].meaning == meaning)
            return at;
    return -1;
}

/* Of two columns such as R's X and a field's x, the exact one wins. */
static int meaning_of(const struct headings *headings, const struct csv *csv, int column)
{
    const char *heading = csv->cells[column];
    int meaning = headings_match(headings->ignored, heading) < 0 ? headings_match(headings->names, heading) : -1;
    bool is_outdone = meaning >= 0 && column == 0 && strcmp(heading, "X") == 0 &&
                      names_find(NAMES(csv->cells + 1, csv->count - 1), "x") >= 0;
    return is_outdone ? -1 : meaning;
}

/* The first of the columns that hold a program's results, and not its settings. Dakota marks where that is only by
 * the names that it gives to responses that have none. */
static int first_result(const struct headings *headings, const struct csv *csv)
{
    int step = names_find(NAMES(csv->cells, csv->count), "[step]"), after = headings->count;
    if (step >= 0 || *csv->cells[0] != '%')
        return step >= 0 ? step : after;
    while (after && headings->columns[after - 1].meaning < 0)
        after--;
    for (int at = after; at < csv->count; at++)
        if (strcmp(csv->cells[at], "response_fn_1") == 0 || strncmp(csv->cells[at], "obj_fn", 6) == 0)
            return at;
    return after;
}

static bool misspells_an_absent_name(const struct headings *headings, const char *heading)
{
    for (int at = 0; at < headings->names.count - headings->optional; at++)
        if (is_misspelling(names_at(headings->names, at), heading) && headings_column(headings, at) < 0)
            return true;
    return false;
}

int headings_read(struct headings *headings, const struct csv *csv, struct error *err)
{
    headings_init(headings, csv->count, csv->place);
    headings->ends_empty = csv->ends_empty;
    for (int at = 0; at < csv->count; at++) {
        int meaning = meaning_of(headings, csv, at);
        if (meaning >= 0 && headings_column(headings, meaning) >= 0)
            return error_at(err, csv->place, "two columns are called %.80s", csv->cells[at]);
        headings->columns[at] = (struct heading){.text = csv->cells[at], .meaning = meaning};
    }
    bool is_leading = true;
    for (int at = 0, results = first_result(headings, csv); at < csv->count; at++) {
        struct heading *column = &headings->columns[at];
        is_leading &= column->meaning < 0;
        bool is_excused =
            is_bookkeeping(column->text, is_leading) || headings_match(headings->ignored, column->text) >= 0;
        if (column->meaning < 0 && !is_excused && misspells_an_absent_name(headings, column->text))
            return headings_refuse(headings, column->text, csv->place, err);
        column->may_hold_numbers = is_excused || at >= results;
    }
    return 0;
}

/* R's write.table() puts a name first in each row, under no heading, and unless told otherwise quotes it. Beside commas
 * a bare one could be the whole part of a decimal. */
static bool starts_with_row_name(const struct headings *headings, const struct csv *csv)
{
    if (csv->width != headings->count + 1 || headings->ends_empty)
        return false;
    const char *name = csv->cells[0], *last = csv->count == csv->width ? csv->cells[csv->count - 1] : NULL;
    bool ends_in_value = last && (is_value(last) || cell_is_gap(last)), is_one = strcmp(name, "1") == 0;
    if (csv->starts_quoted && csv->quoted_count < csv->count)
        return ends_in_value || csv_is_number(name);
    if (csv->starts_quoted)
        return is_one && last;
    return csv->separator != ',' && ends_in_value && (is_one || (!is_value(name) && headings->columns[0].meaning >= 0));
}

/* Cells under no heading are remarks if they start with a word, or carry on from a remark that holds the separator. */
static bool has_values_left_over(const struct headings *headings, const struct csv *csv)
{
    int extra = headings->first + headings->count;
    if (csv->count <= extra)
        return false;
    const char *last = csv->cells[extra - 1];
    const struct heading *column = &headings->columns[headings->count - 1];
    if (column->meaning < 0 && !*column->text && headings->ends_empty)
        return false;
    if (column->meaning < 0)
        return (is_value(last) || cell_is_gap(last)) && (is_value(csv->cells[extra]) || csv->separator == ',');
    while (!*csv->cells[extra])
        extra++;
    return is_value(csv->cells[extra]);
}

static void note_unread(struct headings *headings, const struct csv *csv)
{
    headings->total_line = 0;
    for (int at = 0; at < headings->count && headings->first + at < csv->count; at++) {
        struct heading *column = &headings->columns[at];
        const char *cell = csv->cells[headings->first + at];
        if (column->meaning >= 0 || cell_is_gap(cell))
            continue;
        if (is_value(cell)) {
            column->numbers++;
            continue;
        }
        column->words++;
        column->word = cell;
        if (cell_is_total(cell))
            headings->total_line = csv->place.line;
    }
    headings->totals += headings->total_line != 0;
}

int headings_align(struct headings *headings, const struct csv *csv, struct error *err)
{
    if (headings->rows++ == 0)
        headings->first = starts_with_row_name(headings, csv);
    if (headings->first && csv->width <= headings->count)
        return error_at(err, csv->place,
                        "this row and those above differ in length; give each a value for every heading, and no more");
    if (has_values_left_over(headings, csv))
        return error_at(err, csv->place, "this row has %d values for %d column%s%s", csv->count - headings->first,
                        headings->count, text_plural((unsigned)headings->count),
                        csv->separator == ',' ? "; if some commas are decimal marks, write points instead" : "");
    note_unread(headings, csv);
    return 0;
}

int headings_finish(const struct headings *headings, bool is_complete, struct error *err)
{
    for (int at = 0; at < headings->count && !is_complete; at++) {
        const struct heading *column = &headings->columns[at];
        if (!column->may_hold_numbers && column->numbers > column->words)
            return headings_refuse(headings, column->text, headings->place, err);
    }
    if (headings->total_line && headings->totals == 1 && headings->rows > 1)
        return error_at(err, ((struct place){headings->place.source, headings->total_line}),
                        "this row seems to hold totals; delete it, or give it another label if it is data");
    return 0;
}

void headings_free(struct headings *headings)
{
    free(headings->columns);
    headings->columns = NULL;
}
