#include "cli/load_request.h"

#include "base/names.h"
#include "base/number.h"
#include "cli/option_values.h"
#include "load/dot.h"
#include "run/study.h"
#include "trace/chrome.h"

#include <string.h>

#define DEFAULT_PRESET "bursts"
#define DEFAULT_JOB_S 10e-6
#define DEFAULT_PRE_ROLL_S 1e-3
#define LONGEST_TIME_S 10
enum { DEFAULT_NODES = 10000, DEFAULT_CHUNK = 256 };

/* CHANCE, or CHANCE:MOST where the rule gives a number. A chance alone keeps the preset's MOST. */
static int read_rule(const struct option_given *option, struct rule *rule, struct error *err)
{
    if (!option)
        return 0;
    char chance[64];
    const char *colon = option->id == OPTION_PRUNING ? NULL : strchr(option->value, ':');
    size_t length = colon ? (size_t)(colon - option->value) : strlen(option->value);
    uint64_t most = rule->most;
    snprintf(chance, sizeof chance, "%.*s", length < sizeof chance ? (int)length : 0, option->value);
    if (number_parse(chance, &rule->chance) && rule->chance >= 0 && rule->chance <= 1 &&
        (!colon || (number_parse_count(colon + 1, &most) && most >= 1 && most <= GRAPH_MAX_BY_RULE))) {
        rule->most = (uint32_t)most;
        return 0;
    }
    if (option->id == OPTION_PRUNING)
        return error_at(err, option->place, "this needs a chance from 0 to 1");
    return error_at(err, option->place, "this needs a chance from 0 to 1 and a count from 1 to %d, such as 0.3:4",
                    GRAPH_MAX_BY_RULE);
}

static int read_recipe(struct load_request *request, const struct arguments *arguments, struct error *err)
{
    static const enum option_id rule_options[RULES] = {OPTION_SEEDING, OPTION_EXPANSION, OPTION_REDUCTION,
                                                       OPTION_PRUNING, OPTION_WEIGHT};
    const struct option_given *preset = arguments_find(arguments, OPTION_PRESET);
    const struct option_given *width_option = arguments_find(arguments, OPTION_WIDTH);
    int index, rc = names_require(NAMES_OF(graph_presets), preset ? preset->value : DEFAULT_PRESET, "preset",
                                  preset ? preset->place : NOWHERE, &index, err);
    if (rc)
        return rc;
    request->recipe = graph_presets[index];
    request->is_preset = !width_option;
    uint64_t width = request->recipe.width;
    rc = option_count(width_option, 1, GRAPH_MAX_WIDTH, &width, err);
    request->recipe.width = (uint32_t)width;
    for (int id = 0; id < RULES && rc == 0; id++) {
        const struct option_given *option = arguments_find(arguments, rule_options[id]);
        request->is_preset &= !option;
        rc = read_rule(option, &request->recipe.rules[id], err);
    }
    return rc;
}

/* A bare number would be in seconds, as everywhere, which is never what is meant here. */
static int read_short_time(const struct option_given *option, double *seconds, struct error *err)
{
    int rc = option_time(option, true, seconds, err);
    double bare;
    if (rc == 0 && option && (*seconds >= LONGEST_TIME_S || (number_parse(option->value, &bare) && bare > 0)))
        return error_at(err, option->place, "this needs a time under %d s, with its unit: 500ns, 10us or 2ms",
                        LONGEST_TIME_S);
    return rc;
}

static int read_schedule(struct load_request *request, const struct arguments *arguments, struct error *err)
{
    const struct option_given *spacing = arguments_find(arguments, OPTION_SPACING);
    const struct option_given *pre_roll = arguments_find(arguments, OPTION_PRE_ROLL);
    struct trial_options *options = &request->options;
    uint64_t chunk = DEFAULT_CHUNK;
    *options = (struct trial_options){.job_s = DEFAULT_JOB_S,
                                      .pre_roll_s = DEFAULT_PRE_ROLL_S,
                                      .has_timetable = spacing || request->seeks_breaking_point};
    if (spacing && request->seeks_breaking_point)
        return error_at(err, spacing->place, "--breaking-point finds the spacing itself; leave one of the two out");
    if (pre_roll && !options->has_timetable)
        return error_at(err, pre_roll->place, "this needs a timetable; add --spacing or --breaking-point");
    int rc = read_short_time(arguments_find(arguments, OPTION_JOB_TIME), &options->job_s, err);
    if (rc)
        return rc;
    if ((rc = read_short_time(spacing, &options->spacing_s, err)))
        return rc;
    if ((rc = read_short_time(pre_roll, &options->pre_roll_s, err)))
        return rc;
    if ((rc = option_count(arguments_find(arguments, OPTION_CHUNK), 1, GRAPH_MAX_NODES, &chunk, err)))
        return rc;
    options->chunk = (uint32_t)chunk;
    options->times_jobs = options->job_s > 0 || options->has_timetable || request->trace.path;
    return 0;
}

int load_request_read(struct load_request *request, const struct arguments *arguments, struct error *err)
{
    const struct option_given *graphs = arguments_find(arguments, OPTION_GRAPHS);
    *request = (struct load_request){
        .nodes = DEFAULT_NODES,
        .graphs = 1,
        .seeks_breaking_point = arguments_find(arguments, OPTION_BREAKING_POINT) != NULL,
        .no_pin = arguments_find(arguments, OPTION_LOAD_NO_PIN) != NULL,
        .as_json = arguments_find(arguments, OPTION_JSON) != NULL,
        .dot = option_side_file(arguments_find(arguments, OPTION_DOT), DOT_OPENING),
        .trace = option_side_file(arguments_find(arguments, OPTION_LOAD_TRACE), CHROME_OPENING),
    };
    const struct option_given *threads = arguments_find(arguments, OPTION_LOAD_THREADS);
    int rc = read_recipe(request, arguments, err);
    if (rc)
        return rc;
    if ((rc = read_schedule(request, arguments, err)))
        return rc;
    if ((rc = option_count(arguments_find(arguments, OPTION_NODES), 1, GRAPH_MAX_NODES, &request->nodes, err)))
        return rc;
    if ((rc = option_count(arguments_find(arguments, OPTION_LOAD_SEED), 0, UINT64_MAX, &request->seed, err)))
        return rc;
    if ((rc = option_count(graphs, 1, UINT32_MAX, &request->graphs, err)))
        return rc;
    if ((rc = option_count_or_auto(threads, MAX_CONCURRENT, &request->threads, err)))
        return rc;
    if (graphs && request->graphs > 1 && (request->dot.path || request->trace.path || request->seeks_breaking_point))
        return error_at(err, graphs->place, "--dot, --trace and --breaking-point each need a single graph");
    if ((rc = side_file_check(&request->dot, NULL, NULL, err)))
        return rc;
    return side_file_check(&request->trace, "--dot", request->dot.path, err);
}
