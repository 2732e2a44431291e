/* Data whose columns are found by their headings. */
#include "io/inputs/data_reader.h"

#include "io/inputs/labels.h"

#include <string.h>

static int hold_rows(struct data_reader *reader, struct headings *headings)
{
    struct table_rows *rows = &reader->rows;
    int rc;
    while ((rc = rows_next(rows)) == 0 && rows->csv.count)
        if ((rc = headings_align(headings, &rows->csv, rows->err)) || (rc = rows_check_length(rows, headings)) ||
            (rc = data_reader_hold(reader)))
            return rc;
    if (rc == 0 && reader->held_count == 0)
        return error_at(rows->err, headings->place, "the table has headings but no rows");
    return rc ? rc : headings_finish(headings, true, rows->err);
}

static bool may_be_labels(const struct headings *headings, const struct heading *column)
{
    return column->meaning < 0 && column->words && !headings_is_remark(column->text) &&
           headings_match(headings->ignored, column->text) < 0;
}

/* The column that has the axis's name, or else a column of words or numbers that fit the axis, or else the rows' names.
 * Other words are taken for labels in the end, since the rows may be in any order for all that can be told. */
static struct names find_labels(struct data_reader *reader, const struct headings *headings)
{
    const struct data_side *side = &reader->sides[0];
    struct names labels = {0}, index = {0};
    if (!side->axis)
        return labels;
    int named = headings_column(headings, names_find(headings->names, side->axis));
    if (named >= 0)
        return data_reader_column(reader, reader->held, reader->held_count, headings->first + named);
    for (int at = headings->count; at-- > 0;) {
        if (!may_be_labels(headings, &headings->columns[at]))
            continue;
        labels = data_reader_column(reader, reader->held, reader->held_count, headings->first + at);
        if (labels_match(side->labels, labels, NULL))
            return labels;
    }
    for (int at = 0; at < headings->count; at++) {
        const struct heading *column = &headings->columns[at];
        if (column->meaning >= 0 || headings_match(headings->ignored, column->text) >= 0)
            continue;
        struct names numbers = data_reader_column(reader, reader->held, reader->held_count, headings->first + at);
        if (!labels_count_up(numbers) && labels_match(side->labels, numbers, NULL))
            return numbers;
    }
    const struct heading *first = headings->columns;
    if (headings->first || (first->meaning < 0 && headings_match(headings->ignored, first->text) < 0))
        index = data_reader_column(reader, reader->held, reader->held_count, 0);
    bool is_index = headings->first || headings_is_index(first->text);
    if (!labels_count_up(index) && labels_match(side->labels, index, NULL))
        return index;
    return labels.count || !is_index ? labels : index;
}

static int read_under_headings(struct data_reader *reader, struct headings *headings, struct names columns)
{
    struct table_rows *rows = &reader->rows;
    int rc = headings_find(headings, &rows->csv, "column", rows->err);
    if (rc || (rc = headings_read(headings, &rows->csv, rows->err)))
        return rc;
    for (int at = 0; at < columns.count; at++)
        if (headings_column(headings, at) < 0)
            return data_reader_refuse_shape(reader, arena_printf(&reader->arena, "no column %s", names_at(columns, at)),
                                            "");
    /* The meaning after those of the columns is the axis's, whose cells are labels. */
    int first = headings->columns->meaning;
    rows->csv.first_column = first < 0 || first >= columns.count ? FIRST_COLUMN_LABELS : FIRST_COLUMN_VALUES;
    if ((rc = hold_rows(reader, headings)))
        return rc;
    int height = reader->held_count, *cells = arena_zeroed(&reader->arena, (size_t)columns.count, sizeof *cells);
    if (reader->sides[0].axis && reader->sides[0].labels.count != height)
        return data_reader_refuse_shape(
            reader, arena_printf(&reader->arena, "%d row%s", height, text_plural((unsigned)height)), "");
    for (int at = 0; at < columns.count; at++)
        cells[at] = headings->first + headings_column(headings, at);
    const int *order;
    rc = data_reader_order(reader, &reader->sides[0], find_labels(reader, headings), height, "rows", &order);
    return rc ? rc : data_reader_fill(reader, reader->held, order, height, cells, columns.count, columns);
}

int data_read_columns(struct data_reader *reader, struct names columns)
{
    const char *axis = reader->sides[0].axis;
    const char **names = arena_zeroed(&reader->arena, (size_t)columns.count + 1, sizeof *names);
    for (int at = 0; at < columns.count; at++)
        names[at] = names_at(columns, at);
    names[columns.count] = axis;
    int optional = axis && names_find(columns, axis) < 0;
    struct headings headings = {.names = NAMES(names, columns.count + optional),
                                .ignored = reader->rows.options->keys.ignore,
                                .optional = optional};
    data_reader_rewind(reader);
    int rc = read_under_headings(reader, &headings, columns);
    headings_free(&headings);
    return rc;
}
