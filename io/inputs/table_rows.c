#include "io/inputs/table_rows.h"

#include "base/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rows_init(struct table_rows *rows, const char *text, const struct table_options *options, struct error *err)
{
    *rows = (struct table_rows){.options = options, .err = err};
    text_puts(&rows->copy, text);
    for (; *text; text++)
        rows->most += *text != '\n' && (text[1] == '\n' || !text[1]);
}

void rows_open(struct table_rows *rows, struct place start)
{
    csv_open(&rows->csv, rows->copy.chars, start);
    rows->csv.hash_rule = file_keys_hash_rule(&rows->options->keys);
}

void rows_take_headings(struct table_rows *rows, const struct headings *headings)
{
    rows->csv.first_column = headings->columns->meaning < 0 ? FIRST_COLUMN_LABELS : FIRST_COLUMN_VALUES;
}

void rows_close(struct table_rows *rows)
{
    csv_close(&rows->csv);
    text_free(&rows->copy);
}

int rows_next(struct table_rows *rows)
{
    struct csv *csv = &rows->csv;
    int rc = csv_next(csv, rows->err);
    /* Its banner would pass for a title, and its sizes and coordinates for cells. */
    if (rc == 0 && csv->place.line == 1 && strncasecmp(rows_cell(rows, 0), "%%MatrixMarket", 14) == 0)
        return error_at(rows->err, csv->place,
                        "Matrix Market files are read only as edge lists; write this as a table");
    if (rc == 0 && csv->gap_line)
        return error_at(rows->err, ((struct place){csv->place.source, csv->gap_line}),
                        "column 1 is empty; write a number, or delete the row");
    return rc;
}

const char *rows_cell(const struct table_rows *rows, int at)
{
    return at < rows->csv.count ? rows->csv.cells[at] : "";
}

/* Most cells of a large file are a few digits, which need neither mending nor strtod(). */
static bool parse_digits(const char *cell, double *value)
{
    uint64_t whole = 0;
    int length = 0;
    for (; length < 15 && cell[length] >= '0' && cell[length] <= '9'; length++)
        whole = 10 * whole + (uint64_t)(cell[length] - '0');
    *value = (double)whole;
    return length && !cell[length];
}

/* Of a cell that is not a number, such as 1,200.5 or 1 200. */
static bool has_thousands_marks(const char *cell)
{
    cell += *cell == '-' || *cell == '+';
    size_t whole = strspn(cell, "0123456789");
    return whole >= 1 && whole <= 3 && cell[whole] && !cell[strspn(cell, "0123456789,.' ")] &&
           strspn(cell + whole + 1, "0123456789") == 3;
}

/* Gives NaN for what is not a finite number. */
static int read_number(const struct table_rows *rows, int at, const char *what, double *value)
{
    const struct csv *csv = &rows->csv;
    if (!*rows_cell(rows, at))
        return error_at(rows->err, csv->place, "column %d is empty; write a number there (%s)", at + 1, what);
    if (parse_digits(csv->cells[at], value))
        return 0;
    int rc = csv_mend_number(csv, csv->cells[at], rows->err);
    if (rc == 0 && !number_parse(csv->cells[at], value))
        *value = NAN;
    if (rc == 0 && isnan(*value) && has_thousands_marks(csv->cells[at]))
        return error_at(rows->err, csv->place, "'%.40s' in column %d seems to mark its thousands; write it without",
                        csv->cells[at], at + 1);
    return rc == 0 && isnan(*value) ? csv_refuse_percentage(csv, csv->cells[at], rows->err) : rc;
}

/* What a value of this field must be, or NULL if it is one. */
static const char *misfit(const struct drove_state_field *field, double value)
{
    static const struct {
        double least, most;
        bool is_whole;
        const char *words;
    } types[] = {
        /* The largest double that rounds to a finite float, as the largest float does when printed to nine digits. */
        [DROVE_FIELD_FLOAT] = {-0x1.fffffefffffffp127, 0x1.fffffefffffffp127, false,
                               "a finite number within 3.4e38 of 0"},
        [DROVE_FIELD_DOUBLE] = {-INFINITY, INFINITY, false, "a finite number"},
        [DROVE_FIELD_INT] = {INT32_MIN, INT32_MAX, true, "a whole number from -2147483648 to 2147483647"},
        [DROVE_FIELD_BYTE] = {0, UINT8_MAX, true, "a whole number from 0 to 255"},
    };
    bool fits = value >= types[field->type].least && value <= types[field->type].most &&
                (!types[field->type].is_whole || value == trunc(value));
    return fits ? NULL : types[field->type].words;
}

int rows_value(const struct table_rows *rows, int at, const struct drove_state_field *field, double *value)
{
    int rc = read_number(rows, at, field->name, value);
    if (rc)
        return rc;
    const char *cell = rows->csv.cells[at];
    if (isnan(*value) && cell_is_truth(cell))
        *value = strcasecmp(cell, "true") == 0;
    const char *wanted = misfit(field, *value);
    if (!wanted)
        return 0;
    return error_at(rows->err, rows->csv.place, "'%.40s' in column %d is not a value of %s; write %s%s", cell, at + 1,
                    field->name, wanted,
                    *cell == '#' ? "" : ", or list it under the key missing if it stands for no value");
}

bool rows_is_missing(const struct table_rows *rows, int at)
{
    const char *cell = rows_cell(rows, at);
    struct names codes = rows->options->keys.missing;
    if (cell_is_gap(cell))
        return true;
    struct error unused;
    double value;
    if (codes.count == 0 || csv_mend_number(&rows->csv, rows->csv.cells[at], &unused) || !number_parse(cell, &value))
        value = NAN;
    return missing_lists(codes, cell, value);
}

int rows_datum(const struct table_rows *rows, int at, const struct drove_state_field *field,
               struct missing_watch *watch, double *value)
{
    *value = NAN;
    if (rows_is_missing(rows, at))
        return 0;
    int rc = rows_value(rows, at, field, value);
    if (rc == 0)
        missing_watch(watch, &rows->options->keys, *value, rows->csv.place.line);
    return rc;
}

int rows_fill(const struct table_rows *rows, int at, const struct drove_state_field *field, double *value)
{
    const struct file_keys *keys = &rows->options->keys;
    const char *cell = rows_cell(rows, at), *wanted = misfit(field, keys->nodata);
    *value = keys->nodata;
    if (!keys->has_nodata && !*cell)
        return error_at(rows->err, rows->csv.place,
                        "column %d is empty; write a number there (%s), or give such cells one with the key nodata",
                        at + 1, field->name);
    if (!keys->has_nodata)
        return error_at(
            rows->err, rows->csv.place,
            "'%.40s' in column %d is NODATA, not a value of %s; give such cells one with the key nodata, as "
            "in { file = \"%.200s\", nodata = 0 }",
            cell, at + 1, field->name, rows->csv.place.source);
    if (wanted)
        return error_at(rows->err, rows->csv.place, "nodata is %s, which is not a value of %s; write %s",
                        number_text(keys->nodata).text, field->name, wanted);
    return 0;
}

int rows_whole(const struct table_rows *rows, int at, const char *what, uint32_t most, uint32_t *whole)
{
    double value;
    int rc = read_number(rows, at, what, &value);
    if (rc)
        return rc;
    if (!(value >= 0 && value <= most && value == trunc(value)))
        return error_at(rows->err, rows->csv.place,
                        "'%.40s' in column %d is not a %s; number the %ss with whole numbers from 0 to %u",
                        rows->csv.cells[at], at + 1, what, what, most);
    *whole = (uint32_t)value;
    return 0;
}

int rows_check_length(const struct table_rows *rows, const struct headings *headings)
{
    const struct csv *csv = &rows->csv;
    int needed = headings->count;
    /* A remark may be left out, but a number could have been any column's. */
    while (needed && headings->columns[needed - 1].meaning < 0 && !headings->columns[needed - 1].numbers &&
           headings_is_remark(headings->columns[needed - 1].text))
        needed--;
    if (csv->separator == ' ' && csv->count - headings->first < needed)
        return error_at(rows->err, csv->place,
                        "this row is short, and blanks cannot show which value is left out; write NA for it");
    return 0;
}

bool rows_holds(const struct table_rows *rows, int at, uint64_t expected)
{
    uint64_t count;
    return number_parse_count(rows_cell(rows, at), &count) && count == expected;
}

void rows_warn(const struct table_rows *rows, int line, const char *format, ...)
{
    char words[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    text_printf(rows->options->warnings, "%s:%d: %s\n", rows->csv.place.source, line, words);
}

int rows_doubt(const struct table_rows *rows, int line, const char *format, ...)
{
    if (rows->options->keys.is_recorded)
        return 0;
    char words[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    return error_at(rows->err, ((struct place){rows->csv.place.source, line}), "%s", words);
}
