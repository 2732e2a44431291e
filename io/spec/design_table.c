#include "io/spec/design_table.h"

#include "formats/headings.h"
#include "plan/value.h"

#include <stdlib.h>
#include <string.h>

struct table {
    struct csv csv;
    struct block *block;
    struct headings headings;
    int cells[MAX_COLUMNS]; /* of each factor */
    double *values[MAX_COLUMNS];
    uint64_t rows;
};

/* Whether a cell that starts with # could belong in the column. */
static bool holds_labels(const struct heading *column, const struct plan *plan)
{
    if (column->meaning < 0)
        return true;
    const char *labels = value_labels(&plan->columns[column->meaning].param);
    return labels && (*labels == '#' || strstr(labels, "|#"));
}

static int read_headings(struct table *table, const struct plan *plan, struct arena *arena, struct error *err)
{
    struct headings *headings = &table->headings;
    struct block *block = table->block;
    int rc = headings_find(headings, &table->csv, "parameter", err);
    if (rc || (rc = headings_read(headings, &table->csv, err)))
        return rc;
    table->csv.first_column = holds_labels(headings->columns, plan) ? FIRST_COLUMN_LABELS : FIRST_COLUMN_VALUES;
    block->factors = arena_zeroed(arena, (size_t)headings->names.count, sizeof *block->factors);
    for (int at = 0; at < headings->count; at++) {
        int column = headings->columns[at].meaning;
        if (column < 0)
            continue;
        table->cells[block->factor_count] = at;
        block->factors[block->factor_count++] =
            (struct factor){.column = column, .param = &plan->columns[column].param, .place = table->csv.place};
    }
    return block->factor_count ? 0 : error_at(err, table->csv.place, "ignore leaves this table no column");
}

static int read_value(const struct csv *csv, const struct drove_param *param, char *cell, double *value,
                      struct error *err)
{
    if (!value_labels(param)) {
        int rc = csv_mend_number(csv, cell, err);
        if (rc || (rc = csv_refuse_percentage(csv, cell, err)))
            return rc;
        return value_parse(param, cell, csv->place, value, err);
    }
    int rc = value_parse(param, text_of_csv_cell(cell), csv->place, value, err);
    size_t length = strlen(cell);
    if (rc == 0 || length < 3 || *cell != '"' || cell[length - 1] != '"')
        return rc;
    /* BehaviorSpace keeps NetLogo's quotes round a string. */
    struct text bare = {0};
    text_add(&bare, cell + 1, length - 2);
    rc = value_parse(param, bare.chars, csv->place, value, err);
    text_free(&bare);
    return rc;
}

static int read_values(struct table *table, struct error *err)
{
    const struct csv *csv = &table->csv;
    const struct block *block = table->block;
    int rc = headings_align(&table->headings, csv, err);
    for (int at = 0; at < block->factor_count && rc == 0; at++) {
        const struct drove_param *param = block->factors[at].param;
        int cell = table->headings.first + table->cells[at];
        if (cell >= csv->count || !*csv->cells[cell])
            return error_at(err, csv->place, "this row has no value for %s", param->id);
        if ((table->rows & (table->rows - 1)) == 0)
            table->values[at] = alloc_resize(table->values[at], 2 * table->rows + 1, sizeof(double));
        rc = read_value(csv, param, csv->cells[cell], &table->values[at][table->rows], err);
    }
    table->rows++;
    return rc;
}

/* A column of words is one of remarks, unless they are the choices of a parameter that has no column. */
static int check_remarks(const struct headings *headings, const struct plan *plan, struct error *err)
{
    for (const struct heading *column = headings->columns; column < headings->columns + headings->count; column++) {
        for (int at = 0; at < plan->param_count && column->word && !column->may_hold_numbers; at++) {
            const struct drove_param *param = &plan->columns[at].param;
            struct error unused;
            double value;
            if (param->type == DROVE_PARAM_CHOICE && headings_column(headings, at) < 0 &&
                value_parse(param, column->word, NOWHERE, &value, &unused) == 0)
                return error_at(err, headings->place,
                                "unknown column '%.80s' holds values of %s; call it that, or pass over it with the key "
                                "ignore = [\"%.80s\"]",
                                column->text, param->id, column->text);
        }
    }
    return 0;
}

static int read_table(struct table *table, const struct plan *plan, struct arena *arena, struct error *err)
{
    int rc = read_headings(table, plan, arena, err);
    while (rc == 0 && (rc = csv_next(&table->csv, err)) == 0 && table->csv.count)
        rc = read_values(table, err);
    if (rc)
        return rc;
    if (table->rows == 0)
        return error_at(err, table->headings.place, "the table has headings but no rows");
    rc = headings_finish(&table->headings, table->block->factor_count == plan_column_count(plan) - plan->input_count,
                         err);
    return rc ? rc : check_remarks(&table->headings, plan, err);
}

int design_table_read(struct block *block, const struct plan *plan, char *text, struct place start,
                      const struct file_keys *keys, struct arena *arena, struct error *err)
{
    struct table table = {.block = block,
                          .headings = {.names = NAMES(plan->columns, plan_column_count(plan) - plan->input_count),
                                       .ignored = keys->ignore}};
    csv_open(&table.csv, text, start);
    table.csv.hash_rule = file_keys_hash_rule(keys);
    int rc = read_table(&table, plan, arena, err);
    for (int at = 0; at < block->factor_count; at++) {
        if (rc == 0 && table.values[at]) {
            double *kept = arena_zeroed(arena, table.rows, sizeof *kept);
            memcpy(kept, table.values[at], table.rows * sizeof *kept);
            factor_from_list(&block->factors[at], kept, table.rows);
        }
        free(table.values[at]);
    }
    headings_free(&table.headings);
    csv_close(&table.csv);
    return rc;
}
