#include "cli/show/show.h"

#include "base/names.h"
#include "base/number.h"
#include "cli/commands.h"

#include <string.h>

enum { DEFAULT_ROWS = 24, COLUMNS_ACROSS = 4 };

/* A table of configs has room for a few reducers. One config, or JSON, has room for all. */
static void choose_default_reducers(struct showing *showing, bool has_room_for_all)
{
    const struct overview *overview = &showing->overview;
    struct names names = NAMES(overview->reducers, overview->reducer_count);
    char *featured =
        arena_printf(&showing->results->arena, "%s", showing->results->featured ? showing->results->featured : "");
    while (!has_room_for_all && featured && showing->reducer_count < COLUMNS_ACROSS) {
        int index = names_find(names, strsep(&featured, "|"));
        if (index >= 0)
            showing->reducers[showing->reducer_count++] = overview->reducers[index];
    }
    if (showing->reducer_count == 0) {
        showing->reducers = overview->reducers;
        showing->reducer_count = overview->reducer_count;
    }
}

static int choose_reducers(const struct arguments *arguments, struct showing *showing, bool as_json, struct error *err)
{
    const struct overview *overview = &showing->overview;
    showing->reducers = arena_zeroed(&showing->results->arena, (size_t)arguments->option_count + COLUMNS_ACROSS,
                                     sizeof *showing->reducers);
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++) {
        if (at->id != OPTION_COLUMN)
            continue;
        int index, rc = names_require(NAMES(overview->reducers, overview->reducer_count), at->value, "reducer",
                                      at->place, &index, err);
        if (rc)
            return rc;
        showing->reducers[showing->reducer_count++] = overview->reducers[index];
    }
    if (showing->reducer_count == 0)
        choose_default_reducers(showing, as_json || showing->results->configs == 1);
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

static int show_results(const struct arguments *arguments, struct showing *showing, struct error *err)
{
    bool as_json = arguments_find(arguments, OPTION_JSON) != NULL;
    int rc = results_overview(showing->results, &showing->overview, err);
    if (rc)
        return rc;
    if ((rc = choose_reducers(arguments, showing, as_json, err)))
        return rc;
    if ((rc = show_sensitivity_gather(showing, err)))
        return rc;
    (as_json ? show_as_json : show_as_text)(showing);
    return results_check(showing->results, err);
}

int command_show(const struct arguments *arguments, struct error *err)
{
    const struct option_given *spec = arguments_find(arguments, OPTION_SPEC),
                              *unpack = arguments_find(arguments, OPTION_UNPACK);
    if (spec || unpack)
        return show_study(arguments, spec ? spec : unpack, err);
    const struct option_given *rows = arguments_find(arguments, OPTION_ROWS);
    struct showing showing = {
        .rows = DEFAULT_ROWS, .rows_are_given = rows, .columns_are_given = arguments_find(arguments, OPTION_COLUMN)};
    if (rows && !(number_parse_count(rows->value, &showing.rows) && showing.rows > 0))
        return error_at(err, rows->place, "this needs a whole number above 0");
    int rc = results_open(arguments->operands[0], &showing.results, err);
    if (rc == 0)
        rc = show_results(arguments, &showing, err);
    results_close(showing.results);
    return rc;
}
