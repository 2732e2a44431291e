/* Finding the header, and gathering the rows below it. */
#include "runner/command/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NumPy writes a header as it is given, such as "# a,b", above rows that it parts with blanks. */
static void choose_row_separator(struct header *header)
{
    struct line line = line_next(header->line);
    while (*line.text && (line_starts_with(line, '#') || line_starts_with(line, '\n')))
        line = line_next(line);
    if (header->width == 1 && line_is_frame_row(header, line) && memchr(line.text, ' ', line.length))
        header->separator = ' ';
    if (line_starts_with(header->line, '#') && header->width > 1 && !memchr(line.text, header->separator, line.length))
        header->separator = memchr(line.text, ',', line.length) ? ',' : ' ';
}

/* A banner may name the stats too, but a header has a row below it. */
static enum line_kind first_below(struct reader *reader, struct header *header)
{
    struct header other;
    choose_row_separator(header);
    for (struct line line = line_next(header->line); *line.text; line = line_next(line)) {
        enum line_kind kind = reader_classify(reader, header, &line);
        if (kind == LINE_IS_ROW || kind == LINE_IS_BAD_ROW)
            return kind;
        if (kind == LINE_IS_TEXT && header_read(reader->command, line, reader->arena, &other))
            break;
    }
    return LINE_IS_TEXT;
}

static void begin_table(struct reader *reader, const struct header *header)
{
    struct output_table *table = reader->table;
    free(table->numbers);
    *table = (struct output_table){.header = *header};
    if (!header->time_count)
        table->trends = arena_zeroed(reader->arena, (size_t)header->width, sizeof *table->trends);
    reader->rows_start_with_numbers = reader->rows_look_like_totals = false;
}

/* A comment is the header only if no plain line is: the last before the rows, unless an earlier one has a time. */
static int find_header(struct reader *reader, struct line first, struct error *err)
{
    struct header header, commented = {0};
    bool has_plain = false, has_fault = false, is_past_comments = false;
    for (struct line line = first; *line.text; line = line_next(line)) {
        bool is_commented = line_starts_with(line, '#');
        is_past_comments |= commented.width && !is_commented;
        if ((is_commented && is_past_comments) || !header_read(reader->command, line, reader->arena, &header))
            continue;
        if (is_commented && header.headings[0][0] != '#') {
            commented = header.time_count || !commented.time_count ? header : commented;
            continue;
        }
        enum line_kind below = first_below(reader, &header);
        if (below == LINE_IS_ROW) {
            begin_table(reader, &header);
            return 0;
        }
        /* The next table's first row would otherwise be taken for tick 0. */
        if (below == LINE_IS_BAD_ROW && (header.separator != ' ' || header.time_count)) {
            *err = reader->fault;
            return EXIT_INPUT;
        }
        *err = below == LINE_IS_BAD_ROW ? reader->fault : *err;
        has_fault |= below == LINE_IS_BAD_ROW;
        has_plain = true;
    }
    if (commented.width && first_below(reader, &commented) != LINE_IS_TEXT && !has_fault) {
        begin_table(reader, &commented);
        return 0;
    }
    if (has_fault)
        return EXIT_INPUT;
    return has_plain || commented.width ? error_at(err, NOWHERE, "the program wrote a header, but no row")
                                        : header_refuse(reader->command, first, err);
}

void trend_follow(struct trend *trend, size_t row, double value)
{
    if (row == 0) {
        *trend = (struct trend){.first = value, .last = value, .rises = true, .is_even = true};
        return;
    }
    double gap = value - trend->last;
    trend->rises &= gap > 0;
    trend->is_even &= row == 1 || fabs(gap - trend->gap) <= 0.01 * gap;
    trend->gap = gap;
    trend->last = value;
}

static void follow_trends(struct reader *reader)
{
    const struct output_table *table = reader->table;
    for (int column = 0; table->trends && column < table->header.width; column++) {
        struct trend *trend = &table->trends[column];
        struct error unused;
        double value;
        if (table->count && !trend->rises)
            continue;
        cells_read(&reader->cells, column, &value, &unused);
        trend_follow(trend, table->count, value);
    }
}

static void add_row(struct reader *reader, struct place place)
{
    struct output_table *table = reader->table;
    size_t width = output_table_width(table);
    if (table->count == 0)
        reader->rows_start_with_numbers = !cells_is_word(&reader->cells, 0) && *reader->cells.items[0];
    else if ((reader->saw_text || reader->saw_header) && !table->break_at.line)
        table->break_at = place;
    reader->rows_look_like_totals |= cells_look_like_total(&reader->cells);
    follow_trends(reader);
    if (table->count == table->room)
        table->numbers = alloc_resize(table->numbers, table->room = 2 * table->room + 16, width * sizeof(double));
    double *row = output_table_row(table, table->count++);
    memcpy(row, reader->values, (width - 1) * sizeof *row);
    row[width - 1] = place.line;
    reader->saw_text = reader->saw_other_header = reader->saw_header = false;
}

/* Below what may be another table's header. Its times tell: ours go on evenly, and another's start again. */
static int take_doubtful_row(struct reader *reader, struct place place, struct error *err)
{
    const struct output_table *table = reader->table;
    int time = table->header.stat_count;
    double last = output_table_row(table, table->count - 1)[time], gap = reader->values[time] - last;
    if (!(gap > 0)) {
        reader->is_in_other_table = true;
        return 0;
    }
    double before = table->count > 1 ? last - output_table_row(table, table->count - 2)[time] : 1;
    if (fabs(gap - before) > 0.01 * before)
        return error_at(err, place,
                        "this row may be another table's; have the table written to a file, and set output");
    add_row(reader, place);
    return 0;
}

static bool have_same_times(const struct header *a, const struct header *b)
{
    for (int at = a->stat_count; a->time_count == b->time_count && at < a->stat_count + a->time_count; at++)
        if (strcmp(a->headings[a->columns[at]], b->headings[b->columns[at]]) != 0)
            return false;
    return a->time_count == b->time_count;
}

static bool are_alike(const struct header *a, const struct header *b)
{
    for (int at = 0; a->width == b->width && at < a->width; at++)
        if (strcmp(a->headings[at], b->headings[at]) != 0)
            return false;
    return a->width == b->width;
}

static bool is_all_words(const struct cells *cells, int width)
{
    for (int at = 0; at < cells->count; at++)
        if (!cells_is_word(cells, at) || strchr(cells->items[at], ':'))
            return false;
    return cells->count == width;
}

/* A header may come again, as on each page or for each stage of a run. A table with a time outranks one without. */
static int take_text(struct reader *reader, struct line line, struct error *err)
{
    struct output_table *table = reader->table;
    struct header header;
    reader->saw_text = true;
    reader->saw_other_header |= is_all_words(&reader->cells, table->header.width);
    if (!header_read(reader->command, line, reader->arena, &header))
        return 0;
    if (!are_alike(&header, &table->header)) {
        if ((table->header.time_count && !header.time_count) || first_below(reader, &header) != LINE_IS_ROW)
            return 0;
        if (header.time_count && !table->header.time_count)
            begin_table(reader, &header);
        if (!header.time_count || !have_same_times(&header, &table->header))
            return error_at(err, line.place,
                            "a second table has the same stats; have one written to a file, and set output");
        table->header = header;
    }
    reader->saw_header = true;
    reader->saw_text = reader->saw_other_header = reader->is_in_other_table = false;
    return 0;
}

/* A total may have a number in every column, even the next time. Its label is a row's if other rows come after it. */
static bool is_total(const struct reader *reader, struct line line)
{
    const struct header *header = &reader->table->header;
    if (!reader->table->count || reader->rows_look_like_totals || !cells_look_like_total(&reader->cells))
        return false;
    struct reader ahead = {.command = reader->command,
                           .arena = reader->arena,
                           .table = reader->table,
                           .rows_start_with_numbers = reader->rows_start_with_numbers};
    struct header other;
    bool has_more = false;
    while (!has_more && *(line = line_next(line)).text) {
        enum line_kind kind = reader_classify(&ahead, header, &line);
        if (kind == LINE_IS_TEXT &&
            (is_all_words(&ahead.cells, header->width) || header_read(reader->command, line, reader->arena, &other)))
            break;
        has_more = kind == LINE_IS_ROW && !cells_look_like_total(&ahead.cells);
    }
    cells_free(&ahead.cells);
    return !has_more;
}

static int take_line(struct reader *reader, struct line *line, struct error *err)
{
    const struct output_table *table = reader->table;
    enum line_kind kind = reader_classify(reader, &table->header, line);
    if (kind == LINE_IS_TEXT || (kind != LINE_IS_BLANK && is_total(reader, *line)))
        return take_text(reader, *line, err);
    bool is_after_table = table->count && reader->saw_text;
    if (kind == LINE_IS_BLANK || reader->is_in_other_table ||
        (is_after_table && reader->cells.count != table->header.width))
        return 0;
    if (is_after_table && reader->saw_other_header && table->header.time_count) {
        if (kind == LINE_IS_ROW)
            return take_doubtful_row(reader, line->place, err);
        if (cells_is_word(&reader->cells, table->header.columns[table->header.stat_count]))
            return 0;
    }
    if (kind == LINE_IS_BAD_ROW) {
        *err = reader->fault;
        return EXIT_INPUT;
    }
    add_row(reader, line->place);
    return 0;
}

int output_table_read(const struct command *command, const char *output, struct arena *arena,
                      struct output_table *table, struct error *err)
{
    struct reader reader = {.command = command, .arena = arena, .table = table};
    int rc = find_header(&reader, line_first(output, command->output ? command->output : "output"), err);
    for (struct line line = table->header.line; rc == 0 && *(line = line_next(line)).text;)
        rc = take_line(&reader, &line, err);
    cells_free(&reader.cells);
    return rc || table->count ? rc : error_at(err, NOWHERE, "the program wrote a header, but no row");
}
