/* The line of a program's output that names its columns. */
#ifndef RUNNER_COMMAND_HEADER_H
#define RUNNER_COMMAND_HEADER_H

#include "runner/command/command.h"
#include "runner/command/line.h"

enum { MAX_TIME_COLUMNS = 8 };

struct header {
    struct line line;
    char separator;
    int width;
    const char **headings;
    /* The column of each stat, and then of each that may be the time. */
    int columns[MAX_COMMAND_STATS + MAX_TIME_COLUMNS];
    int stat_count, time_count;
    int *original; /* for each column, the one of `columns` whose name it repeats, or -1 */
};

/* Whether the line names every stat, and the spec's `time` if that is given. A # before it is passed over. */
bool header_read(const struct command *command, struct line line, struct arena *arena, struct header *header);

/* Add the columns whose headings say that they may be the time. */
void header_find_times(const struct command *command, struct header *header);

/* Say why no line of the output is a header. */
int header_refuse(const struct command *command, struct line first, struct error *err);

/* Whether a heading is `name`, in any case or brackets, or with a unit. */
bool header_means(const char *heading, const char *name);

bool header_has_stat_at(const struct header *header, int column);

#endif
