/* The ledger's table in a results file: a row for each rank and window, in sets of one row for each rank.
 * Its size is fixed when the file is made. Once half is used, each new set covers more windows than the last, so that
 * totals stay whole for very long jobs. With no room for another set, windows are only counted. */
#ifndef IO_RESULTS_LEDGER_H
#define IO_RESULTS_LEDGER_H

#include "io/results/results.h"
#include "run/ledger_row.h"

#define LEDGER_PREFIX "execution/ledger_"
#define LEDGER_AXIS LEDGER_PREFIX "row"
#define LEDGER_USED LEDGER_PREFIX "rows_used"
#define LEDGER_DROPPED LEDGER_PREFIX "windows_dropped"

struct ledger_column {
    const char *path, *about;
    enum cell_type type; /* CELL_I64 or CELL_REAL */
    size_t offset;       /* in a struct ledger_row */
};

enum { LEDGER_COLUMNS = 15 };
extern const struct ledger_column ledger_columns[LEDGER_COLUMNS];

/* Rows to make room for, in a file that `ranks` begin. */
uint64_t ledger_table_length(uint64_t runs, int ranks);

/* Rank 0's, for one job. A zeroed one has written nothing. */
struct ledger_table {
    struct ledger_row *open; /* the latest set, which may take in more windows */
    uint64_t job, first, span, used, dropped;
};

/* Write one window. Not collective, and does not flush. The job must have been recorded already. */
int ledger_table_add(struct ledger_table *table, struct results *results, const struct ledger_row *rows, int ranks,
                     struct error *err);
void ledger_table_free(struct ledger_table *table);

/* Call `visit` on each row that is in use. */
int ledger_table_read(struct results *results, void (*visit)(void *context, const struct ledger_row *row),
                      void *context, uint64_t *dropped, struct error *err);

/* Add one file's rows to another's, whose jobs so far number `jobs_before`. If they do not all fit, none is kept. */
int ledger_table_carry(struct results *from, struct results *to, uint64_t jobs_before, struct error *err);

#endif
