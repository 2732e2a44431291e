/* Vectors and matrices, which may or may not have a row and a column of labels. Labels that are numbers could be data,
 * so they are taken for labels only where the file's form or the declared shape shows it, and otherwise a key must say.
 */
#include "io/inputs/data_reader.h"

#include "io/inputs/header.h"
#include "io/inputs/labels.h"

#include <string.h>

struct array_file {
    struct data_reader *reader;
    const struct data_side *down, *across;
    const struct held_row *header; /* or NULL */
    const struct held_row *body;
    int height, width; /* the second counts any labels */
    bool has_index;
};

/* A mistyped number, such as 1.2.3, is not one. */
static bool is_word(const char *cell)
{
    return !header_is_value(cell) && !strchr("+-.0123456789", *cell);
}

/* Such as 0-17 and 65+ too. */
static bool is_label(const char *cell)
{
    return !header_is_value(cell) || (*cell && strpbrk(cell + 1, "+-") && !csv_is_number(cell));
}

static bool are_labels(struct names cells)
{
    for (int at = 0; at < cells.count; at++)
        if (!is_label(names_at(cells, at)))
            return false;
    return cells.count > 0;
}

static struct names cells_from(const struct held_row *row, int first)
{
    return NAMES(row->cells + first, row->count - first);
}

static bool are_labels_of(const struct data_side *side, struct names cells)
{
    return side->axis && labels_match(side->labels, cells, NULL);
}

static bool is_row_of_labels(const struct held_row *row)
{
    if (row->count == 1)
        return is_word(row->cells[0]);
    return are_labels(cells_from(row, 1)) && (!*row->cells[0] || is_label(row->cells[0]));
}

/* Above two columns, a lone word may be R's heading of the second. Above one, it may be a number that is mistyped,
 * unless a blank line sets it apart. */
static bool is_title(const struct held_row *row)
{
    const struct held_row *next = row + 1;
    if (row->count > 1 || !is_word(row->cells[0]))
        return false;
    if (next->count == 1)
        return next->line > row->line + 1 && is_word(next->cells[0]);
    return next->count > 2 || is_row_of_labels(next) || !*next->cells[0];
}

static void pass_titles(struct array_file *file)
{
    for (; file->height > 1 && is_title(file->body); file->height--)
        file->body++;
}

/* Such as "about 12", or digits of another script. */
static bool is_like_a_number(const char *cell)
{
    const char *blank = strrchr(cell, ' ');
    return (blank && csv_is_number(blank + 1)) || strncmp(cell, "\xEF\xBC", 2) == 0;
}

/* Whether a vector lies along a row. */
static bool is_wide(const struct array_file *file)
{
    const struct held_row *first = file->body, *last = first + file->height - 1;
    if (file->height > 2 || last->count != 2)
        return file->height <= 2 && last->count > 2;
    return file->height == 1 ? !is_label(last->cells[0]) : are_labels_of(file->down, cells_from(first, 0));
}

static int doubt(const struct array_file *file, const char *what, const char *key)
{
    return error_at(file->reader->rows.err, ((struct place){file->reader->input->path, file->body->line}),
                    "the first %s may be labels or data; say which with the key %s = true or %s = false", what, key,
                    key);
}

static int find_header(const struct array_file *file, bool *has_header)
{
    const struct held_row *row = file->body;
    const struct names all = cells_from(row, 0), rest = cells_from(row, 1);
    int wanted = file->down->labels.count;
    bool has_corner = headings_is_index(row->cells[0]), is_spare = file->height == wanted + 1;
    bool fits_axis = are_labels_of(file->across, all) || are_labels_of(file->across, rest);
    bool is_like_index =
        rest.count > 1 && labels_match(data_reader_column(file->reader, row + 1, file->height - 1, 0), rest, NULL);
    bool is_numbered = labels_count_up(all) && (row->starts_quoted || *row->cells[0] == '0');
    if (!wanted && row->count == 1 && is_like_a_number(row->cells[0]))
        return doubt(file, "row", "header");
    *has_header = is_row_of_labels(row) || (has_corner && (labels_count_up(rest) || fits_axis || is_like_index)) ||
                  (is_label(row->cells[0]) && is_like_index) ||
                  (is_spare && row->count > 1 && (fits_axis || is_numbered || is_like_index));
    return !*has_header && !wanted && (is_numbered || fits_axis) ? doubt(file, "row", "header") : 0;
}

static int find_index(struct array_file *file)
{
    const struct held_row *header = file->header;
    const struct names column = data_reader_column(file->reader, file->body, file->height, 0);
    int wanted = file->across->labels.count;
    /* Beside a comma, a bare number could be the whole part of a decimal. */
    bool is_own_cell = file->reader->rows.csv.separator != ',' || file->body->starts_quoted;
    bool has_corner = header && header->count == file->width;
    bool is_like_labels = labels_count_up(column) || are_labels_of(file->down, column);
    bool is_named =
        has_corner && ((file->down->axis && headings_match(NAMES(&file->down->axis, 1), header->cells[0]) == 0) ||
                       (file->width > 2 && labels_match(cells_from(header, 1), column, NULL)));
    file->has_index =
        file->width > 1 && (are_labels(column) || is_named || (has_corner && headings_is_index(header->cells[0])) ||
                            (header && header->count == file->width - 1 && is_own_cell) ||
                            (file->width == wanted + 1 && is_like_labels && (has_corner || is_own_cell || wanted > 1)));
    return !file->has_index && !wanted && file->width > 1 && file->height > 1 && is_like_labels
               ? doubt(file, "column", "index")
               : 0;
}

static int find_labels(struct array_file *file)
{
    const struct file_keys *keys = &file->reader->rows.options->keys;
    bool has_header = keys->header == SAID_YES;
    int rc = keys->header == UNSAID ? find_header(file, &has_header) : 0;
    if (rc)
        return rc;
    file->header = has_header ? file->body++ : NULL;
    file->height -= has_header;
    if (file->height == 0)
        return data_reader_refuse_shape(file->reader, "labels but no numbers", "");
    for (const struct held_row *row = file->body - has_header; row < file->body + file->height; row++)
        file->width = row->count > file->width ? row->count : file->width;
    file->has_index = keys->index == SAID_YES;
    return keys->index == UNSAID ? find_index(file) : 0;
}

static int check_shape(const struct array_file *file)
{
    struct data_reader *reader = file->reader;
    int width = file->width - file->has_index, rows = file->down->labels.count, columns = file->across->labels.count;
    for (const struct held_row *row = file->body; row < file->body + file->height; row++)
        if (row->count < file->width && (reader->rows.csv.separator == ' ' || !reader->rows.options->keys.has_nodata))
            return error_at(reader->rows.err, ((struct place){reader->input->path, row->line}),
                            "this row has %d number%s, and another row or the header has %d; give each row as many",
                            row->count - file->has_index, text_plural((unsigned)(row->count - file->has_index)), width);
    if (width == 0 || (rows && rows != file->height) || (columns && columns != width))
        return data_reader_refuse_shape(
            reader,
            arena_printf(&reader->arena, "%d row%s by %d column%s", file->height, text_plural((unsigned)file->height),
                         width, text_plural((unsigned)width)),
            (!file->header && rows && file->height == rows + 1) || (!file->has_index && columns && width == columns + 1)
                ? "; if its first row or column is labels, give the key header = true or index = true"
                : "");
    if (file->header && file->header->count < width)
        return error_at(reader->rows.err, ((struct place){reader->input->path, file->header->line}),
                        "this row has labels for %d of the %d columns; give each one, or delete the row",
                        file->header->count, width);
    return 0;
}

/* With no axis or labels to count the columns, a last one that is empty looks like a separator at each row's end. */
static int check_last_column(const struct array_file *file)
{
    bool ends_empty = !file->header && !file->across->labels.count && file->reader->data->form == DROVE_DATA_MATRIX;
    for (const struct held_row *row = file->body; row < file->body + file->height; row++)
        ends_empty &= row->ends_empty;
    if (!ends_empty || file->reader->rows.options->keys.trim == SAID_YES)
        return 0;
    return error_at(file->reader->rows.err, ((struct place){file->reader->input->path, file->body->line}),
                    "every row ends in an empty cell; fill in that column, or leave it out with the key trim = true");
}

static bool is_reordered(const int *order, int count)
{
    for (int at = 0; at < count; at++)
        if (order[at] != at)
            return true;
    return false;
}

/* The rows and columns of a square matrix are usually the same things, and then both orders matter. */
static int check_square(const struct array_file *file, const struct names labels[2], const int *const orders[2])
{
    struct data_reader *reader = file->reader;
    const struct data_side *down = file->down, *across = file->across;
    if (reader->rows.options->keys.in_order == SAID_YES || down->axis != across->axis)
        return 0;
    int *order = arena_zeroed(&reader->arena, (size_t)file->height, sizeof *order);
    if (!down->axis && labels_match(labels[0], labels[1], order) && is_reordered(order, labels[0].count))
        return error_at(reader->rows.err, reader->input->place,
                        "the rows and columns of %s have the same labels in different orders; sort them alike, or give "
                        "the key in_order = true to take them as they come",
                        reader->input->path);
    for (int side = 0; side < 2 && down->axis; side++)
        if (is_reordered(orders[side], file->height) && !are_labels_of(down, labels[!side]))
            return error_at(reader->rows.err, reader->input->place,
                            "the %s of %s are not in the order of the axis %s, and nothing says what order the %s are "
                            "in; label those too",
                            side ? "columns" : "rows", reader->input->path, down->axis, side ? "rows" : "columns");
    return 0;
}

static int read_numbers(const struct array_file *file)
{
    static const char *const words[] = {"rows", "columns"};
    struct data_reader *reader = file->reader;
    const struct data_side *sides[] = {file->down, file->across};
    const int counts[] = {file->height, file->width - file->has_index}, *orders[2];
    const struct names none = {0},
                       labels[] = {file->has_index ? data_reader_column(reader, file->body, file->height, 0) : none,
                                   file->header ? cells_from(file->header, file->header->count - counts[1]) : none};
    int rc = 0;
    for (int side = 0; side < 2 && rc == 0; side++) {
        if (!sides[side]->axis && labels[side].count > 1 && cell_is_total(names_at(labels[side], counts[side] - 1)))
            return error_at(reader->rows.err, reader->input->place,
                            "the last of the %s of %s seems to hold totals; delete it, or give it another label",
                            words[side], reader->input->path);
        rc = data_reader_order(reader, sides[side], labels[side], counts[side], words[side], &orders[side]);
    }
    if (rc || (rc = check_square(file, labels, orders)))
        return rc;
    int *cells = arena_zeroed(&reader->arena, (size_t)counts[1], sizeof *cells);
    for (int at = 0; at < counts[1]; at++)
        cells[at] = file->has_index + orders[1][at];
    return data_reader_fill(reader, file->body, orders[0], counts[0], cells, counts[1], NAMES(&reader->data->name, 1));
}

/* The heading of a vector that is one column of a table, or NULL: its own name, or else that of the only column which
 * is not words. */
static const char *find_heading(const struct array_file *file)
{
    const struct held_row *header = file->body;
    const char *heading = NULL, *name = file->reader->data->name;
    int candidates = 0;
    for (int at = 0; at < header->count && header->count > 1 && file->height > 1; at++) {
        if (headings_match(NAMES(&name, 1), header->cells[at]) == 0)
            return name;
        if (headings_is_index(header->cells[at]) || headings_is_remark(header->cells[at]) ||
            are_labels(data_reader_column(file->reader, header + 1, file->height - 1, at)))
            continue;
        heading = header->cells[at];
        candidates++;
    }
    return candidates == 1 && is_row_of_labels(header) && (header->count > 2 || heading == header->cells[0])
               ? arena_printf(&file->reader->arena, "%s", heading)
               : NULL;
}

int data_read_array(struct data_reader *reader)
{
    static const struct data_side single = {.labels.count = 1};
    int rc;
    data_reader_rewind(reader);
    while ((rc = rows_next(&reader->rows)) == 0 && reader->rows.csv.count)
        if ((rc = data_reader_hold(reader)))
            return rc;
    if (rc || reader->held_count == 0)
        return rc ? rc : data_reader_refuse_shape(reader, "no numbers", "");
    struct array_file file = {.reader = reader,
                              .down = &reader->sides[0],
                              .across = &reader->sides[1],
                              .body = reader->held,
                              .height = reader->held_count};
    pass_titles(&file);
    if (reader->data->form == DROVE_DATA_VECTOR) {
        const char *heading = find_heading(&file);
        if (heading)
            return data_read_columns(reader, NAMES(&heading, 1));
        bool is_row = is_wide(&file);
        file.down = is_row ? &single : &reader->sides[0];
        file.across = is_row ? &reader->sides[0] : &single;
    }
    if ((rc = find_labels(&file)) || (rc = check_shape(&file)) || (rc = check_last_column(&file)))
        return rc;
    return read_numbers(&file);
}
