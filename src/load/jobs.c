#include "load/jobs.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

/* An odd number and its inverse modulo 2^64. */
#define FACTOR 0x9E3779B97F4A7C15U
#define INVERSE 0xF1DE83E19937733DU

static uint64_t busy_work(uint64_t value, uint64_t rounds)
{
    for (uint64_t round = 0; round < rounds; round++) {
        value *= FACTOR;
        /* Or the compiler would merge rounds. */
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

static uint64_t power_of(uint64_t base, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent; exponent /= 2, base *= base)
        result *= exponent % 2 ? base : 1;
    return result;
}

double jobs_calibrate(void)
{
    enum { TRIES = 40, ROUNDS = 200000 };
    double best_s = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        double began = clock_seconds();
        busy_work(1, ROUNDS);
        best_s = fmin(best_s, clock_seconds() - began);
    }
    return ROUNDS / best_s;
}

struct jobs jobs_for(const struct graph *graph, uint64_t rounds)
{
    struct jobs jobs = {graph, alloc_lines(graph->nodes, sizeof *jobs.cells), rounds,
                        alloc_zeroed((size_t)graph->heaviest + 1, sizeof *jobs.undo)};
    for (uint32_t weight = 0; weight <= graph->heaviest; weight++)
        jobs.undo[weight] = power_of(INVERSE, weight * rounds);
    return jobs;
}

void jobs_free(struct jobs *jobs)
{
    free(jobs->cells);
    free(jobs->undo);
}

void jobs_do(const struct jobs *jobs, uint32_t node)
{
    const struct graph *graph = jobs->graph;
    uint64_t hash = graph->seed ^ (uint64_t)node << 32 ^ graph->weights[node];
    for (uint32_t edge = graph->before.starts[node]; edge < graph->before.starts[node + 1]; edge++)
        hash = hash * FACTOR + jobs->cells[graph->before.nodes[edge]].hash;
    /* Made odd, since a product keeps the low zeros of what it was given. */
    hash = busy_work(drove_hash_mix(hash) | 1, graph->weights[node] * jobs->rounds) * jobs->undo[graph->weights[node]];
    jobs->cells[node].hash = hash;
    atomic_fetch_add_explicit(&jobs->cells[node].runs, 1, memory_order_relaxed);
}

uint64_t jobs_exit_hash(const struct jobs *jobs)
{
    uint64_t hash = 0;
    for (uint32_t node = 0; node < jobs->graph->nodes; node++) {
        const struct job_cell *cell = &jobs->cells[node];
        hash = drove_hash_mix(hash + (links_count(&jobs->graph->after, node) ? 0 : cell->hash)) + cell->runs;
    }
    return drove_hash_mix(hash);
}

uint64_t jobs_serial_hash(const struct graph *graph, uint64_t rounds)
{
    struct jobs jobs = jobs_for(graph, rounds);
    for (uint32_t node = 0; node < graph->nodes; node++)
        jobs_do(&jobs, node);
    uint64_t hash = jobs_exit_hash(&jobs);
    jobs_free(&jobs);
    return hash;
}
