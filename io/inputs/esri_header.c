#include "io/inputs/esri_header.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/csv_lines.h"
#include "formats/headings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[ESRI_KEYS] = {"ncols",     "nrows",     "nodata_value", "xllcorner", "yllcorner",
                                             "xllcenter", "yllcenter", "cellsize",     "dx",        "dy"};

/* The key and its value may be parted by any separator, and the value may have a decimal comma. */
static int read_line(const char *line, size_t length, struct esri_header *header, double *value)
{
    char row[128] = {0}, *rest;
    memcpy(row, line, smaller(length, sizeof row - 1));
    char *key = strtok_r(row, " \t,;\"", &rest),
         *cell = key ? strtok_r(rest + strspn(rest, " \t,;\""), " \t;\"", &rest) : NULL;
    if (!cell)
        return -1;
    for (size_t end = strlen(cell); end && cell[end - 1] == ','; end--)
        cell[end - 1] = 0;
    struct error unused;
    if (csv_mend_number(&(struct csv){0}, cell, &unused) || !number_parse(cell, value))
        *value = NAN;
    int found = headings_match(NAMES_OF(names), key);
    if (found == ESRI_NO_DATA && isnan(*value))
        text_fit(header->no_data, sizeof header->no_data, cell);
    return found;
}

/* After DSAA come the two sizes, and the ranges of x, y and the cells, each pair on a line. */
static int take_surfer_header(char *text, const char *path, struct esri_header *header, struct error *err)
{
    enum { SIZES_LINE = 2, LINES = 5 };
    char *end = text;
    for (int line = 1; line <= LINES; line++, end += line_after(end) - end) {
        if (line > 1 && csv_shape_of(end, ' ').numbers != 2 && csv_shape_of(end, '\t').numbers != 2)
            return error_at(err, ((struct place){path, line}), "this line of a Surfer grid's header needs two numbers");
        for (int key = ESRI_COLUMNS; key <= ESRI_ROWS && line == SIZES_LINE; key++) {
            header->keys[key].value = strtod(end, &end);
            header->keys[key].line = line;
        }
    }
    header->keys[ESRI_NO_DATA].value = 1.70141e38;
    header->keys[ESRI_NO_DATA].line = 1;
    header->is_there = true;
    for (; text < end; text++)
        *text = *text == '\n' ? '\n' : ' ';
    return 0;
}

int esri_take_header(char *text, const char *path, struct esri_header *header, struct error *err)
{
    if (strncmp(text, "DSAA", 4) == 0 && text[4 + strspn(text + 4, " \t")] == '\n')
        return take_surfer_header(text, path, header, err);
    for (int line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        if (strspn(text, " \t,;\"") < length && !csv_is_comment(text) && *text != '`') {
            double value;
            int key = read_line(text, length, header, &value);
            if (key < 0 || (key > ESRI_ROWS && !header->is_there))
                break;
            if (key <= ESRI_ROWS && isnan(value))
                return error_at(err, ((struct place){path, line}), "%s must be a whole number", names[key]);
            header->keys[key].value = value;
            header->keys[key].line = line;
            header->is_there = true;
            memset(text, ' ', length);
        }
        text += length + (text[length] != 0);
    }
    return 0;
}

bool esri_has_decimal_commas(const char *cells)
{
    cells += strspn(cells, " \n");
    const char *end = cells + strspn(cells, "+-0123456789,eE");
    return end > cells && isdigit((unsigned char)end[-1]) && *end == ' ' && strspn(end + 1, "+-0123456789");
}

bool esri_rewrap(const struct esri_header *header, char *cells)
{
    double columns = header->keys[ESRI_COLUMNS].value, rows = header->keys[ESRI_ROWS].value;
    size_t count = 0, lines = 0;
    cells += strspn(cells, " \n");
    if (!(columns >= 1 && rows >= 1) || columns != floor(columns) || rows != floor(rows) ||
        csv_shape_of(cells, ' ').cells == columns || strpbrk(cells, "#\"\t;"))
        return false;
    for (const char *at = cells; *at; count++) {
        at += strcspn(at, " \n");
        size_t gap = strspn(at, " \n");
        lines += !at[gap] || memchr(at, '\n', gap);
        at += gap;
    }
    /* A line for each column is more likely a header that has the two sizes the wrong way round. */
    if ((double)count != columns * rows || ((double)lines == columns && csv_shape_of(cells, ' ').cells == rows))
        return false;
    for (count = 1; *cells; count++) {
        cells += strcspn(cells, " \n");
        size_t gap = strspn(cells, " \n");
        memset(cells, ' ', gap);
        if (gap && count % (size_t)columns == 0)
            *cells = '\n';
        cells += gap;
    }
    return true;
}

int esri_check_size(const struct esri_header *header, const struct input_table *table, const char *path,
                    struct error *err)
{
    const uint32_t sizes[] = {[ESRI_COLUMNS] = table->width, [ESRI_ROWS] = table->height};
    for (int key = 0; key < COUNT_OF(sizes); key++)
        if (header->keys[key].line && header->keys[key].value != sizes[key])
            return error_at(err, ((struct place){path, header->keys[key].line}),
                            "%s is %s, but the cells make %u by %u; check that the file is whole, with a row to a line",
                            names[key], number_text(header->keys[key].value).text, table->width, table->height);
    return 0;
}
