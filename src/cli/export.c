/* `drove export`. */
#include "io/results/export.h"
#include "cli/commands.h"

#include <string.h>

int command_export(const struct arguments *arguments, struct error *err)
{
    const struct option_given *option = arguments_find(arguments, OPTION_TABLE);
    struct results *results = NULL;
    int table = 0;
    int rc = option ? names_require(export_table_names(), option->value, "table", option->place, &table, err) : 0;
    if (rc)
        return rc;
    bool reads_series = option && strcmp(option->value, "series") == 0;
    rc = (reads_series ? results_open_with_series : results_open)(arguments->operands[0], &results, err);
    if (rc == 0)
        rc = results_export(results, table, stdout, err);
    results_close(results);
    return rc;
}
