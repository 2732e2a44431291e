#include "runner/command/reader.h"

#include "base/number.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

bool cells_is_word(const struct cells *cells, int at)
{
    double unused;
    struct error doubt;
    return cells_read(cells, at, &unused, &doubt) == CELL_IS_WORD &&
           !(strpbrk(cells->items[at], "0123456789") &&
             !cells->items[at][strspn(cells->items[at], "0123456789+-.eEdD*")]);
}

bool cells_look_like_total(const struct cells *cells)
{
    static const char *const labels[] = {"total",   "totals", "subtotal", "grand total", "sum",        "mean",
                                         "average", "avg",    "median",   "total:*",     "total[ (]*", "[a-z]*[:=]"};
    for (int at = 0; cells->count && at < COUNT_OF(labels); at++)
        if (fnmatch(labels[at], cells->items[0], FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static int count_words(const struct cells *cells)
{
    int words = 0;
    for (int at = 0; at < cells->count; at++)
        words += cells_is_word(cells, at);
    return words;
}

static bool is_ruler(struct line line)
{
    return strspn(line.text, "-=_+|:,; \t") == line.length &&
           (memmem(line.text, line.length, "--", 2) || memmem(line.text, line.length, "==", 2));
}

bool line_starts_with(struct line line, char mark)
{
    return line.text[strspn(line.text, " \t")] == mark;
}

static bool is_read_from(const struct header *header, int column)
{
    for (int at = 0; at < header->stat_count + header->time_count; at++)
        if (header->columns[at] == column)
            return true;
    return false;
}

bool line_is_frame_row(const struct header *header, struct line line)
{
    return *header->line.text == ' ' && *line.text != ' ' && line.length == header->line.length;
}

/* R's write.table() too puts a row name first, under no heading, but in quotes. A printed matrix has [1,] there. */
static void split_row(struct reader *reader, const struct header *header, struct line *line)
{
    struct cells *cells = &reader->cells;
    cells_split(cells, line, header->separator);
    while (cells->count > header->width && !*cells->items[cells->count - 1])
        cells->count--;
    if (cells->count != header->width + 1)
        return;
    uint64_t name = 0, row = reader->table->count;
    bool is_numbered = number_parse_count(cells->items[0], &name) && (name == row || name == row + 1);
    bool is_marked = line_starts_with(*line, '"') || (header->separator == ' ' && line_is_frame_row(header, *line));
    if ((is_numbered && is_marked) || fnmatch("\\[[0-9]*,]", cells->items[0], 0) == 0) {
        cells->items++;
        cells->count--;
    }
}

static bool is_blank(const struct cells *cells)
{
    for (int at = 0; at < cells->count; at++)
        if (*cells->items[at])
            return false;
    return cells->items != NULL;
}

/* Rather than a row whose first cell is a label such as #1, or a spreadsheet's #DIV/0! or #####. */
static bool is_comment(const struct cells *cells, const struct header *header, struct line line)
{
    if (!line_starts_with(line, '#'))
        return false;
    if (cells->count != header->width)
        return true;
    const char *cell = cells->items[0];
    if (!cell[1] || cell[1] == ' ')
        return header->separator == ' ' || is_read_from(header, 0);
    if (!cell[strspn(cell, "#")])
        return header->width == 1;
    return is_read_from(header, 0) && cells_is_word(cells, 0) &&
           cell[strspn(cell, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ0/")] != '!';
}

struct tally {
    int numbers, words, faults;
};

/* The first fault is described. A word where the time may be is left for the choice of that column to judge. */
static struct tally read_values(struct reader *reader, const struct header *header, struct place place)
{
    struct tally tally = {0};
    for (int at = 0; at < header->stat_count + header->time_count; at++) {
        struct error fault;
        int column = header->columns[at];
        enum cell_kind kind = cells_read(&reader->cells, column, &reader->values[at], &fault);
        tally.numbers += kind == CELL_IS_NUMBER || kind == CELL_IS_IN_DOUBT;
        if (kind == CELL_IS_EMPTY || kind == CELL_IS_NUMBER || (kind == CELL_IS_WORD && at >= header->stat_count))
            continue;
        tally.words += cells_is_word(&reader->cells, column);
        if (kind == CELL_IS_WORD)
            error_describe(&fault, place, "'%.40s' is not a number", reader->cells.items[column]);
        if (kind == CELL_IS_TOO_WIDE)
            error_describe(&fault, place, "%.40s is %.20s, a number too wide for its format; widen that in the program",
                           header->headings[column], reader->cells.items[column]);
        if (tally.faults++ == 0)
            reader->fault = fault;
    }
    return tally;
}

/* Then the line is a row, however many words it has. */
static bool has_next_time(const struct reader *reader, const struct header *header)
{
    const struct output_table *table = reader->table;
    if (header != &table->header || !header->time_count || !table->count)
        return false;
    int time = header->stat_count;
    double last = output_table_row(table, table->count - 1)[time], gap = reader->values[time] - last;
    return gap > 0 && (table->count == 1 || gap <= 2 * (last - output_table_row(table, table->count - 2)[time]));
}

static bool is_text(const struct reader *reader, const struct header *header, struct tally tally)
{
    const struct cells *cells = &reader->cells;
    if (cells->count == 0)
        return true;
    bool is_whole = cells->count == header->width, leads_with_word = cells_is_word(cells, 0);
    bool leads_with_time = header->time_count && header->columns[header->stat_count] == 0;
    if (is_whole && !reader->saw_text && has_next_time(reader, header))
        return false;
    int words = tally.faults || leads_with_word ? count_words(cells) : 0;
    if (*cells->items[0] == '*' && tally.numbers == 0 && (words || !is_whole))
        return true;
    /* Such as "Elapsed: 3". Where a stat comes first, a word before numbers may as well be a row's bad value. */
    if (leads_with_word && header_has_stat_at(header, 0))
        return !is_whole || leads_with_time || words == cells->count || (words > 1 && header->separator == ' ') ||
               strpbrk(cells->items[0], ":=");
    if (leads_with_word && tally.numbers == 0 && (tally.words || !is_whole))
        return true;
    /* Such as "Total 55". */
    if (leads_with_word && (reader->rows_start_with_numbers || (leads_with_time && tally.words)))
        return true;
    if (header->separator != ' ')
        return false;
    /* Such as "100 steps in 3 s". */
    if (is_whole)
        return tally.words > 1 || (tally.words && words > 1 && words == cells->count - 1);
    return leads_with_word || (tally.words && cells_is_word(cells, cells->count - 1));
}

static bool check_repeats(struct reader *reader, const struct header *header, struct place place)
{
    for (int column = 0; column < header->width; column++) {
        int original = header->original[column];
        double first, second;
        struct error unused;
        if (original < 0)
            continue;
        cells_read(&reader->cells, original, &first, &unused);
        cells_read(&reader->cells, column, &second, &unused);
        if (first == second || (isnan(first) && isnan(second)))
            continue;
        const char *name = header->headings[original];
        error_describe(&reader->fault, place, "two columns called %.30s differ; in the spec, write %.30s#1 or %.30s#2",
                       name, name, name);
        return false;
    }
    return true;
}

enum line_kind reader_classify(struct reader *reader, const struct header *header, struct line *line)
{
    const struct cells *cells = &reader->cells;
    split_row(reader, header, line);
    if (is_blank(cells) || is_comment(cells, header, *line))
        return LINE_IS_BLANK;
    struct tally tally = read_values(reader, header, line->place);
    if (is_ruler(*line) || is_text(reader, header, tally))
        return line_starts_with(*line, '#') ? LINE_IS_BLANK : LINE_IS_TEXT;
    if (cells->count > header->width)
        error_describe(&reader->fault, line->place,
                       "this row has more cells than the header; leave out row names and decimal commas");
    else if (cells->count < header->width && header->separator == ' ')
        error_describe(&reader->fault, line->place,
                       "this row has %d cells for %d headings, and blanks do not show which; print commas",
                       cells->count, header->width);
    else if (!header->time_count && line_starts_with(*line, '#') && fnmatch("# [!0-9]*", cells->items[0], 0) == 0)
        error_describe(&reader->fault, line->place,
                       "this may be a row or a comment; print a label in quotes, and a comment with fewer cells");
    else if (!tally.faults && check_repeats(reader, header, line->place))
        return LINE_IS_ROW;
    return LINE_IS_BAD_ROW;
}
