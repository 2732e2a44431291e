/* A table for people, with its columns lined up. A zeroed one is empty. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "base/text.h"

struct grid {
    struct text cells; /* each ends in a tab, and each row in a line break */
};

void grid_cell(struct grid *grid, const char *text);
void grid_end_row(struct grid *grid);
/* A whole row, ending in NULL. */
void grid_row(struct grid *grid, const char *const *cells);

/* Print it, indented, on standard output, and empty it. */
void grid_print(struct grid *grid);

#endif
