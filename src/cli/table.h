/* A table for people, with its columns lined up. A zeroed one is empty. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "base/text.h"

struct table {
    struct text cells; /* each ends in a tab, and each row in a line break */
};

void table_cell(struct table *table, const char *text);
void table_end_row(struct table *table);
/* A whole row, ending in NULL. */
void table_row(struct table *table, const char *const *cells);

/* Print it, indented, on standard output, and empty it. */
void table_print(struct table *table);

#endif
