#include "cli/show/show.h"

#include "base/names.h"
#include "base/number.h"
#include "cli/commands.h"

#include <string.h>

enum { DEFAULT_ROWS = 24, COLUMNS_ACROSS = 4 };

/* A table of configs has room for a few reducers. One config, or JSON, has room for all. */
static void choose_default_reducers(struct view *view, bool has_room_for_all)
{
    const struct overview *overview = &view->overview;
    struct names names = NAMES(overview->reducers, overview->reducer_count);
    char *featured = arena_printf(&view->results->arena, "%s", view->results->featured ? view->results->featured : "");
    while (!has_room_for_all && featured && view->reducer_count < COLUMNS_ACROSS) {
        int index = names_find(names, strsep(&featured, "|"));
        if (index >= 0)
            view->reducers[view->reducer_count++] = overview->reducers[index];
    }
    if (view->reducer_count == 0) {
        view->reducers = overview->reducers;
        view->reducer_count = overview->reducer_count;
    }
}

static int choose_reducers(const struct arguments *arguments, struct view *view, bool as_json, struct error *err)
{
    const struct overview *overview = &view->overview;
    view->reducers =
        arena_zeroed(&view->results->arena, (size_t)arguments->option_count + COLUMNS_ACROSS, sizeof *view->reducers);
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++) {
        if (at->id != OPTION_COLUMN)
            continue;
        int index, rc = names_require(NAMES(overview->reducers, overview->reducer_count), at->value, "reducer",
                                      at->place, &index, err);
        if (rc)
            return rc;
        view->reducers[view->reducer_count++] = overview->reducers[index];
    }
    if (view->reducer_count == 0)
        choose_default_reducers(view, as_json || view->results->configs == 1);
    return 0;
}

static int show_study(const struct arguments *arguments, const struct option_given *option, struct error *err)
{
    struct results *results;
    if (arguments->option_count > 1)
        return error_at(err, option->place, "this goes with no other option");
    int rc = results_open(arguments->operands[0], &results, err);
    if (rc == 0)
        rc = option->id == OPTION_SPEC ? show_spec(results, err) : show_unpack(results, option->value, err);
    results_close(results);
    return rc;
}

static int show_results(const struct arguments *arguments, struct view *view, struct error *err)
{
    bool as_json = arguments_find(arguments, OPTION_JSON) != NULL;
    int rc = results_overview(view->results, &view->overview, err);
    if (rc)
        return rc;
    if ((rc = choose_reducers(arguments, view, as_json, err)))
        return rc;
    if ((rc = show_sensitivity_gather(view, err)))
        return rc;
    (as_json ? show_as_json : show_as_text)(view);
    return results_check(view->results, err);
}

int command_show(const struct arguments *arguments, struct error *err)
{
    const struct option_given *spec = arguments_find(arguments, OPTION_SPEC),
                              *unpack = arguments_find(arguments, OPTION_UNPACK);
    if (spec || unpack)
        return show_study(arguments, spec ? spec : unpack, err);
    const struct option_given *rows = arguments_find(arguments, OPTION_ROWS);
    struct view view = {
        .rows = DEFAULT_ROWS, .rows_are_given = rows, .columns_are_given = arguments_find(arguments, OPTION_COLUMN)};
    if (rows && !(number_parse_count(rows->value, &view.rows) && view.rows > 0))
        return error_at(err, rows->place, "this needs a whole number above 0");
    int rc = results_open(arguments->operands[0], &view.results, err);
    if (rc == 0)
        rc = show_results(arguments, &view, err);
    results_close(view.results);
    return rc;
}
