#include "io/inputs/header.h"

#include "base/number.h"

#include <ctype.h>
#include <string.h>

/* What programs write where a number is missing or not finite. */
static bool is_failed_number(const char *cell)
{
    static const char *const words[] = {"inf", "infinity", "none", "?"};
    bool is_label = *cell == '#' && isdigit((unsigned char)cell[1]);
    return (*cell == '#' && !is_label) || cell_is_gap(cell) ||
           headings_match(NAMES_OF(words), cell + (*cell == '-' || *cell == '+')) >= 0;
}

bool header_is_value(const char *cell)
{
    return !cell[strspn(cell, "+-.,0123456789eE")]
               ? !isalpha((unsigned char)*cell)
               : cell_is_truth(cell) || is_failed_number(cell) || csv_is_number(cell);
}

/* Whether the cells from `first` on are one prefix with numbers that count from 0 or 1. Gives the prefix's length. */
static bool counts_up(const struct csv *csv, int first, size_t *prefix)
{
    uint64_t start, number;
    if (first >= csv->count)
        return false;
    const char *model = csv->cells[first];
    *prefix = strcspn(model, "0123456789+-., ");
    if (!number_parse_count(model + *prefix, &start) || start > 1)
        return false;
    for (int at = first; at < csv->count; at++)
        if (strncmp(csv->cells[at], model, *prefix) != 0 || !number_parse_count(csv->cells[at] + *prefix, &number) ||
            number != start++)
            return false;
    return true;
}

bool header_take(struct header *above, const struct table_rows *rows)
{
    static const char *const corners[] = {"id", "index", "row", "y"};
    struct csv row = rows->csv;
    const struct csv *csv = &row;
    int first_filled = 0, numbers = 0;
    size_t prefix = 0;
    if (csv->count == 0)
        return false;
    while (!*csv->cells[first_filled])
        first_filled++;
    bool has_remarks = row.count > first_filled + 1 && headings_is_remark(row.cells[row.count - 1]);
    row.count -= has_remarks;
    bool has_corner = headings_is_index(csv->cells[0]) || headings_match(NAMES_OF(corners), csv->cells[0]) >= 0;
    bool is_serial = counts_up(csv, 0, &prefix) && prefix;
    bool is_serial_after_corner = !is_serial && counts_up(csv, 1, &prefix) &&
                                  (has_corner || (prefix && csv->count > 2 && !header_is_value(csv->cells[0])));
    is_serial |= is_serial_after_corner;
    bool is_named_by_r = csv->starts_quoted && csv->quoted_count == 1 && csv->count == above->count + 1 && above->line;
    if (!is_serial &&
        (is_named_by_r || header_is_value(csv->cells[first_filled]) || rows_is_missing(rows, first_filled)))
        return false;
    for (int at = first_filled; at < csv->count; at++)
        numbers += header_is_value(csv->cells[at]) || strspn(csv->cells[at], "+-.0123456789");
    *above = (struct header){.line = csv->place.line,
                             .count = csv->count,
                             .word = csv->cells[first_filled],
                             .has_index = is_serial_after_corner || (has_corner && csv->count > 1),
                             .is_serial = is_serial,
                             .has_remarks = has_remarks,
                             .is_like_data = !is_serial && numbers > 0};
    return true;
}

int header_align(const struct header *above, const struct table_rows *rows, int *skipped)
{
    struct csv row = rows->csv;
    const struct csv *csv = &row;
    /* The remark may have several cells, or none. */
    while (above->has_remarks && row.count > above->count && !header_is_value(row.cells[row.count - 1]))
        row.count--;
    /* Empty cells under headings are cells, with no value. */
    if (above->is_serial && row.count < above->count && row.width >= above->count)
        row.count = above->count;
    /* R's write.table() puts a row name first, under no heading, and unless told otherwise quotes it alone. */
    bool is_quoted_alone = csv->starts_quoted && csv->quoted_count == 1 && csv->count > 1;
    bool is_under_nothing = above->is_serial && !above->has_index && csv->count == above->count + 1;
    bool has_row_name = ((is_quoted_alone || is_under_nothing) && strcmp(csv->cells[0], "1") == 0) ||
                        (is_quoted_alone && csv->count == above->count + 1);
    *skipped = has_row_name || (above->has_index && csv->count == above->count);
    if (above->is_serial && csv->count != above->count && !(is_under_nothing && has_row_name))
        return error_at(rows->err, csv->place, "this row has %d cell%s, but line %d has headings for %d", csv->count,
                        text_plural((unsigned)csv->count), above->line, above->count);
    return 0;
}
