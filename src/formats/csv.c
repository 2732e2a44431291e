#include "formats/csv.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/csv_lines.h"

#include <stdlib.h>

enum { MAX_CELLS = 1000000 };

/* Word processors and web pages put no-break spaces and true minus signs into tables. */
static void plain_characters(char *text)
{
    static const struct {
        const char *fancy;
        char plain;
    } swaps[] = {{"\xC2\xA0", ' '}, {"\xE2\x80\xAF", ' '}, {"\xE2\x88\x92", '-'}};
    for (const char *from = text;; from++) {
        char next = *from;
        for (int at = 0; (next & 0x80) && at < COUNT_OF(swaps); at++) {
            if (strncmp(from, swaps[at].fancy, strlen(swaps[at].fancy)) == 0) {
                next = swaps[at].plain;
                from += strlen(swaps[at].fancy) - 1;
            }
        }
        *text++ = next;
        if (!next)
            return;
    }
}

/* Its lines hold numbers and have any width, so they could be taken for rows. */
static void skip_behaviorspace_preamble(struct csv *csv)
{
    static const char title[] = "BehaviorSpace results";
    const char *header =
        strncmp(csv->rest + (*csv->rest == '"'), title, strlen(title)) == 0 ? strstr(csv->rest, "[run number]") : NULL;
    for (; header && line_after(csv->rest) <= header; csv->next_line++)
        csv->rest += line_after(csv->rest) - csv->rest;
}

void csv_open(struct csv *csv, char *text, struct place start)
{
    *csv = (struct csv){.rest = text, .next_line = start.line, .place = start};
    plain_characters(text);
    /* Excel's way of naming the separator. */
    bool is_named = strncmp(text, "sep=", 4) == 0 && text[4] && text[5] == '\n';
    if (is_named) {
        csv->rest += 6;
        csv->next_line++;
    }
    skip_behaviorspace_preamble(csv);
    csv_sniff(csv);
    if (is_named)
        csv->separator = text[4];
    csv_survey(csv);
}

void csv_close(struct csv *csv)
{
    if (csv->held)
        free(csv->held->cells);
    free(csv->held);
    free(csv->taken_comment);
    free(csv->cells);
}

static size_t padding_at(const struct csv *csv, const char *text)
{
    return strspn(text, csv->separator == '\t' ? " " : " \t");
}

static bool ends_cell(const struct csv *csv, const char *text)
{
    text += csv->separator == ' ' ? 0 : padding_at(csv, text);
    return !*text || *text == '\n' || *text == csv->separator;
}

/* A quote that stands alone in its cell is a ditto mark, unless it opens a cell that starts with a separator. */
static bool is_at_ditto(const struct csv *csv)
{
    const char *quote = csv->rest;
    if (!csv->widest || !ends_cell(csv, quote + 1))
        return false;
    const char *closing = strchr(quote + 1, '"');
    while (closing && closing[1] == '"')
        closing = strchr(closing + 2, '"');
    if (!closing || !ends_cell(csv, closing + 1))
        return true;
    const char *before = closing - 1;
    while (csv->separator != ' ' && *before == ' ')
        before--;
    if (*before != '\n' && *before != csv->separator)
        return false;
    return closing >= line_after(quote) || csv->count + csv_shape_of(quote, csv->separator).cells <= csv->width;
}

static bool is_ditto(const char *cell)
{
    static const char *const marks[] = {"\"", "''", "\xE2\x80\x9C", "\xE2\x80\x9D", "\xE2\x80\xB3", "\xE3\x80\x83"};
    return (*cell == '"' || *cell == '\'' || *cell & 0x80) && names_find(NAMES_OF(marks), cell) >= 0;
}

/* A cell may hold line breaks, but if a whole row follows one, two stray quotes have met. */
static bool is_like_a_row(const struct csv *csv, const char *line)
{
    struct line_shape shape = csv_shape_of(line, csv->separator);
    /* The last line of a first cell has the rest of its own row after it. */
    bool ends_first_cell = csv->count == 0 && line[strcspn(line, "\"\n")] == '"';
    return shape.cells == csv->width && shape.numbers && csv->width > 1 && !ends_first_cell;
}

/* Undo the quoting of the cell at csv->rest, and move past its closing quote. */
static int unquote(struct csv *csv, struct error *err)
{
    char *to = csv->rest++;
    for (; *csv->rest != '"' || *++csv->rest == '"'; csv->rest++) {
        if (!*csv->rest)
            return error_at(err, csv->place, "a quote is opened here and never closed");
        if (*csv->rest == '\n' && is_like_a_row(csv, csv->rest + 1))
            return error_at(err, csv->place, "a quote is opened here and never closed before the row on line %d",
                            csv->next_line);
        csv->next_line += *csv->rest == '\n';
        *to++ = *csv->rest;
    }
    *to = 0;
    if (!ends_cell(csv, csv->rest))
        return error_at(err, csv->place, "text follows a closing quote; double any quote inside a cell");
    return 0;
}

static int add_cell(struct csv *csv, char *cell, struct error *err)
{
    if (csv->count == MAX_CELLS)
        return error_at(err, csv->place, "this row has more than %d cells, which is the limit", MAX_CELLS);
    if (csv->count == csv->capacity) {
        csv->capacity = 2 * csv->capacity + 16;
        csv->cells = alloc_resize(csv->cells, (size_t)csv->capacity, sizeof *csv->cells);
    }
    /* The cell above is still in its place. */
    if (!csv->widest || !is_ditto(cell))
        csv->cells[csv->count] = cell;
    else if (csv->count >= csv->count_above)
        csv->cells[csv->count] = cell + strlen(cell);
    csv->count++;
    return 0;
}

/* As for NumPy, a # after a row's last number starts a comment. */
static void cut_closing_comment(char *cell)
{
    size_t number = strspn(cell, "+-.0123456789eE"), gap = strspn(cell + number, " ");
    if (number && gap && strcspn(cell, "0123456789") < number && strncmp(cell + number + gap, "# ", 2) == 0)
        cell[number] = 0;
}

static int read_row(struct csv *csv, struct error *err)
{
    const char ends[] = {'\n', csv->separator, 0};
    csv->starts_quoted = *csv->rest == '"';
    csv->quoted_count = 0;
    if (!csv->separator && strncmp(csv->rest, "\"\"\n", 3) == 0)
        csv->gap_line = csv->place.line;
    for (bool more = true; more;) {
        csv->rest += padding_at(csv, csv->rest);
        char *cell = csv->rest;
        bool is_quoted = *cell == '"' && !is_at_ditto(csv);
        csv->quoted_count += is_quoted;
        int rc = is_quoted ? unquote(csv, err) : 0;
        if (rc)
            return rc;
        char *end = csv->rest + strcspn(csv->rest, ends);
        more = *end && *end != '\n';
        csv->rest = end + (*end != 0);
        *end = 0;
        if (!more && !is_quoted)
            cut_closing_comment(cell);
        if ((rc = add_cell(csv, text_trim(cell), err)))
            return rc;
    }
    int width = csv->count;
    csv->ends_empty = csv->separator != ' ' && !*csv->cells[csv->count - 1];
    while (csv->count && !*csv->cells[csv->count - 1])
        csv->count--;
    csv->count_above = csv->count;
    if (csv->count == 0 && csv->ends_empty && width > 1 && width >= csv->width) {
        csv->empty_rows++;
        csv->empty_line = csv->place.line;
    }
    if (csv->count)
        csv->width = csv->separator == ' ' ? csv->count : width;
    csv->widest = csv->width > csv->widest ? csv->width : csv->widest;
    return 0;
}

static void give_held_row(struct csv *csv)
{
    struct csv *held = csv->held;
    held->first_column = csv->first_column;
    free(csv->cells);
    *csv = *held;
    free(held);
}

int csv_next(struct csv *csv, struct error *err)
{
    if (csv->held) {
        give_held_row(csv);
        return 0;
    }
    csv->comments = csv->comments_end = NULL;
    csv->empty_rows = 0;
    for (csv->count = 0; csv->count == 0 && *csv->rest;) {
        csv->place.line = csv->next_line++;
        csv->rest += padding_at(csv, csv->rest);
        enum line_use use = *csv->rest == '\n' ? LINE_COMMENT : csv_use_of(csv, csv->rest);
        if (use == LINE_IN_DOUBT)
            return error_at(err, csv->place,
                            "'%.*s' may be a row whose label starts with #, or a comment; " CSV_COMMENTS_ADVICE,
                            (int)smaller(strcspn(csv->rest, "\n"), 40), csv->rest);
        if (use == LINE_COMMENT) {
            csv->comments_line = csv->comments ? csv->comments_line : csv->place.line;
            csv->comments = csv->comments ? csv->comments : csv->rest;
            csv->comments_end = csv->rest += line_after(csv->rest) - csv->rest;
            continue;
        }
        int rc = read_row(csv, err);
        if (rc)
            return rc;
        /* A row of empty cells has been cut up, so the lines above can no longer be walked through. */
        if (csv->count == 0)
            csv->comments = csv->comments_end = NULL;
    }
    return 0;
}

/* As in "# columns: a b". */
static size_t caption_length(const char *text)
{
    static const char *const captions[] = {"columns:", "column names:", "cols:", "fields:", "header:", "format:"};
    for (int at = 0; at < COUNT_OF(captions); at++)
        if (strncasecmp(text, captions[at], strlen(captions[at])) == 0)
            return strlen(captions[at]) + strspn(text + strlen(captions[at]), " \t");
    return 0;
}

/* The comment has a separator of its own, since numpy.savetxt() takes its header as one string. */
static bool cut_comment(const char *line, struct place place, struct csv *comment)
{
    struct text copy = {0};
    struct error unused;
    line += strspn(line, "#% \t");
    line += caption_length(line);
    text_add(&copy, line, strcspn(line, "\n"));
    csv_open(comment, copy.chars, place);
    comment->taken_comment = copy.chars;
    return csv_next(comment, &unused) == 0 && comment->count;
}

bool csv_take_comment(struct csv *csv, bool (*is_header)(const struct csv *comment, const void *context),
                      const void *context)
{
    struct csv header = {0}, comment;
    struct place place = {csv->place.source, csv->comments_line};
    for (const char *line = csv->comments; line != csv->comments_end; line = line_after(line), place.line++) {
        bool fits = cut_comment(line, place, &comment) && is_header(&comment, context);
        csv_close(fits ? &header : &comment);
        header = fits ? comment : header;
    }
    if (!header.count)
        return false;
    free(csv->taken_comment);
    csv->taken_comment = header.taken_comment;
    csv->comments = csv->comments_end = NULL;
    struct csv *held = alloc_zeroed(1, sizeof *held);
    *held = *csv;
    csv->held = held;
    csv->place = header.place;
    csv->cells = header.cells;
    csv->count = header.count;
    csv->width = header.width;
    csv->ends_empty = header.ends_empty;
    return true;
}
