/* Telling a table's rows from the banners, warnings and totals around them. A line that could be either is a bad row.
 */
#ifndef RUNNER_COMMAND_READER_H
#define RUNNER_COMMAND_READER_H

#include "runner/command/table.h"

enum line_kind { LINE_IS_BLANK, LINE_IS_TEXT, LINE_IS_ROW, LINE_IS_BAD_ROW };

struct reader {
    const struct command *command;
    struct arena *arena;
    struct output_table *table;
    struct cells cells;
    bool rows_start_with_numbers, rows_look_like_totals;
    /* What has come since the latest row. */
    bool saw_text, saw_other_header, saw_header;
    bool is_in_other_table;
    /* The latest line. */
    double values[MAX_COMMAND_STATS + MAX_TIME_COLUMNS];
    struct error fault; /* if it is a bad row */
};

/* Cut up a line as if it stood below the header, and read its values. */
enum line_kind reader_classify(struct reader *reader, const struct header *header, struct line *line);

/* Numbers that have run together, as 1.5-2.5 have, are a fault in a row and no word. */
bool cells_is_word(const struct cells *cells, int at);

/* Whether the first cell is a word such as Total or Mean, or a word and a colon. */
bool cells_look_like_total(const struct cells *cells);

/* After any blanks. */
bool line_starts_with(struct line line, char mark);

/* As R and pandas print a data frame: row names at the margin, and headings that end where their columns do. */
bool line_is_frame_row(const struct header *header, struct line line);

#endif
