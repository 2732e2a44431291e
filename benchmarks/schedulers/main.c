/* time_scheduler SCHEDULER PRESET NODES WORKERS ROUNDS: prints the median seconds of a few passes over one graph, whose
 * jobs do ROUNDS of busy work. A process times one scheduler, since OpenMP's idle threads spin. */
#include "benchmarks/schedulers/schedulers.h"

#include "base/clock.h"
#include "base/names.h"
#include "base/number.h"
#include "load/trial.h"

#include <stdio.h>

static double serial(const struct jobs *jobs, struct placement *placement, int workers)
{
    (void)workers;
    placement_pin(placement, 0);
    double began = clock_seconds();
    for (uint32_t node = 0; node < jobs->graph->nodes; node++)
        jobs_do(jobs, node);
    return clock_seconds() - began;
}

static const struct scheduler {
    const char *name;
    double (*run)(const struct jobs *jobs, struct placement *placement, int workers); /* NULL for the executor */
} schedulers[] = {{"drove", NULL},
                  {"serial", serial},
                  {"counting", openmp_counting},
                  {"depending", openmp_depending},
                  {"mutex", mutex_queue}};

struct bench {
    const struct scheduler *scheduler;
    struct graph *graph;
    struct placement *placement;
    struct executor *executor;
    uint64_t workers, rounds;
};

static int time_pass(const struct bench *bench, double *seconds, struct error *err)
{
    struct trial_options options = {.job_s = (double)bench->rounds, .rounds_per_s = 1, .chunk = 256};
    struct trial_report report;
    int rc = 0;
    if (bench->executor) {
        rc = trial_run(bench->executor, bench->graph, &options, &report, err);
    } else {
        struct jobs jobs = jobs_for(bench->graph, bench->rounds);
        for (uint32_t node = 0; node < bench->graph->nodes; node++)
            jobs_plan(&jobs, node, links_count(&bench->graph->before, node));
        report.wall_s = bench->scheduler->run(&jobs, bench->placement, (int)bench->workers);
        report.hash = jobs_exit_hash(&jobs);
        jobs_free(&jobs);
    }
    *seconds = report.wall_s;
    return rc || report.hash == jobs_serial_hash(bench->graph, 0) ? rc : error_of_machine(err, "wrong exit hash");
}

static int prepare(struct bench *bench, int argc, char **argv, struct error *err)
{
    int scheduler, preset, rc;
    uint64_t nodes;
    if (argc != 6 || !number_parse_count(argv[3], &nodes) || !number_parse_count(argv[4], &bench->workers) ||
        !number_parse_count(argv[5], &bench->rounds) || !nodes || !bench->workers)
        return error_at(err, NOWHERE, "usage: %s SCHEDULER PRESET NODES WORKERS ROUNDS", argv[0]);
    if ((rc = names_require(NAMES_OF(schedulers), argv[1], "scheduler", NOWHERE, &scheduler, err)) ||
        (rc = names_require(NAMES_OF(graph_presets), argv[2], "preset", NOWHERE, &preset, err)) ||
        (rc = placement_create(&bench->placement, err)))
        return rc;
    bench->scheduler = &schedulers[scheduler];
    bench->graph = graph_grow(&graph_presets[preset], (uint32_t)nodes, 0);
    placement_divide(bench->placement, (int)bench->workers);
    struct executor_options options = {(int)bench->workers, placement_pin_worker, NULL, bench->placement};
    return bench->scheduler->run ? 0 : executor_create(&options, &bench->executor, err);
}

int main(int argc, char **argv)
{
    struct bench bench = {0};
    struct error err;
    double seconds[4]; /* the first pass warms up */
    int rc = prepare(&bench, argc, argv, &err);
    for (int pass = 0; pass < 4 && rc == 0; pass++)
        rc = time_pass(&bench, &seconds[pass], &err);
    if (rc)
        fprintf(stderr, "%s\n", err.text);
    else
        printf("%.9f\n", median_of_three(seconds[1], seconds[2], seconds[3]));
    executor_destroy(bench.executor);
    placement_destroy(bench.placement);
    graph_destroy(bench.graph);
    return rc;
}
