#include "load/load_test.h"

#include "load/dot.h"
#include "load/jobs.h"
#include "mpi/trace_file.h"
#include "place/placement.h"
#include "trace/trace.h"

#include <inttypes.h>
#include <math.h>

/* Where the search for the breaking point starts, at the least: about the time to wake a thread. */
#define LEAST_GUESS_S 20e-6

/* A backlog needs levels to build up in, and lateness of one spacing forgives an overload of 2 / levels. */
enum { LEAST_LEVELS_TO_BREAK = 50 };

struct load {
    struct load_findings findings;
    struct placement *placement;
    struct executor *executor;
    void (*report)(const struct load_findings *findings);
    struct text *warnings;
};

static int place_workers(struct load *load, struct error *err)
{
    struct load_findings *findings = &load->findings;
    const struct load_request *request = findings->request;
    int rc = placement_create(&load->placement, err);
    if (rc)
        return rc;
    findings->workers = request->threads ? (int)request->threads : placement_workers(load->placement);
    placement_divide(load->placement, findings->workers);
    findings->is_pinned = !request->no_pin && placement_pin_main(load->placement, load->warnings);
    return 0;
}

static void stop_workers(struct load *load)
{
    executor_destroy(load->executor);
    load->executor = NULL;
}

static int run_trial(struct load *load, struct error *err)
{
    struct load_findings *findings = &load->findings;
    struct executor_options options = {findings->workers, findings->is_pinned ? placement_pin_worker : NULL, NULL,
                                       load->placement};
    int rc = load->executor ? 0 : executor_create(&options, &load->executor, err);
    if (rc)
        return rc;
    if ((rc = trial_run(load->executor, findings->graph, &findings->options, &findings->trial, err)))
        return rc;
    if (findings->trial.hash == findings->serial_hash)
        return 0;
    load->report(findings);
    return error_of_machine(err, "with --seed %" PRIu64 " a job was lost, repeated or started early",
                            findings->graph->seed);
}

static int try_spacing(void *context, double spacing_s, double *lateness_s, struct error *err)
{
    struct load *load = context;
    load->findings.options.spacing_s = spacing_s;
    int rc = run_trial(load, err);
    *lateness_s = load->findings.trial.lateness.mean_s;
    return rc;
}

static int find_breaking_point(struct load *load, struct error *err)
{
    struct load_findings *findings = &load->findings;
    const struct graph *graph = findings->graph;
    double weight = fmax((double)graph->weight / findings->workers, (double)graph->critical_weight);
    double guess_s = fmax(weight * findings->options.job_s / graph->levels, LEAST_GUESS_S);
    int rc = breaking_point_find(try_spacing, load, guess_s, &findings->breaking_point, err);
    findings->options.spacing_s = findings->breaking_point.spacing_s;
    return rc;
}

/* Workers are named for the trace as they start, so this has new ones. A failure leaves its trace too. */
static int run_traced_trial(struct load *load, struct error *err)
{
    struct error unwritten;
    double began = clock_seconds();
    stop_workers(load);
    trace_begin();
    int rc = run_trial(load, err);
    stop_workers(load);
    int trace_rc = trace_file_write(NULL, &load->findings.request->trace, began, load->warnings, rc ? &unwritten : err);
    return rc ? rc : trace_rc;
}

static int write_dot(const struct graph *graph, const struct side_file *dot, struct error *err)
{
    FILE *file;
    int rc = side_file_open(dot, &file, err);
    if (rc)
        return rc;
    dot_write(graph, file);
    return side_file_close(dot, file, err);
}

static int run_next_graph(struct load *load, struct error *err)
{
    struct load_findings *findings = &load->findings;
    const struct load_request *request = findings->request;
    graph_destroy(findings->graph);
    findings->graph = graph_grow(&request->recipe, (uint32_t)request->nodes, request->seed + findings->graphs++);
    if (request->seeks_breaking_point && findings->graph->levels < LEAST_LEVELS_TO_BREAK)
        return error_at(err, NOWHERE, "--breaking-point needs %d levels or more, and this graph has %u; raise --nodes",
                        LEAST_LEVELS_TO_BREAK, findings->graph->levels);
    /* Busy work leaves the hash as it is, so the serial pass does without. */
    findings->serial_hash = jobs_serial_hash(findings->graph, 0);
    int rc = request->dot.path ? write_dot(findings->graph, &request->dot, err) : 0;
    if (rc == 0 && request->seeks_breaking_point)
        rc = find_breaking_point(load, err);
    return rc ? rc : (request->trace.path ? run_traced_trial : run_trial)(load, err);
}

int load_test_run(const struct load_request *request, void (*report)(const struct load_findings *findings),
                  struct text *warnings, struct error *err)
{
    struct load load = {
        .findings = {.request = request, .options = request->options}, .report = report, .warnings = warnings};
    load.findings.options.rounds_per_s = jobs_calibrate();
    int rc = place_workers(&load, err);
    while (rc == 0 && load.findings.graphs < request->graphs)
        rc = run_next_graph(&load, err);
    if (rc == 0)
        report(&load.findings);
    stop_workers(&load);
    placement_destroy(load.placement);
    graph_destroy(load.findings.graph);
    return rc;
}
