/* Second-order sensitivity indices. */
#include "cli/show/show.h"

#include "base/number.h"
#include "base/terminal.h"
#include "io/results/sensitivity.h"

#include <math.h>
#include <stdlib.h>

enum { LISTED_PAIRS = 6 };

static int largest_first(const void *first, const void *second)
{
    const struct interaction *a = first, *b = second;
    double one = fmax(a->parts[INDEX_VALUE], -INFINITY), other = fmax(b->parts[INDEX_VALUE], -INFINITY);
    return one != other             ? (one < other) - (one > other)
           : a->factor != b->factor ? a->factor - b->factor
                                    : a->other - b->other;
}

static size_t ranked_pairs(const struct sensitivity *sensitivity, const char *reducer, struct interaction **pairs)
{
    size_t count = sensitivity_read_interactions(sensitivity, reducer, pairs);
    qsort(*pairs, count, sizeof **pairs, largest_first);
    return count;
}

void show_interactions_as_text(const struct view *view, const struct sensitivity *sensitivity, const char *reducer,
                               const char *const *factors)
{
    struct interaction *pairs;
    struct table table = {0};
    struct arena *arena = &view->results->arena;
    size_t count = ranked_pairs(sensitivity, reducer, &pairs), most = view->rows_are_given ? view->rows : LISTED_PAIRS;
    if (count == 0)
        return;
    table_row(&table, (const char *[]){"pair", "S2", NULL});
    for (const struct interaction *pair = pairs; pair < pairs + smaller(count, most); pair++)
        table_row(&table,
                  (const char *[]){arena_printf(arena, "%s with %s", factors[pair->factor], factors[pair->other]),
                                   arena_printf(arena, "%.3f (%.3f to %.3f)",
                                                fabs(pair->parts[INDEX_VALUE]) < 5e-4 ? 0 : pair->parts[INDEX_VALUE],
                                                pair->parts[INDEX_LOW], pair->parts[INDEX_HIGH]),
                                   NULL});
    table_print(&table);
    show_print_rest(count, most, "--rows, or 'drove export --table interactions'");
}

void show_interactions_as_json(struct json *json, const struct sensitivity *sensitivity, const char *reducer,
                               const char *const *factors)
{
    struct interaction *pairs;
    size_t count = ranked_pairs(sensitivity, reducer, &pairs);
    if (count == 0)
        return;
    json_open(json, "pairs", '[');
    for (const struct interaction *pair = pairs; pair < pairs + count; pair++) {
        json_open(json, NULL, '{');
        json_string(json, "factor", factors[pair->factor]);
        json_string(json, "other_factor", factors[pair->other]);
        for (int part = 0; part < INDEX_PARTS; part++)
            json_number(json, arena_printf(&sensitivity->results->arena, SECOND_ORDER "%s", index_part_endings[part]),
                        pair->parts[part]);
        json_close(json, '}');
    }
    json_close(json, ']');
}
