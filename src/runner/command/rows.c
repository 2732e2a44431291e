#include "runner/command/command.h"

#include <stdlib.h>

void command_rows_clear(struct command_rows *rows, const struct command *command)
{
    rows->count = 0;
    rows->gap = 1;
    rows->width = (size_t)command->study->model->schema.stat_count;
}

double *command_rows_add(struct command_rows *rows, uint32_t tick)
{
    if (rows->count == rows->room) {
        rows->room = 2 * rows->room + 16;
        rows->ticks = alloc_resize(rows->ticks, rows->room, sizeof *rows->ticks);
        rows->stats = alloc_resize(rows->stats, rows->room, rows->width * sizeof *rows->stats);
    }
    rows->ticks[rows->count] = tick;
    return command_rows_at(rows, rows->count++);
}

void command_rows_free(struct command_rows *rows)
{
    free(rows->ticks);
    free(rows->stats);
    *rows = (struct command_rows){0};
}
