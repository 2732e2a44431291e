#include "io/design_table.h"

#include "base/number.h"
#include "io/csv.h"
#include "plan/value.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct table {
    struct csv csv;
    struct block *block;
    const struct plan *plan;
    int skipped; /* leading columns that only number the rows */
    double *values[MAX_COLUMNS];
    uint64_t rows;
};

static int folded(char letter)
{
    return letter == ' ' ? '_' : tolower((unsigned char)letter);
}

/* The plan's column that a heading means, in any case and with blanks for underscores, or -1. */
static int column_for(const struct plan *plan, const char *heading)
{
    int found = names_find(NAMES(plan->columns, plan_column_count(plan)), heading);
    for (int column = 0; found < 0 && column < plan_column_count(plan); column++) {
        const char *id = plan->columns[column].param.id;
        size_t at = 0;
        while (id[at] && folded(id[at]) == folded(heading[at]))
            at++;
        if (!id[at] && !heading[at])
            found = column;
    }
    return found;
}

/* A lone cell that is no column's name or value, above the real headings. */
static bool is_title(const struct table *table)
{
    const struct csv *csv = &table->csv;
    double value;
    for (int at = 0; at < csv->count; at++)
        if (column_for(table->plan, csv->cells[at]) >= 0 || (at == 0 && number_parse(csv->cells[at], &value)))
            return false;
    return csv->count > 0;
}

/* Pass over title rows. If no headings follow, the last of them was the headings, mistyped. */
static int find_headings(struct table *table, struct error *err)
{
    struct csv *csv = &table->csv;
    struct place title_place = NOWHERE;
    const char *title = NULL;
    int rc, index;
    while ((rc = csv_next(csv, err)) == 0 && is_title(table)) {
        title = csv->cells[!*csv->cells[0]];
        title_place = csv->place;
    }
    for (int at = 0; at < csv->count; at++)
        if (column_for(table->plan, csv->cells[at]) >= 0)
            return rc;
    if (rc == 0 && title)
        return names_require(NAMES(table->plan->columns, plan_column_count(table->plan)), title, "column", title_place,
                             &index, err);
    return rc ? rc : error_at(err, csv->place, "the table needs a first row that names a parameter in each column");
}

static int read_headings(struct table *table, struct arena *arena, struct error *err)
{
    const struct csv *csv = &table->csv;
    const struct plan *plan = table->plan;
    struct block *block = table->block;
    /* How pandas, R and `drove export` number their rows. */
    static const char *const indices[] = {"", "Unnamed: 0", "config", "block"};
    while (table->skipped < csv->count && names_find(NAMES_OF(indices), csv->cells[table->skipped]) >= 0)
        table->skipped++;
    block->factors = arena_zeroed(arena, (size_t)csv->count, sizeof *block->factors);
    for (int at = table->skipped; at < csv->count; at++) {
        int column = column_for(plan, csv->cells[at]);
        if (column < 0)
            return names_require(NAMES(plan->columns, plan_column_count(plan)), csv->cells[at], "column", csv->place,
                                 &column, err);
        for (int earlier = 0; earlier < block->factor_count; earlier++)
            if (block->factors[earlier].column == column)
                return error_at(err, csv->place, "two columns are called %s", csv->cells[at]);
        block->factors[block->factor_count++] =
            (struct factor){.column = column, .param = &plan->columns[column].param, .place = csv->place};
    }
    return 0;
}

static int read_values(struct table *table, struct error *err)
{
    const struct csv *csv = &table->csv;
    const struct block *block = table->block;
    /* R's write.table() puts a quoted row name first, under no heading at all. */
    bool has_row_name = csv->starts_quoted && csv->count == block->factor_count + 1 &&
                        strtoull(csv->cells[0], NULL, 10) == table->rows + 1;
    int skipped = table->skipped ? table->skipped : has_row_name;
    if (csv->count - skipped > block->factor_count)
        return error_at(err, csv->place, "this row has %d values for %d column%s%s", csv->count - skipped,
                        block->factor_count, text_plural((unsigned)block->factor_count),
                        csv->separator == ',' ? "; if some commas are decimal marks, write points instead" : "");
    for (int at = 0; at < block->factor_count; at++) {
        const struct param *param = block->factors[at].param;
        if (skipped + at >= csv->count || !*csv->cells[skipped + at])
            return error_at(err, csv->place, "this row has no value for %s", param->id);
        if ((table->rows & (table->rows - 1)) == 0)
            table->values[at] = alloc_resize(table->values[at], 2 * table->rows + 1, sizeof(double));
        char *cell = csv->cells[skipped + at];
        int rc = value_labels(param) ? 0 : csv_mend_number(csv, cell, err);
        if (rc || (rc = value_parse(param, cell, csv->place, &table->values[at][table->rows], err)))
            return rc;
    }
    table->rows++;
    return 0;
}

int design_table_read(struct block *block, const struct plan *plan, char *text, struct place start, struct arena *arena,
                      struct error *err)
{
    struct table table = {.block = block, .plan = plan};
    csv_open(&table.csv, text, start);
    int rc = find_headings(&table, err);
    rc = rc ? rc : read_headings(&table, arena, err);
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
