#include "runner/command/line.h"

#include "base/alloc.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Of a quoted cell. A stray quote must not swallow the table. */
enum { MOST_LINES = 20 };

struct line line_first(const char *output, const char *source)
{
    return (struct line){output, strcspn(output, "\n"), {source, 1}};
}

struct line line_next(struct line line)
{
    const char *text = line.text + line.length + (line.text[line.length] != 0);
    for (size_t at = 0; at <= line.length; at++)
        line.place.line += line.text[at] == '\n';
    return (struct line){text, strcspn(text, "\n"), line.place};
}

/* A lone quote that is a whole cell is a ditto mark. It becomes a word, so as not to pair with one on the next line. */
static void disarm_ditto(char *text, char separator)
{
    char *quote = strchr(text, '"');
    if (quote && quote == strrchr(text, '"') && (quote[-1] == separator || quote[-1] == ' ') && quote[1] == separator)
        *quote = '\'';
}

/* The cell on each side keeps the reader from taking the line for a comment, and from dropping empty cells. */
static bool split(struct cells *cells, struct line line, char separator)
{
    const char before[] = {'x', separator}, after[] = {separator, 'x'};
    struct error unused;
    text_clear(&cells->copy);
    text_add(&cells->copy, before, sizeof before);
    text_add(&cells->copy, line.text, line.length);
    text_add(&cells->copy, after, sizeof after);
    for (char *at = cells->copy.chars; separator == ' ' && (at = strchr(at, '\t'));)
        *at = ' ';
    disarm_ditto(cells->copy.chars, separator);
    csv_close(&cells->csv);
    csv_open(&cells->csv, cells->copy.chars, line.place);
    cells->csv.separator = separator;
    bool is_whole = csv_next(&cells->csv, &unused) == 0 && cells->csv.count >= 2;
    cells->items = is_whole ? cells->csv.cells + 1 : NULL;
    cells->count = is_whole ? cells->csv.count - 2 : 0;
    return is_whole;
}

void cells_split(struct cells *cells, struct line *line, char separator)
{
    struct line longer = *line;
    for (int lines = 0; lines < MOST_LINES; lines++) {
        if (split(cells, longer, separator)) {
            *line = longer;
            return;
        }
        if (!longer.text[longer.length])
            return;
        longer.length += 1 + strcspn(longer.text + longer.length + 1, "\n");
    }
}

void cells_free(struct cells *cells)
{
    csv_close(&cells->csv);
    text_free(&cells->copy);
}

/* Languages differ in how they write truths, and what is not a finite number. */
static bool read_word(const char *cell, double *value)
{
    static const struct {
        const char *word;
        double value;
    } words[] = {{"nan", NAN},  {"na", NAN},       {"n/a", NAN},          {"#n/a", NAN},    {"nan(ind)", NAN},
                 {"none", NAN}, {"null", NAN},     {"undefined", NAN},    {"missing", NAN}, {"true", 1},
                 {"false", 0},  {"inf", INFINITY}, {"infinity", INFINITY}};
    const char *bare = cell + (*cell == '-' || *cell == '+');
    for (int at = 0; at < COUNT_OF(words); at++) {
        if (strcasecmp(bare, words[at].word) == 0) {
            *value = *cell == '-' ? -words[at].value : words[at].value;
            return true;
        }
    }
    return false;
}

enum cell_kind cells_read(const struct cells *cells, int at, double *value, struct error *err)
{
    char *cell = at < cells->count ? cells->items[at] : NULL;
    *value = NAN;
    if (!cell || !*cell)
        return CELL_IS_EMPTY;
    if (!cell[strspn(cell, "*")] || !cell[strspn(cell, "#")])
        return CELL_IS_TOO_WIDE;
    /* Mending may lengthen a number, so it is done on a copy. */
    char number[400];
    text_fit(number, sizeof number - 8, cell);
    if (csv_mend_number(&cells->csv, number, err))
        return CELL_IS_IN_DOUBT;
    if (number_parse(number, value) || read_word(cell, value))
        return CELL_IS_NUMBER;
    *value = NAN;
    return CELL_IS_WORD;
}
