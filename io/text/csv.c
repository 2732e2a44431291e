#include "io/text/csv.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_SNIFFED = 64, MAX_CELLS = 1000000 };

static const char separators[] = "\t;,| ";

bool csv_is_comment(const char *line)
{
    if (*line != '#')
        return false;
    size_t length = isupper((unsigned char)line[1]) ? strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0/") : 0;
    bool is_error_value = length >= 2 && strchr("!?,;|\t\n", line[1 + length]);
    bool is_picture = strspn(line, "#.") == strcspn(line, "\n") && line[strspn(line, "#")] == '.';
    return !is_error_value && !is_picture;
}

/* Which separators stand between cells on this line, as bits. */
static unsigned separators_in(const char *line, size_t length)
{
    unsigned found = 0;
    bool quoted = false;
    size_t start = strspn(line, " ");
    while (length > start && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        length--;
    for (size_t at = start; at < length; at++) {
        const char *separator = strchr(separators, line[at]);
        bool is_padding = line[at] == '\t' && at > 0 && (line[at - 1] == ',' || line[at - 1] == ';');
        quoted ^= line[at] == '"';
        if (separator && !quoted && !is_padding)
            found |= 1U << (separator - separators);
    }
    return found;
}

/* The first separator that half the lines have, or most for blanks. A title cannot outvote the rows. */
static char sniff(const char *text)
{
    int lines = 0, votes[sizeof separators] = {0};
    for (size_t length; *text && lines < LINES_SNIFFED; text += length + (text[length] != 0)) {
        length = strcspn(text, "\n");
        if (strspn(text, " \t") >= length || csv_is_comment(text + strspn(text, " \t")))
            continue;
        unsigned found = separators_in(text, length);
        for (int at = 0; separators[at]; at++)
            votes[at] += (int)(found >> at & 1U);
        lines++;
    }
    for (int at = 0; separators[at]; at++)
        if (votes[at] && 2 * votes[at] >= lines + (separators[at] == ' '))
            return separators[at];
    return 0;
}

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

void csv_open(struct csv *csv, char *text, struct place start)
{
    *csv = (struct csv){.rest = text, .next_line = start.line, .place = start};
    plain_characters(text);
    /* Excel's way of naming the separator. */
    if (strncmp(text, "sep=", 4) == 0 && text[4] && text[5] == '\n') {
        csv->separator = text[4];
        csv->rest += 6;
        csv->next_line++;
    } else {
        csv->separator = sniff(text);
    }
}

void csv_close(struct csv *csv)
{
    free(csv->cells);
}

static void skip_padding(struct csv *csv)
{
    csv->rest += strspn(csv->rest, csv->separator == '\t' ? " " : " \t");
}

/* Undo the quoting of the cell at csv->rest, and move past its closing quote. */
static int unquote(struct csv *csv, struct error *err)
{
    char *to = csv->rest++;
    for (; *csv->rest != '"' || *++csv->rest == '"'; csv->rest++) {
        if (!*csv->rest)
            return error_at(err, csv->place, "a quote is opened here and never closed");
        csv->next_line += *csv->rest == '\n';
        *to++ = *csv->rest;
    }
    *to = 0;
    if (csv->separator != ' ')
        skip_padding(csv);
    if (*csv->rest && *csv->rest != '\n' && *csv->rest != csv->separator)
        return error_at(err, csv->place, "text follows a closing quote; double any quote inside a cell");
    return 0;
}

static int read_row(struct csv *csv, struct error *err)
{
    const char ends[] = {'\n', csv->separator, 0};
    csv->place.line = csv->next_line++;
    skip_padding(csv);
    csv->starts_quoted = *csv->rest == '"';
    csv->quoted_count = 0;
    if (!csv->separator && strncmp(csv->rest, "\"\"\n", 3) == 0)
        csv->gap_line = csv->place.line;
    if (csv_is_comment(csv->rest))
        csv->rest += strcspn(csv->rest, "\n");
    for (bool more = true; more;) {
        skip_padding(csv);
        char *cell = csv->rest;
        csv->quoted_count += *cell == '"';
        int rc = *cell == '"' ? unquote(csv, err) : 0;
        if (rc)
            return rc;
        char *end = csv->rest + strcspn(csv->rest, ends);
        more = *end && *end != '\n';
        csv->rest = end + (*end != 0);
        *end = 0;
        if (csv->count == MAX_CELLS)
            return error_at(err, csv->place, "this row has more than %d cells, which is the limit", MAX_CELLS);
        if (csv->count == csv->capacity) {
            csv->capacity = 2 * csv->capacity + 16;
            csv->cells = alloc_resize(csv->cells, (size_t)csv->capacity, sizeof *csv->cells);
        }
        csv->cells[csv->count++] = text_trim(cell);
    }
    csv->ends_empty = csv->separator != ' ' && !*csv->cells[csv->count - 1];
    while (csv->count && !*csv->cells[csv->count - 1])
        csv->count--;
    return 0;
}

int csv_next(struct csv *csv, struct error *err)
{
    int rc = 0;
    for (csv->count = 0; rc == 0 && csv->count == 0 && *csv->rest;)
        rc = read_row(csv, err);
    return rc;
}

/* Such as 1,024: up to three digits that do not start with 0, the mark, and exactly three more. */
static bool may_be_thousands(const char *cell, char mark)
{
    cell += *cell == '-' || *cell == '+';
    size_t whole = strspn(cell, "0123456789");
    return *cell != '0' && whole >= 1 && whole <= 3 && cell[whole] == mark && strlen(cell + whole + 1) == 3 &&
           strspn(cell + whole + 1, "0123456789") == 3;
}

int csv_mend_number(const struct csv *csv, char *cell, struct error *err)
{
    /* Semicolons mean that the comma is the decimal mark, so there it is the point that is in doubt. */
    if (may_be_thousands(cell, csv->separator == ';' ? '.' : ','))
        return error_at(err, csv->place,
                        "%s could be thousands or a decimal; write thousands without a mark, or add a 0 to a decimal",
                        cell);
    char *comma = strchr(cell, ',');
    double value;
    if (comma) {
        *comma = '.';
        if (!number_parse(cell, &value))
            *comma = ',';
    }
    return 0;
}
