/* The table in a program's output, with its times as the program printed them. */
#ifndef RUNNER_COMMAND_TABLE_H
#define RUNNER_COMMAND_TABLE_H

#include "runner/command/header.h"

/* How a column goes from row to row. */
struct trend {
    double first, last, gap;
    bool rises, is_even;
};

void trend_follow(struct trend *trend, size_t row, double value);

struct output_table {
    struct header header;
    double *numbers; /* for each row, one for each of the header's `columns`, and then its line. To be freed */
    size_t count, room;
    struct trend *trends;  /* of every column, if none is the time */
    struct place break_at; /* the first row that follows other text or a second header, if there is one */
};

/* Fill a zeroed table, with at least one row. */
int output_table_read(const struct command *command, const char *output, struct arena *arena,
                      struct output_table *table, struct error *err);

/* Add its samples to rows that have been cleared. */
int output_table_sample(const struct command *command, const struct output_table *table, struct command_rows *rows,
                        struct error *err);

static inline size_t output_table_width(const struct output_table *table)
{
    return (size_t)table->header.stat_count + (size_t)table->header.time_count + 1;
}

static inline double *output_table_row(const struct output_table *table, size_t row)
{
    return table->numbers + row * output_table_width(table);
}

#endif
