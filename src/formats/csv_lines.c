#include "formats/csv_lines.h"

#include "base/number.h"

#include <ctype.h>

#define DIGITS "0123456789"

enum { LINES_SNIFFED = 64, SEPARATORS = 5 };

static const char separators[SEPARATORS + 1] = "\t;,| ";

bool csv_is_comment(const char *line)
{
    if (*line != '#')
        return false;
    size_t length = isupper((unsigned char)line[1]) ? strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0/") : 0;
    bool is_error_value = length >= 2 && strchr("!?,;|\t\n", line[1 + length]);
    bool is_picture = strspn(line, "#.") == strcspn(line, "\n") && line[strspn(line, "#")] == '.';
    return !is_error_value && !is_picture;
}

/* As a chat or a README puts round a table. */
static bool is_code_fence(const char *line)
{
    return strncmp(line, "```", 3) == 0;
}

/* How often each separator stands between cells on this line. */
static void count_separators(const char *line, size_t length, int counts[SEPARATORS])
{
    size_t start = strspn(line, " "), quotes = 0;
    while (length > start && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        length--;
    for (size_t at = start; at < length; at++)
        quotes += line[at] == '"';
    bool quoted = false;
    for (size_t at = start; at < length; at++) {
        const char *separator = strchr(separators, line[at]);
        bool is_padding = line[at] == '\t' && at > 0 && (line[at - 1] == ',' || line[at - 1] == ';');
        /* A quote with no partner may be a ditto mark. */
        quoted ^= line[at] == '"' && quotes % 2 == 0;
        if (separator && !quoted && !is_padding)
            counts[separator - separators]++;
    }
}

struct separator_votes {
    int lines, votes[SEPARATORS], first_counts[SEPARATORS];
    bool is_uneven[SEPARATORS];
};

/* The first that every line has, whatever the remarks hold; commas may be decimal marks unless each has as many.
 * Failing that, the first that half the lines have, or most for blanks, so that a title cannot outvote the rows. */
static char elect(const struct separator_votes *tally)
{
    for (int at = 0; separators[at] != ' '; at++)
        if (tally->lines && tally->votes[at] == tally->lines && (separators[at] != ',' || !tally->is_uneven[at]))
            return separators[at];
    for (int at = 0; at < SEPARATORS; at++)
        if (tally->votes[at] && 2 * tally->votes[at] >= tally->lines + (separators[at] == ' '))
            return separators[at];
    return 0;
}

static bool ends_in_hashtag(const char *line)
{
    const char *second = line + strcspn(line, " \n");
    return isalpha((unsigned char)*line) && strncmp(second, " #", 2) == 0 && isalpha((unsigned char)second[2]) &&
           second[1 + strcspn(second + 1, " \n")] != ' ';
}

static int sniff(struct csv *csv, bool counts_comments)
{
    struct separator_votes tally = {0};
    for (const char *line = csv->rest; *line && tally.lines < LINES_SNIFFED; line = line_after(line)) {
        const char *start = line + strspn(line, " \t");
        size_t digits = strspn(start, DIGITS), hashes = strspn(start, "#");
        bool is_labelled =
            (hashes == 1 && isdigit((unsigned char)start[1])) || (hashes > 2 && strspn(start + hashes, ",;|"));
        if (!*start || *start == '\n' || is_code_fence(start) ||
            (csv_is_comment(start) && !is_labelled && !counts_comments))
            continue;
        csv->rows_start_with_numbers |= digits && strchr("\t;,|\n.", start[digits]);
        csv->rows_start_with_numbers |= digits && start[digits] == ' ' && isdigit((unsigned char)start[digits + 1]);
        csv->rows_start_with_values |= strspn(start + (*start == '"'), DIGITS "+-.,") > 0;
        csv->has_hashtags |= ends_in_hashtag(start);
        int counts[SEPARATORS] = {0};
        count_separators(line, strcspn(line, "\n"), counts);
        if (tally.lines++ == 0)
            memcpy(tally.first_counts, counts, sizeof counts);
        for (int at = 0; at < SEPARATORS; at++) {
            tally.votes[at] += counts[at] > 0;
            tally.is_uneven[at] |= counts[at] != tally.first_counts[at];
        }
    }
    csv->separator = elect(&tally);
    return tally.lines;
}

void csv_sniff(struct csv *csv)
{
    /* Every row may have a label that starts with #. */
    if (sniff(csv, false) == 0)
        sniff(csv, true);
}

static bool is_number(const char *start, size_t length)
{
    char cell[64] = {0};
    for (; length && strchr(" \t\"", *start); length--)
        start++;
    while (length && strchr(" \t\"", start[length - 1]))
        length--;
    memcpy(cell, start, length < sizeof cell ? length : 0);
    return csv_is_number(cell);
}

struct line_shape csv_shape_of(const char *line, char separator)
{
    const char ends[] = {'\n', separator, 0};
    struct line_shape shape = {0};
    for (;; line++) {
        size_t length = strcspn(line, ends);
        shape.cells += length || separator != ' ';
        shape.numbers += is_number(line, length);
        line += length;
        if (!*line || *line == '\n')
            return shape;
    }
}

/* Such as #0.5 or #2020-03-01, which is a row commented out if other rows start with such values. */
static bool hides_a_value(const char *cell, size_t length)
{
    size_t digits = strspn(cell, DIGITS);
    return (digits < length && is_number(cell, length)) || (digits == 4 && cell[4] == '-' && length >= 10);
}

/* By how a line that starts with # goes on. */
static enum line_use use_by_form(const struct csv *csv, const char *line)
{
    const char ends[] = {'\n', csv->separator, 0};
    size_t hashes = strspn(line, "#"), length = strcspn(line, ends);
    bool is_overflow = hashes == length && hashes > 2; /* how a spreadsheet shows a value that is too wide */
    bool is_numbered = length > 1 && strspn(line + 1, DIGITS) == length - 1;
    if (!is_overflow && strchr(" \t\n", line[hashes]))
        return LINE_COMMENT;
    struct line_shape shape = csv_shape_of(line, csv->separator);
    /* In a column of labels, #1.1 or a colour's #00e000 is one more. */
    if (hides_a_value(line + 1, length - 1))
        return !csv->rows_start_with_values && shape.cells == csv->width && shape.numbers ? LINE_ROW : LINE_COMMENT;
    if (csv->has_hashtags && csv->separator == ' ' && shape.cells == 2)
        return LINE_ROW;
    bool is_row;
    if (!csv->widest && csv->separator == ' ')
        is_row = (is_numbered || is_overflow) && shape.cells > 1 && (is_numbered || shape.numbers == shape.cells - 1);
    else if (!csv->widest)
        is_row = shape.cells > 1 && (is_numbered || hashes == length);
    else if (!csv->separator)
        is_row = is_numbered || is_overflow;
    else if (csv->separator == ' ')
        is_row = shape.cells == csv->width && (shape.numbers || is_numbered);
    else
        is_row = shape.cells > 1 && (is_numbered || is_overflow || strcspn(line, " \n") == strcspn(line, "\n") ||
                                     (shape.numbers && shape.cells <= csv->widest));
    if (!is_row)
        return LINE_COMMENT;
    return is_numbered && csv->rows_start_with_numbers ? LINE_IN_DOUBT : LINE_ROW;
}

enum line_use csv_use_of(const struct csv *csv, const char *line)
{
    if (is_code_fence(line) || (strncmp(line, "% ", 2) == 0 && csv->separator == ' ' && !csv->widest))
        return LINE_COMMENT;
    /* Markdown's rule under the headings. */
    if (csv->separator == '|' && strspn(line, "|-: ") == strcspn(line, "\n") &&
        strncmp(line + strspn(line, "|: "), "---", 3) == 0)
        return LINE_COMMENT;
    if (!csv_is_comment(line) || csv->separator == '#')
        return LINE_ROW;
    enum line_use use = use_by_form(csv, line);
    /* A spreadsheet's ##### stays a row, whatever the rule. */
    if (csv->hash_rule == HASH_IS_COMMENT)
        return use == LINE_ROW && strspn(line, "#") > 2 ? LINE_ROW : LINE_COMMENT;
    if (csv->hash_rule == HASH_IS_ROW)
        return use != LINE_COMMENT || csv_is_as_wide_as_a_row(csv, line) ? LINE_ROW : LINE_COMMENT;
    use = use == LINE_COMMENT ? csv_weigh_comment(csv, line) : use;
    return use == LINE_IN_DOUBT && csv->hash_rule == HASH_LENIENTLY ? LINE_COMMENT : use;
}
