#include "cli/table.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void table_cell(struct table *table, const char *text)
{
    terminal_escape(&table->cells, text);
    text_puts(&table->cells, "\t");
}

void table_end_row(struct table *table)
{
    text_puts(&table->cells, "\n");
}

void table_row(struct table *table, const char *const *cells)
{
    for (; *cells; cells++)
        table_cell(table, *cells);
    table_end_row(table);
}

/* In characters, not UTF-8 bytes. */
static size_t width_of(const char *cell)
{
    size_t width = 0;
    for (; *cell != '\t'; cell++)
        width += (*cell & 0xC0) != 0x80;
    return width;
}

void table_print(struct table *table)
{
    size_t *widths = alloc_zeroed(table->cells.length, sizeof *widths);
    for (int pass = 0; pass < 2; pass++) {
        size_t column = 0, gap = 0;
        for (const char *at = text_string(&table->cells); *at; at += strcspn(at, "\t\n") + 1) {
            if (*at == '\n') {
                column = gap = 0;
                fputs(pass ? "\n" : "", stdout);
                continue;
            }
            widths[column] = larger(widths[column], width_of(at));
            if (pass)
                terminal_printf(stdout, "%*s%.*s", (int)gap + 2, "", (int)strcspn(at, "\t"), at);
            gap = widths[column++] - width_of(at);
        }
    }
    free(widths);
    text_free(&table->cells);
}
