/* `drove diff`. */
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "io/results/compare.h"

enum { EXIT_DIFFERENT = 1 };

int command_diff(const struct arguments *arguments, struct error *err)
{
    struct results *a = NULL, *b = NULL;
    struct text difference = {0};
    uint64_t statuses[STATUSES];
    int rc = results_open_with_series(arguments->operands[0], &a, err);
    if (rc == 0)
        rc = results_open_with_series(arguments->operands[1], &b, err);
    if (rc == 0)
        rc = results_compare(a, b, &difference, err);
    if (rc == 0 && difference.length) {
        terminal_printf(stdout, "different: %s\n", difference.chars);
        rc = EXIT_DIFFERENT;
    } else if (rc == 0 && (rc = results_count_statuses(a, statuses, err)) == 0) {
        terminal_printf(stdout, "identical: %s run%s", number_as_count(a->runs).text, text_plural(a->runs));
        if (statuses[STATUS_PENDING])
            terminal_printf(stdout, ", of which %s are pending in both",
                            number_as_count(statuses[STATUS_PENDING]).text);
        putchar('\n');
    }
    text_free(&difference);
    results_close(a);
    results_close(b);
    return rc;
}
