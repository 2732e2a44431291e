#include "cli/show/show.h"

#include "base/names.h"
#include "base/number.h"
#include "cli/commands.h"

#include <string.h>

enum { DEFAULT_ROWS = 24, COLUMNS_ACROSS = 4 };

/* Add the reducer that is this array, or those that are its elements, until there are `most`. Text has room for only
 * the first elements of a long vector. Returns whether there is any. */
static bool add_reducers(struct view *view, const struct array *array, int most, bool as_json)
{
    const struct overview *overview = &view->overview;
    bool has_any = false;
    for (const struct summarised *at = overview->reducers; at < overview->reducers + overview->reducer_count; at++) {
        if (!array || (at->array != array && at->array->whole != array))
            continue;
        has_any = true;
        if (view->reducer_count < most && (as_json || at->array == array || at->array->element < view->rows))
            view->reducers[view->reducer_count++] = *at;
        else
            view->has_more_elements |= at->array->whole == array;
    }
    return has_any;
}

/* A table of configs has room for a few reducers, and takes long vectors last. One config, or JSON, has room for all.
 */
static void choose_default_reducers(struct view *view, bool as_json)
{
    struct results *results = view->results;
    for (int pass = 0; pass < 2 && !as_json && results->configs > 1; pass++) {
        for (char *featured = arena_printf(&results->arena, "%s", results->featured ? results->featured : "");
             featured;) {
            const struct array *array = results_find(results, strsep(&featured, "|"));
            if (array && (array_elements(array) > COLUMNS_ACROSS) == pass)
                add_reducers(view, array, COLUMNS_ACROSS, as_json);
        }
    }
    for (const struct array *array = view->reducer_count ? NULL : results->first; array; array = array->next)
        add_reducers(view, array, view->overview.reducer_count, as_json);
}

/* A stat stands for its final value. */
static const struct array *find_column(struct results *results, const char *name)
{
    const struct array *final = results_find(results, arena_printf(&results->arena, "%s:final", name));
    return final ? final : results_find(results, name);
}

/* A vector's elements are suggested only if one was asked for. */
static int refuse_column(const struct view *view, const struct option_given *option, struct error *err)
{
    const struct overview *overview = &view->overview;
    const char **names = arena_zeroed(&view->results->arena, 2 * (size_t)overview->reducer_count + 1, sizeof *names);
    int count = 0, unused;
    for (const struct summarised *at = overview->reducers; at < overview->reducers + overview->reducer_count; at++) {
        if (at->array->whole && at->array->element == 0)
            names[count++] = at->array->whole->name;
        if (!at->array->whole || strchr(option->value, '['))
            names[count++] = at->name;
    }
    if (results_find(view->results, arena_printf(&view->results->arena, SUMMARY_GROUP "%s", option->value)) &&
        strchr(option->value, ':'))
        return error_at(err, option->place,
                        "this takes a reducer; the parts of its summary are in --json, and in "
                        "'drove export --table summary'");
    return names_require(NAMES(names, count), option->value, "reducer", option->place, &unused, err);
}

static int choose_reducers(const struct arguments *arguments, struct view *view, bool as_json, struct error *err)
{
    const struct overview *overview = &view->overview;
    int room = overview->reducer_count + arguments->option_count + COLUMNS_ACROSS;
    view->reducers = arena_zeroed(&view->results->arena, (size_t)room, sizeof *view->reducers);
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (at->id == OPTION_COLUMN && !add_reducers(view, find_column(view->results, at->value), room, as_json))
            return refuse_column(view, at, err);
    if (view->reducer_count == 0)
        choose_default_reducers(view, as_json);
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
