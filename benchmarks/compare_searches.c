/* Prints the tables of docs/reference/search-methods.md: how near each method comes to the optimum of the test
 * functions, and how many patterns of SIR pse finds.
 * Usage: compare_searches [BUDGET [KEYS]], where KEYS is more of [search], such as "lookahead = 0". */
#include "base/number.h"
#include "tests/unit/patterns.h"

#include <math.h>
#include <stdio.h>

/* The others look for variety, a posterior or a front, or are for smaller budgets. */
static bool is_optimiser(const struct method *method)
{
    return !method->has_axes && !method->samples_posterior && !method->trades_off && !method->most_evaluations;
}

static void compare_optimisers(int budget, const char *keys)
{
    printf("| Function, factors |");
    for (int index = 0; index < method_names().count; index++)
        if (is_optimiser(method_at(index)))
            printf(" `%s` |", method_at(index)->name);
    printf("\n|---|");
    for (int index = 0; index < method_names().count; index++)
        fputs(is_optimiser(method_at(index)) ? "---|" : "", stdout);
    for (int at = 0; at < LANDSCAPES; at++) {
        struct scores blind = landscape_scores(&landscapes[at], (struct contender){"random", budget, NULL});
        printf("\n| %s |", landscapes[at].name);
        for (int index = 0; index < method_names().count; index++) {
            const struct method *method = method_at(index);
            if (method->is_blind) {
                printf(" %.2g |", scores_median(blind));
            } else if (is_optimiser(method)) {
                struct scores scores =
                    landscape_scores(&landscapes[at], (struct contender){method->name, budget, keys});
                printf(" %.2g (%d) |", scores_median(scores), scores_below(scores, blind));
            }
        }
    }
    printf("\n");
}

static void compare_explorers(int budget, const char *keys)
{
    printf("\n| Ranges | `random` | `pse` | Ratio | Least of any seed |\n|---|---|---|---|---|\n");
    for (int given = 1; given >= 0; given--) {
        double explored = 0, blind = 0, least = INFINITY;
        for (int seed = 0; seed < SEEDS; seed++) {
            struct patterns patterns = patterns_compare(budget, 20, given, keys, seed);
            explored += patterns.explored;
            blind += patterns.random;
            least = fmin(least, (double)patterns.explored / patterns.random);
        }
        printf("| %s | %.0f | %.0f | %.1f | %.1f |\n", given ? "Given" : "Automatic", blind / SEEDS, explored / SEEDS,
               explored / blind, least);
    }
}

int main(int count, char **arguments)
{
    uint64_t budget = 2000;
    if (count > 3 ||
        (count > 1 && (!number_parse_count(arguments[1], &budget) || budget < 2 || budget > MAX_EVALUATIONS))) {
        fprintf(stderr, "usage: compare_searches [BUDGET [KEYS]]\n");
        return 2;
    }
    compare_optimisers((int)budget, count > 2 ? arguments[2] : NULL);
    compare_explorers((int)budget, count > 2 ? arguments[2] : NULL);
    return 0;
}
