/* Telling a table's rows from the banners, warnings and totals around them. A line that could be either fails the run.
 */
#include "io/command/table.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum line_kind { LINE_IS_BLANK, LINE_IS_TEXT, LINE_IS_ROW, LINE_IS_BAD_ROW };

struct reader {
    const struct command *command;
    struct arena *arena;
    struct output_table *table;
    struct cells cells;
    bool rows_start_with_numbers;
    /* What has come since the latest row. */
    bool saw_text, saw_other_header, saw_header;
    bool is_in_other_table;
    /* The latest line. */
    double values[MAX_STATS + MAX_TIME_COLUMNS];
    struct error fault; /* if it is a bad row */
};

/* Numbers that have run together, as 1.5-2.5 have, are a fault in a row and no word. */
static bool is_word(const struct cells *cells, int at)
{
    double unused;
    struct error doubt;
    return cells_read(cells, at, &unused, &doubt) == CELL_IS_WORD &&
           !(strpbrk(cells->items[at], "0123456789") &&
             !cells->items[at][strspn(cells->items[at], "0123456789+-.eEdD*")]);
}

static int count_words(const struct cells *cells)
{
    int words = 0;
    for (int at = 0; at < cells->count; at++)
        words += is_word(cells, at);
    return words;
}

static bool is_ruler(struct line line)
{
    return strspn(line.text, "-=_+|:,; \t") == line.length &&
           (memmem(line.text, line.length, "--", 2) || memmem(line.text, line.length, "==", 2));
}

static bool starts_with(struct line line, char mark)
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

/* As R and pandas print a data frame: row names at the margin, and headings that end where their columns do. */
static bool is_frame_row(const struct header *header, struct line line)
{
    return *header->line.text == ' ' && *line.text != ' ' && line.length == header->line.length;
}

/* R's write.table() too puts a row name first, under no heading, but in quotes. */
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
    if (is_numbered && (starts_with(*line, '"') || (header->separator == ' ' && is_frame_row(header, *line)))) {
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
    if (!starts_with(line, '#'))
        return false;
    if (cells->count != header->width)
        return true;
    const char *cell = cells->items[0];
    if (!cell[1] || cell[1] == ' ')
        return true;
    if (!cell[strspn(cell, "#")])
        return header->width == 1;
    return is_read_from(header, 0) && is_word(cells, 0) && cell[strspn(cell, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ0/")] != '!';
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
        tally.words += is_word(&reader->cells, column);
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
    bool is_whole = cells->count == header->width, leads_with_word = is_word(cells, 0);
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
    return leads_with_word || (tally.words && is_word(cells, cells->count - 1));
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

static enum line_kind classify(struct reader *reader, const struct header *header, struct line *line)
{
    const struct cells *cells = &reader->cells;
    split_row(reader, header, line);
    if (is_blank(cells) || is_comment(cells, header, *line))
        return LINE_IS_BLANK;
    struct tally tally = read_values(reader, header, line->place);
    if (is_ruler(*line) || is_text(reader, header, tally))
        return starts_with(*line, '#') ? LINE_IS_BLANK : LINE_IS_TEXT;
    if (cells->count > header->width)
        error_describe(&reader->fault, line->place,
                       "this row has more cells than the header; leave out row names and decimal commas");
    else if (cells->count < header->width && header->separator == ' ')
        error_describe(&reader->fault, line->place,
                       "this row has %d cells for %d headings, and blanks do not show which; print commas",
                       cells->count, header->width);
    else if (!tally.faults && check_repeats(reader, header, line->place))
        return LINE_IS_ROW;
    return LINE_IS_BAD_ROW;
}

/* NumPy writes a header as it is given, such as "# a,b", above rows that it parts with blanks. */
static void choose_row_separator(struct header *header)
{
    struct line line = line_next(header->line);
    while (*line.text && (starts_with(line, '#') || starts_with(line, '\n')))
        line = line_next(line);
    if (header->width == 1 && is_frame_row(header, line) && memchr(line.text, ' ', line.length))
        header->separator = ' ';
    if (starts_with(header->line, '#') && header->width > 1 && !memchr(line.text, header->separator, line.length))
        header->separator = memchr(line.text, ',', line.length) ? ',' : ' ';
}

/* A banner may name the stats too, but a header has a row below it. */
static enum line_kind first_below(struct reader *reader, struct header *header)
{
    struct header other;
    choose_row_separator(header);
    for (struct line line = line_next(header->line); *line.text; line = line_next(line)) {
        enum line_kind kind = classify(reader, header, &line);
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
    reader->rows_start_with_numbers = false;
}

/* A comment is the header only if no plain line is: the last before the rows, unless an earlier one has a time. */
static int find_header(struct reader *reader, struct line first, struct error *err)
{
    struct header header, commented = {0};
    bool has_plain = false, has_fault = false, is_past_comments = false;
    for (struct line line = first; *line.text; line = line_next(line)) {
        bool is_commented = starts_with(line, '#');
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
        if (table->count == 0) {
            *trend = (struct trend){.first = value, .last = value, .rises = true, .is_even = true};
            continue;
        }
        double gap = value - trend->last;
        trend->rises = gap > 0;
        trend->is_even &= table->count == 1 || fabs(gap - trend->gap) <= 0.01 * gap;
        trend->gap = gap;
        trend->last = value;
    }
}

static void add_row(struct reader *reader, struct place place)
{
    struct output_table *table = reader->table;
    size_t width = output_table_width(table);
    if (table->count == 0)
        reader->rows_start_with_numbers = !is_word(&reader->cells, 0) && *reader->cells.items[0];
    else if ((reader->saw_text || reader->saw_header) && !table->break_at.line)
        table->break_at = place;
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
        if (!is_word(cells, at) || strchr(cells->items[at], ':'))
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

static int take_line(struct reader *reader, struct line *line, struct error *err)
{
    const struct output_table *table = reader->table;
    enum line_kind kind = classify(reader, &table->header, line);
    if (kind == LINE_IS_TEXT)
        return take_text(reader, *line, err);
    bool is_after_table = table->count && reader->saw_text;
    if (kind == LINE_IS_BLANK || reader->is_in_other_table ||
        (is_after_table && reader->cells.count != table->header.width))
        return 0;
    if (is_after_table && reader->saw_other_header && table->header.time_count) {
        if (kind == LINE_IS_ROW)
            return take_doubtful_row(reader, line->place, err);
        if (is_word(&reader->cells, table->header.columns[table->header.stat_count]))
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
