/* How many runs never met the study's stop condition. Their final values may be those of an unfinished process. */
#include "cli/show/show.h"

#include "base/number.h"
#include "base/terminal.h"
#include "formats/toml_tree.h"
#include "io/results/layout.h"

/* NULL if the study has none. */
static const char *read_condition(struct results *results)
{
    const char *spec;
    struct node *root;
    struct error err;
    if (results_keep_string(results, RESOLVED_SPEC, &spec, &err) ||
        toml_tree_parse(spec, results->path, &results->arena, &root, &err))
        return NULL;
    const struct node *condition = node_child(node_child(node_child(root, "run"), "stop"), "condition");
    return condition ? condition->text : NULL;
}

void show_unmet_stops_as_text(const struct view *view)
{
    struct results *results = view->results;
    struct array *reasons = results_find(results, "stop_reason");
    const char *condition = reasons ? read_condition(results) : NULL;
    uint64_t unmet = 0;
    for (uint64_t run = 0; condition && run < results->runs; run++)
        unmet += status_is_of_a_run(array_at(results->status, run).bits) && array_at(reasons, run).bits == STOP_STEPS;
    if (unmet)
        terminal_printf(stdout, "%s run%s reached the last tick without meeting the stop condition, %s.\n",
                        number_as_count(unmet).text, text_plural(unmet), condition);
}
