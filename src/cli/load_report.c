#include "cli/load_report.h"

#include "base/number.h"
#include "cli/json.h"
#include "cli/table.h"

#include <inttypes.h>

#define TIME(seconds) number_as_short_time(seconds).text
#define COUNT(count) number_as_count(count).text

static double parallelism_of(const struct graph *graph)
{
    return (double)graph->weight / (double)graph->critical_weight;
}

/* The share of the workers' time that the timetable asks for, going by nominal job times. */
static double nominal_load(const struct load_findings *findings)
{
    return findings->trial.nominal_s / (findings->workers * findings->options.spacing_s * findings->graph->levels);
}

static void print_probes(const struct breaking_point *point)
{
    struct table table = {0};
    table_row(&table, (const char *[]){"spacing", "mean lateness", "timetable", NULL});
    for (const struct probe *probe = point->probes; probe < point->probes + point->probe_count; probe++)
        table_row(&table, (const char *[]){TIME(probe->spacing_s), TIME(probe->lateness_s),
                                           probe->holds ? "holds" : "breaks", NULL});
    table_print(&table);
}

static void print_setting(const struct load_findings *findings)
{
    const struct graph *graph = findings->graph;
    const struct trial_options *options = &findings->options;
    printf("graph        %s%s, seed %" PRIu64 ": %s job%s in %s level%s, %s edge%s, up to %s wide, parallelism %.1f\n",
           findings->request->is_preset ? "" : "from ", findings->request->recipe.name, graph->seed,
           COUNT(graph->nodes), text_plural(graph->nodes), COUNT(graph->levels), text_plural(graph->levels),
           COUNT(graph->edges), text_plural(graph->edges), COUNT(graph->widest), parallelism_of(graph));
    printf("workers      %d%s\n", findings->workers, findings->is_pinned ? ", pinned" : "");
    if (findings->request->seeks_breaking_point) {
        print_probes(&findings->breaking_point);
        printf("breaks at    a spacing under %s, which nominally fills %.0f%% of the workers' time\n",
               TIME(options->spacing_s), 100 * nominal_load(findings));
    }
    if (options->has_timetable)
        printf("schedule     a level every %s, planned %s ahead", TIME(options->spacing_s), TIME(options->pre_roll_s));
    else
        printf("schedule     flat out, planned");
    printf(" in chunks of %s\n", COUNT(options->chunk));
}

static void print_text(const struct load_findings *findings)
{
    const struct trial_report *trial = &findings->trial;
    const struct lateness *late = &trial->lateness;
    double nodes = findings->graph->nodes;
    print_setting(findings);
    printf("wall time    %s, or %s a job\n", TIME(trial->wall_s), TIME(trial->wall_s / nodes));
    if (trial->nominal_s > 0) {
        printf("job time     %s real against %s nominal, on average: %.2f times\n", TIME(trial->real_s / nodes),
               TIME(trial->nominal_s / nodes), trial->real_s / trial->nominal_s);
        printf("concurrency  %.2f of %d\n", trial->real_s / trial->wall_s, findings->workers);
    }
    if (findings->options.has_timetable)
        printf("lateness     mean %s, median %s, 99%% within %s, worst %s; %s job%s planned late\n", TIME(late->mean_s),
               TIME(late->median_s), TIME(late->p99_s), TIME(late->worst_s), COUNT(trial->planned_late),
               text_plural(trial->planned_late));
    printf("executor     steals %s, tasks stolen %s, buckets %s, overflows %s, parks %s\n", COUNT(trial->counts.steals),
           COUNT(trial->counts.stolen), COUNT(trial->counts.buckets), COUNT(trial->counts.overflows),
           COUNT(trial->counts.parks));
    printf("exit hash    %016" PRIx64 ", %s the serial pass\n", trial->hash,
           trial->hash == findings->serial_hash ? "as in" : "UNLIKE that of");
    if (findings->graphs > 1)
        printf("graphs       the %s before this one gave their serial hashes\n", COUNT(findings->graphs - 1));
}

static void add_graph(struct json *json, const struct load_findings *findings)
{
    const struct graph *graph = findings->graph;
    json_open(json, "graph", '{');
    json_string(json, "preset", findings->request->recipe.name);
    text_printf(json_value(json, "seed"), "%" PRIu64, graph->seed);
    json_number(json, "nodes", graph->nodes);
    json_number(json, "levels", graph->levels);
    json_number(json, "edges", graph->edges);
    json_number(json, "widest", graph->widest);
    json_number(json, "weight", (double)graph->weight);
    json_number(json, "parallelism", parallelism_of(graph));
    json_close(json, '}');
}

static void add_timetable(struct json *json, const struct load_findings *findings)
{
    const struct lateness *late = &findings->trial.lateness;
    json_open(json, "timetable", '{');
    json_number(json, "spacing_s", findings->options.spacing_s);
    json_number(json, "pre_roll_s", findings->options.pre_roll_s);
    json_number(json, "nominal_load", nominal_load(findings));
    json_number(json, "planned_late", findings->trial.planned_late);
    json_number(json, "mean_lateness_s", late->mean_s);
    json_number(json, "median_lateness_s", late->median_s);
    json_number(json, "p99_lateness_s", late->p99_s);
    json_number(json, "worst_lateness_s", late->worst_s);
    json_close(json, '}');
}

static void add_breaking_point(struct json *json, const struct breaking_point *point)
{
    json_number(json, "breaking_spacing_s", point->spacing_s);
    json_open(json, "probes", '[');
    for (const struct probe *probe = point->probes; probe < point->probes + point->probe_count; probe++) {
        json_open(json, NULL, '{');
        json_number(json, "spacing_s", probe->spacing_s);
        json_number(json, "mean_lateness_s", probe->lateness_s);
        json_bool(json, "holds", probe->holds);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void print_json(const struct load_findings *findings)
{
    const struct trial_report *trial = &findings->trial;
    struct json json = {0};
    json_open(&json, NULL, '{');
    add_graph(&json, findings);
    json_number(&json, "graphs", (double)findings->graphs);
    json_number(&json, "workers", findings->workers);
    text_printf(json_value(&json, "exit_hash"), "\"%016" PRIx64 "\"", trial->hash);
    text_printf(json_value(&json, "serial_hash"), "\"%016" PRIx64 "\"", findings->serial_hash);
    json_number(&json, "wall_s", trial->wall_s);
    json_number(&json, "nominal_job_s", trial->nominal_s);
    if (findings->options.times_jobs) {
        json_number(&json, "real_job_s", trial->real_s);
        json_number(&json, "concurrency", trial->real_s / trial->wall_s);
    }
    json_number(&json, "steals", (double)trial->counts.steals);
    json_number(&json, "stolen", (double)trial->counts.stolen);
    json_number(&json, "buckets", (double)trial->counts.buckets);
    json_number(&json, "overflows", (double)trial->counts.overflows);
    json_number(&json, "parks", (double)trial->counts.parks);
    if (findings->options.has_timetable)
        add_timetable(&json, findings);
    if (findings->request->seeks_breaking_point)
        add_breaking_point(&json, &findings->breaking_point);
    json_close(&json, '}');
    json_print(&json);
}

void load_report_print(const struct load_findings *findings)
{
    (findings->request->as_json ? print_json : print_text)(findings);
}
