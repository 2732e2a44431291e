/* What the reader of tables makes of whole lines, before it cuts them up. A line ends at \n or at the text's end. */
#ifndef FORMATS_CSV_LINES_H
#define FORMATS_CSV_LINES_H

#include "formats/csv.h"

#include <string.h>

static inline const char *line_after(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

/* Set the separator, and rows_start_with_numbers, from the first lines of the rest. */
void csv_sniff(struct csv *csv);

/* A line as it would be cut if quotes meant nothing. */
struct line_shape {
    int cells, numbers;
};

struct line_shape csv_shape_of(const char *line, char separator);

enum line_use { LINE_ROW, LINE_COMMENT, LINE_IN_DOUBT };

/* Of the line that is next to be read, from its first character that is not padding. */
enum line_use csv_use_of(const struct csv *csv, const char *line);

/* Fill the survey, once the separator is known. */
void csv_survey(struct csv *csv);

/* These two take a line that starts with #. The second is for one that would be a comment but for its shape. */
bool csv_is_as_wide_as_a_row(const struct csv *csv, const char *line);
enum line_use csv_weigh_comment(const struct csv *csv, const char *line);

#endif
