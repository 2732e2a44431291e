#include "io/spec/design_table.h"

#include "io/text/headings.h"
#include "plan/value.h"

#include <stdlib.h>
#include <string.h>

struct table {
    struct csv csv;
    struct block *block;
    struct headings headings;
    int columns[MAX_COLUMNS];
    double *values[MAX_COLUMNS];
    uint64_t rows;
};

static int read_headings(struct table *table, const struct plan *plan, struct arena *arena, struct error *err)
{
    /* How `drove export` numbers its rows, and what pandas and R call an index once they have read it back. */
    static const char *const indices[] = {"config", "block", "index", "X", "...1"};
    struct headings *headings = &table->headings;
    struct block *block = table->block;
    *headings = (struct headings){.names = NAMES(plan->columns, plan_column_count(plan)),
                                  .indices = NAMES_OF(indices),
                                  .meanings = table->columns};
    int rc = headings_find(headings, &table->csv, "parameter", err);
    if (rc || (rc = headings_read(headings, &table->csv, err)))
        return rc;
    block->factors = arena_zeroed(arena, (size_t)headings->count, sizeof *block->factors);
    for (int at = 0; at < headings->count; at++) {
        int column = table->columns[at];
        block->factors[block->factor_count++] =
            (struct factor){.column = column, .param = &plan->columns[column].param, .place = table->csv.place};
    }
    return 0;
}

static int read_values(struct table *table, struct error *err)
{
    const struct csv *csv = &table->csv;
    const struct block *block = table->block;
    int skipped, rc = headings_align(&table->headings, csv, table->rows, &skipped, err);
    if (rc)
        return rc;
    for (int at = 0; at < block->factor_count; at++) {
        const struct param *param = block->factors[at].param;
        if (skipped + at >= csv->count || !*csv->cells[skipped + at])
            return error_at(err, csv->place, "this row has no value for %s", param->id);
        if ((table->rows & (table->rows - 1)) == 0)
            table->values[at] = alloc_resize(table->values[at], 2 * table->rows + 1, sizeof(double));
        char *cell = csv->cells[skipped + at];
        rc = value_labels(param) ? 0 : csv_mend_number(csv, cell, err);
        const char *text = text_of_csv_cell(cell);
        if (rc || (rc = value_parse(param, text, csv->place, &table->values[at][table->rows], err)))
            return rc;
    }
    table->rows++;
    return 0;
}

int design_table_read(struct block *block, const struct plan *plan, char *text, struct place start, struct arena *arena,
                      struct error *err)
{
    struct table table = {.block = block};
    csv_open(&table.csv, text, start);
    int rc = read_headings(&table, plan, arena, err);
    while (rc == 0 && (rc = csv_next(&table.csv, err)) == 0 && table.csv.count)
        rc = read_values(&table, err);
    if (rc == 0 && table.rows == 0)
        rc = error_at(err, start, "the table has headings but no rows");
    for (int at = 0; at < block->factor_count; at++) {
        if (rc == 0 && table.values[at]) {
            double *kept = arena_zeroed(arena, table.rows, sizeof *kept);
            memcpy(kept, table.values[at], table.rows * sizeof *kept);
            factor_from_list(&block->factors[at], kept, table.rows);
        }
        free(table.values[at]);
    }
    csv_close(&table.csv);
    return rc;
}
