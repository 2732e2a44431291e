#include "io/results/ledger.h"

#include "base/number.h"
#include "io/results/layout.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ROWS = 2048, LEAST_SETS = 128, SETS_BEYOND_RUNS = 64, MAX_DOUBLINGS = 24 };

#define COLUMN(name, type, member, about)                                    \
    {                                                                        \
        LEDGER_PREFIX name, about, type, offsetof(struct ledger_row, member) \
    }

const struct ledger_column ledger_columns[LEDGER_COLUMNS] = {
    COLUMN("job", CELL_I64, job, "The job, from 0"),
    COLUMN("window", CELL_I64, window, "The row's first window, from 0 in each job"),
    COLUMN("windows", CELL_I64, windows, "How many windows the row adds up"),
    COLUMN("rank", CELL_I64, rank, "The rank"),
    COLUMN("count", CELL_I64, count, "Runs that the cadence set it"),
    COLUMN("steps", CELL_I64, steps, "Runs that the ledger credited it with"),
    COLUMN("mass", CELL_I64, mass, "Runs that it really committed"),
    COLUMN("wall_ms", CELL_REAL, wall_ms, "The window's length, with its commit"),
    COLUMN("compute_ms", CELL_REAL, compute_ms, "Time in those runs, as a mean over its lanes and devices"),
    COLUMN("delivered_ms", CELL_REAL, delivered_ms, "The same, with the time that it waited for work"),
    COLUMN("fill_ms", CELL_REAL, fill_ms, "How much longer its first runs took than the rest would suggest"),
    COLUMN("idle_ms", CELL_REAL, idle_ms, "Time without a run, as a mean over its lanes and devices"),
    COLUMN("commit_ms", CELL_REAL, commit_ms, "The commit's length"),
    COLUMN("watch_mean", CELL_REAL, watched.value, "The mean of the --watch column, or NaN if there is none"),
    COLUMN("watch_count", CELL_I64, watched.count, "Runs in that mean"),
};

uint64_t ledger_table_length(uint64_t runs, int ranks)
{
    uint64_t sets = smaller(larger(LEAST_ROWS / (uint64_t)ranks, LEAST_SETS), 2 * runs + SETS_BEYOND_RUNS);
    return sets * (uint64_t)ranks;
}

static void absorb(struct ledger_row *row, const struct ledger_row *more)
{
    row->windows += more->windows;
    row->count += more->count;
    row->steps += more->steps;
    row->mass += more->mass;
    row->wall_ms += more->wall_ms;
    row->compute_ms += more->compute_ms;
    row->delivered_ms += more->delivered_ms;
    row->fill_ms += more->fill_ms;
    row->idle_ms += more->idle_ms;
    row->commit_ms += more->commit_ms;
    mean_join(&row->watched, more->watched);
}

static int write_rows(struct results *results, uint64_t first, const struct ledger_row *rows, size_t count,
                      struct error *err)
{
    union cell *cells = alloc_zeroed(count + 1, sizeof *cells);
    int rc = 0;
    for (const struct ledger_column *at = ledger_columns; at < ledger_columns + LEDGER_COLUMNS && rc == 0; at++) {
        for (size_t index = 0; index < count; index++) {
            struct ledger_row row = rows[index];
            row.watched.value = mean_or_nan(row.watched);
            memcpy(&cells[index], (const char *)&row + at->offset, sizeof *cells);
        }
        rc = results_write_cells(results, at->path, first, count, at->type, cells, err);
    }
    free(cells);
    return rc;
}

static int write_open_set(const struct ledger_table *table, struct results *results, size_t ranks, struct error *err)
{
    for (size_t rank = 0; rank < ranks; rank++)
        table->open[rank].job = table->job;
    return write_rows(results, table->first, table->open, ranks, err);
}

static int begin(struct ledger_table *table, struct results *results, size_t ranks, struct error *err)
{
    table->open = alloc_zeroed(ranks, sizeof *table->open);
    int rc = results_read_counter(results, JOB_COUNT, &table->job, err);
    table->job--;
    if (rc)
        return rc;
    if ((rc = results_read_counter(results, LEDGER_USED, &table->used, err)))
        return rc;
    return results_read_counter(results, LEDGER_DROPPED, &table->dropped, err);
}

int ledger_table_add(struct ledger_table *table, struct results *results, const struct ledger_row *rows, int ranks,
                     struct error *err)
{
    struct array *axis;
    size_t count = (size_t)ranks;
    int rc = results_require(results, LEDGER_AXIS, &axis, err);
    if (rc || (!table->open && (rc = begin(table, results, count, err))))
        return rc;
    bool has_room = table->used + count <= axis->cells, has_set = table->open[0].windows > 0;
    if (!has_room && !has_set) {
        table->dropped++;
        return results_write_cells(results, LEDGER_DROPPED, 0, 1, CELL_U64, &table->dropped, err);
    }
    if (has_set && (table->open[0].windows < table->span || !has_room)) {
        for (size_t rank = 0; rank < count; rank++)
            absorb(&table->open[rank], &rows[rank]);
        return write_open_set(table, results, count, err);
    }
    memcpy(table->open, rows, count * sizeof *rows);
    table->first = table->used;
    table->used += count;
    table->span = (uint64_t)exp2(MAX_DOUBLINGS * fmax(2 * (double)table->used / (double)axis->cells - 1, 0));
    rc = write_open_set(table, results, count, err);
    return rc ? rc : results_write_cells(results, LEDGER_USED, 0, 1, CELL_U64, &table->used, err);
}

void ledger_table_free(struct ledger_table *table)
{
    free(table->open);
}

int ledger_table_read(struct results *results, void (*visit)(void *context, const struct ledger_row *row),
                      void *context, uint64_t *dropped, struct error *err)
{
    struct array *arrays[LEDGER_COLUMNS];
    uint64_t used = 0;
    int rc = results_read_counter(results, LEDGER_USED, &used, err);
    if (rc)
        return rc;
    if ((rc = results_read_counter(results, LEDGER_DROPPED, dropped, err)))
        return rc;
    for (int at = 0; at < LEDGER_COLUMNS && rc == 0; at++)
        rc = results_require(results, ledger_columns[at].path, &arrays[at], err);
    for (uint64_t index = 0; rc == 0 && index < smaller(used, arrays[0]->cells); index++) {
        struct ledger_row row;
        for (int at = 0; at < LEDGER_COLUMNS; at++) {
            union cell cell = array_at(arrays[at], index);
            memcpy((char *)&row + ledger_columns[at].offset, &cell, sizeof cell);
        }
        visit(context, &row);
    }
    return rc;
}

struct row_list {
    struct ledger_row *rows;
    size_t count;
    uint64_t windows, jobs_before;
};

static void row_list_row(void *context, const struct ledger_row *row)
{
    struct row_list *list = context;
    if ((list->count & (list->count - 1)) == 0)
        list->rows = alloc_resize(list->rows, 2 * list->count + 1, sizeof *row);
    list->rows[list->count] = *row;
    list->rows[list->count++].job += list->jobs_before;
    list->windows += row->rank == 0 ? row->windows : 0;
}

/* Rows that do not all fit are counted as dropped. */
static int append_rows(struct results *to, const struct row_list *list, uint64_t dropped_there, struct error *err)
{
    struct array *axis = NULL;
    uint64_t used = 0, dropped = 0;
    int rc = results_require(to, LEDGER_AXIS, &axis, err);
    if (rc)
        return rc;
    if ((rc = results_read_counter(to, LEDGER_USED, &used, err)))
        return rc;
    if ((rc = results_read_counter(to, LEDGER_DROPPED, &dropped, err)))
        return rc;
    bool fits = used + list->count <= axis->cells;
    if (fits && (rc = write_rows(to, used, list->rows, list->count, err)))
        return rc;
    used += fits ? list->count : 0;
    dropped += dropped_there + (fits ? 0 : list->windows);
    if ((rc = results_write_cells(to, LEDGER_USED, 0, 1, CELL_U64, &used, err)))
        return rc;
    return results_write_cells(to, LEDGER_DROPPED, 0, 1, CELL_U64, &dropped, err);
}

int ledger_table_carry(struct results *from, struct results *to, uint64_t jobs_before, struct error *err)
{
    struct row_list list = {.jobs_before = jobs_before};
    uint64_t dropped = 0;
    int rc = ledger_table_read(from, row_list_row, &list, &dropped, err);
    if (rc == 0)
        rc = append_rows(to, &list, dropped, err);
    free(list.rows);
    return rc;
}
