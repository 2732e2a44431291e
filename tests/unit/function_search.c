#include "tests/unit/function_search.h"

#include <math.h>
#include <stdlib.h>

struct search *function_search_run(const struct study *study, objective_function *function)
{
    struct search *search = search_create(&study->search);
    uint64_t replicates = study->plan.replicates;
    for (struct range batch; (batch = search_awaited(search)).count;) {
        uint64_t runs = batch.count * replicates;
        double *table = alloc_zeroed(OUTPUTS * runs, sizeof *table);
        for (uint64_t run = 0; run < runs; run++) {
            uint64_t config = batch.first + run / replicates;
            const struct candidate *candidate = search_candidate(search, config);
            double outputs[OUTPUTS] = {0};
            function(candidate->values, search->history.factors,
                     plan_seed(&study->plan, config, candidate->replicate_offset + run % replicates), outputs);
            for (size_t output = 0; output < OUTPUTS; output++)
                table[output * runs + run] = outputs[output];
        }
        const double *columns[OUTPUTS];
        for (size_t output = 0; output < OUTPUTS; output++)
            columns[output] = table + output * runs;
        search_tell(search, columns);
        free(table);
    }
    return search;
}

static int table_named(const struct search_table *tables, int count, const char *name)
{
    for (int at = 0; at < count; at++)
        if (strcmp(tables[at].name, name) == 0)
            return at;
    abort();
}

double *function_search_table(const struct search *search, const char *name)
{
    const struct search_options *options = search->history.options;
    struct search_table tables[MAX_TABLES];
    int count = options->method->describe(options, tables), table = table_named(tables, count, name);
    size_t size = 1;
    for (int at = 0; at < 2 && tables[table].axes[at]; at++) {
        const char *axis = tables[table].axes[at];
        size *= strcmp(axis, "config") == 0   ? options->space->samples
                : strcmp(axis, "factor") == 0 ? (size_t)search->history.factors
                                              : tables[table_named(tables, count, axis)].length;
    }
    double *cells = alloc_zeroed(size, sizeof *cells);
    for (size_t at = 0; at < size; at++)
        cells[at] = tables[table].is_whole ? -1 : NAN;
    options->method->fill(search->state, &search->history, table, cells);
    return cells;
}
