/* Telling a comment from a row whose first cell starts with #, where the line has the shape of a row. A row that is
 * commented out and one that is labelled "# 1" look the same, so the first cells of the other rows have to show it. */
#include "formats/csv_lines.h"

#include "formats/headings.h"

#include <ctype.h>

enum { ROWS_SURVEYED = 64, CELLS_SURVEYED = 64 };

/* The start of a line, cut up. */
struct sample {
    char first[64];
    int cells, numbers, words; /* the last two leave out the first cell */
};

static const char *copy_cell(const char *line, char separator, char *cell, size_t size)
{
    size_t length = 0;
    line += strspn(line, separator == '\t' ? " " : " \t");
    bool is_quoted = *line == '"' && line[1 + strcspn(line + 1, "\"\n")] == '"';
    for (line += is_quoted; *line && *line != '\n' && (is_quoted || *line != separator); line++) {
        if (*line == '"')
            is_quoted = false;
        else if (length + 1 < size)
            cell[length++] = *line;
    }
    while (length && isblank((unsigned char)cell[length - 1]))
        length--;
    cell[length] = 0;
    return line;
}

static bool is_value(const char *cell)
{
    return csv_is_number(cell) || cell_is_truth(cell);
}

static struct sample sample_of(const char *line, char separator)
{
    struct sample sample = {.cells = 1};
    line = copy_cell(line, separator, sample.first, sizeof sample.first);
    while (*line && *line != '\n') {
        char cell[sizeof sample.first];
        line = copy_cell(line + 1, separator, cell, sizeof cell);
        if ((!*cell && separator == ' ') || sample.cells++ > CELLS_SURVEYED || cell_is_gap(cell))
            continue;
        ++*(is_value(cell) ? &sample.numbers : &sample.words);
    }
    return sample;
}

/* Or a range, such as 0-17. */
static bool is_like_a_date(const char *cell)
{
    return isdigit((unsigned char)*cell) && !is_value(cell) && strpbrk(cell, "-/.: ");
}

static void count_first_cell(struct csv_survey *survey, const char *cell)
{
    survey->values += is_value(cell);
    survey->dates += is_like_a_date(cell);
    survey->blanks += cell_is_gap(cell);
    survey->labels += !is_value(cell) && !is_like_a_date(cell) && !cell_is_gap(cell) && !cell_is_total(cell);
}

void csv_survey(struct csv *csv)
{
    struct csv_survey *survey = &csv->survey;
    *survey = (struct csv_survey){.first_row_line = csv->next_line};
    int rows = 0, number = csv->next_line;
    for (const char *line = strchr(csv->rest, '#') ? csv->rest : ""; *line && rows < ROWS_SURVEYED;
         line = line_after(line), number++) {
        const char *start = line + strspn(line, " \t");
        survey->numbered += *start == '#' && isdigit((unsigned char)start[1]);
        if (!*start || *start == '\n' || *start == '#')
            continue;
        struct sample sample = sample_of(line, csv->separator);
        survey->cells = survey->cells ? survey->cells : sample.cells;
        if (!sample.numbers) {
            survey->first_row_line = rows ? survey->first_row_line : number + 1;
            continue;
        }
        survey->fewest_numbers =
            rows && survey->fewest_numbers < sample.numbers ? survey->fewest_numbers : sample.numbers;
        survey->cells = rows++ && survey->cells < sample.cells ? survey->cells : sample.cells;
        survey->most_words = sample.words > survey->most_words ? sample.words : survey->most_words;
        count_first_cell(survey, sample.first);
    }
}

bool csv_is_as_wide_as_a_row(const struct csv *csv, const char *line)
{
    const struct sample sample = sample_of(line, csv->separator);
    int fewest = csv->survey.cells ? csv->survey.cells : sample.cells;
    /* Between blanks, the # of "# two words" is a cell of its own. */
    if (csv->separator == ' ' && !sample.first[strspn(sample.first, "#")] && !sample.numbers)
        return false;
    return sample.cells > 1 && (sample.cells == csv->width || sample.cells == fewest ||
                                (sample.cells > fewest && sample.cells <= csv->widest));
}

enum line_use csv_weigh_comment(const struct csv *csv, const char *line)
{
    const struct csv_survey *survey = &csv->survey;
    bool is_unused = csv->first_column == FIRST_COLUMN_LABELS;
    int words = survey->labels + survey->dates, others = survey->values + words + survey->blanks;
    bool holds_values = survey->values ? survey->values >= words : !words && !survey->numbered;
    if (csv->first_column == FIRST_COLUMN_VALUES || !csv_is_as_wide_as_a_row(csv, line) ||
        (!is_unused && (csv->place.line < survey->first_row_line || holds_values)))
        return LINE_COMMENT;
    const struct sample sample = sample_of(line, csv->separator);
    if (!sample.numbers || (sample.words > survey->most_words && sample.numbers < survey->fewest_numbers))
        return LINE_COMMENT;
    const char *rest = sample.first + strspn(sample.first, "# ");
    if (is_value(rest) ? survey->values && !words : is_like_a_date(rest) && survey->dates && !survey->labels)
        return LINE_COMMENT;
    /* Every row is numbered in this way. */
    return !others && *rest && !rest[strspn(rest, "0123456789")] ? LINE_ROW : LINE_IN_DOUBT;
}
