#include "cli/grid.h"

#include "base/alloc.h"
#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void grid_cell(struct grid *grid, const char *text)
{
    for (; *text; text++)
        text_add(&grid->cells, (unsigned char)*text < ' ' ? " " : text, 1);
    text_puts(&grid->cells, "\t");
}

void grid_end_row(struct grid *grid)
{
    text_puts(&grid->cells, "\n");
}

void grid_row(struct grid *grid, const char *const *cells)
{
    for (; *cells; cells++)
        grid_cell(grid, *cells);
    grid_end_row(grid);
}

/* In characters, not UTF-8 bytes. */
static size_t width_of(const char *cell)
{
    size_t width = 0;
    for (; *cell != '\t'; cell++)
        width += (*cell & 0xC0) != 0x80;
    return width;
}

void grid_print(struct grid *grid)
{
    size_t *widths = alloc_zeroed(grid->cells.length, sizeof *widths);
    for (int pass = 0; pass < 2; pass++) {
        size_t column = 0, gap = 0;
        for (const char *at = text_string(&grid->cells); *at; at += strcspn(at, "\t\n") + 1) {
            if (*at == '\n') {
                column = gap = 0;
                fputs(pass ? "\n" : "", stdout);
                continue;
            }
            widths[column] = larger(widths[column], width_of(at));
            if (pass)
                printf("%*s%.*s", (int)gap + 2, "", (int)strcspn(at, "\t"), at);
            gap = widths[column++] - width_of(at);
        }
    }
    free(widths);
    text_free(&grid->cells);
}
