#include "benchmarks/devices/bench.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "cli/option_spec.h"
#include "gpu/device_study_kernels.h"
#include "io/spec/spec.h"
#include "model/automaton/automaton.h"
#include "model/phased/store.h"
#include "model/sequential/store.h"
#include "run/stepper.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "error: %s\n", why);
    exit(1);
}

struct study *bench_study(const char *line)
{
    struct study *study = alloc_zeroed(1, sizeof *study);
    char *rest = arena_printf(&study->arena, "drove run %s", line);
    char **words = arena_zeroed(&study->arena, strlen(rest), sizeof *words);
    for (int at = 0; rest; at++)
        words[at] = strsep(&rest, " ");
    struct arguments arguments;
    struct node *root;
    struct error err;
    if (arguments_parse(&arguments, words, GROUP_STUDY, &err) ||
        option_spec_build(&arguments, words[2], &study->arena, &root, &err) ||
        spec_read(&(struct spec_source){.root = root, .isa = isa_best()}, study, &err))
        give_up(err.text);
    arguments_free(&arguments);
    return study;
}

struct device *bench_device(const char *name, struct device_info *info)
{
    struct device_info found[MAX_DEVICES];
    struct device *device;
    struct error err;
    int count = device_list(found, false), index = 0;
    if (count == 0)
        give_up(device_none_found().text);
    if ((name && device_find(found, count, name, &index, &err)) || device_open(&found[index], &device, &err))
        give_up(err.text);
    *info = found[index];
    return device;
}

struct device_study *bench_device_study(struct device *device, const struct study *study)
{
    struct text warnings = {0};
    struct device_study *device_study;
    struct error err;
    if (device_study_create(device, study, &device_study, &warnings, &err))
        give_up(err.text);
    fputs(text_string(&warnings), stderr);
    text_free(&warnings);
    return device_study;
}

void bench_simulate_h100(struct device *device, struct device_info *info)
{
    info->is_gpu = true;
    info->compute_units = 132;
    info->memory = 80000000000U;
    device->timer_tick_s *= device_study_untimed_pace(info) / device_study_untimed_pace(&device->info);
    device->info = *info;
}

/* The best of several, with buffers too large for a cache. */
double bench_copy_rate(struct device *device)
{
    enum { COPIES = 4 };
    size_t bytes = smaller(device->info.largest_buffer / 16 * 4, device->info.is_gpu ? 1 << 30 : 128 << 20);
    struct queue queue = queue_open(device);
    cl_mem from = queue_buffer(&queue, bytes), to = queue_buffer(&queue, bytes);
    double best_s = INFINITY;
    queue_fill(&queue, from, 0, bytes, 1, NULL);
    for (int copy = 0; copy < COPIES; copy++) {
        cl_event event;
        if (queue.status || clEnqueueCopyBuffer(queue.handle, from, to, 0, 0, bytes, 0, NULL, &event) ||
            !queue_finish(&queue))
            give_up("the device cannot copy a buffer");
        best_s = fmin(best_s, queue_seconds_between(&queue, event, event));
        clReleaseEvent(event);
    }
    clReleaseMemObject(from);
    clReleaseMemObject(to);
    queue_close(&queue);
    return 2 * (double)bytes / best_s;
}

/* Of the cells, the members at the start, and the links. */
static double state_bytes_of(const struct study *study, const double *values)
{
    if (study->model->kind == DROVE_KIND_SEQUENTIAL)
        return (double)kind_of(study->model)->memory(study->model, study->inputs, values);
    if (study->model->kind != DROVE_KIND_AUTOMATON)
        return (double)store_state_bytes(study->model, study->inputs, values);
    const struct drove_automaton_driver *driver = study->model->driver;
    return drove_side_planes(driver->states, driver->counted) * values[AUTOMATON_WIDTH] * values[AUTOMATON_HEIGHT] / 8;
}

/* In a tick. A sequential model counts its first agents, or 1 if it starts with none. */
static double updates_of(const struct drove_model *model, const double *values)
{
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        return (double)larger(sequential_first_agents(model->driver, values), 1);
    bool has_members = model->kind == DROVE_KIND_AGENTS || model->kind == DROVE_KIND_NETWORK;
    return has_members ? values[VALUE_MEMBERS] : values[VALUE_GRID_WIDTH] * values[VALUE_GRID_HEIGHT];
}

/* A sum, since runs end in any order. */
static void add_outcomes(struct bench *bench, const struct study *study, struct outcome_list *outcomes)
{
    for (const struct outcome *at = outcomes->first; at; at = at->next) {
        double values[MAX_COLUMNS];
        uint64_t hash = drove_hash_mix(drove_hash_mix(at->run) ^ at->digest) + ((uint64_t)at->ticks << 8 | at->status);
        plan_config(&study->plan, at->run / study->plan.replicates, values);
        bench->hash += hash_bytes(hash, at->numbers, measure_number_count(&study->measure) * sizeof(double));
        bench->updates += updates_of(study->model, values) * (double)at->ticks;
        bench->state_bytes += state_bytes_of(study, values) * (double)at->ticks;
    }
    bench->runs += outcomes->count;
    bench->not_ok += outcomes->not_ok;
    outcome_list_free(outcomes);
}

struct bench bench_on_core(const struct study *study)
{
    struct stepper *stepper = stepper_create(study);
    struct outcome_list outcomes = {0};
    double began = clock_seconds();
    for (uint64_t run = 0; run < plan_runs(&study->plan); run++) {
        struct error err;
        bool started;
        if (stepper_begin(stepper, run, &started, &err))
            give_up(err.text);
        outcome_list_add(&outcomes, stepper_end(stepper, started ? stepper_advance(stepper, MAX_TICK) : STOP_FAULT, 0));
    }
    struct bench bench = {.seconds = clock_seconds() - began};
    add_outcomes(&bench, study, &outcomes);
    stepper_destroy(stepper);
    return bench;
}

struct device_thread {
    const struct device_study *device_study;
    const struct interleaver_options *options;
    struct run_queue *run_queue;
    double thread_s;
};

static void *serve(void *argument)
{
    struct device_thread *device_thread = argument;
    interleaver_work(device_thread->device_study, device_thread->options, device_thread->run_queue);
    device_thread->thread_s = clock_thread_seconds();
    return NULL;
}

struct bench bench_on_device(const struct study *study, const struct device_study *device_study,
                             struct interleaver_options options)
{
    struct interleaver_size size = interleaver_size_for(device_study, &options);
    struct device_thread device_thread = {device_study, &options,
                                          run_queue_create((struct capacity){size.tracks * size.pack, 1}), 0};
    struct outcome_list outcomes = {0};
    struct error err;
    pthread_t thread;
    uint64_t runs = plan_runs(&study->plan);
    struct device_usage before = device_study->device->usage;
    struct bench bench = {0};
    options.warn = give_up;
    double began = clock_seconds();
    run_queue_add(device_thread.run_queue, (struct range){0, runs});
    if (pthread_create(&thread, NULL, serve, &device_thread))
        give_up("cannot start a thread");
    /* Outcomes are let go as they come, as a job's commits do. */
    while (run_queue_collect(device_thread.run_queue, &outcomes).done < runs &&
           !run_queue_is_closed(device_thread.run_queue)) {
        add_outcomes(&bench, study, &outcomes);
        run_queue_wait_for_change(device_thread.run_queue, 0.1);
    }
    bench.seconds = clock_seconds() - began;
    run_queue_close(device_thread.run_queue);
    pthread_join(thread, NULL);
    if (run_queue_failure(device_thread.run_queue, &err))
        give_up(err.text);
    struct device_usage after = device_study->device->usage;
    bench.launches = after.launches - before.launches;
    bench.bus_bytes = after.bytes_sent + after.bytes_read - before.bytes_sent - before.bytes_read;
    bench.busy_s = after.busy_s - before.busy_s;
    bench.pool_s = after.pool_s - before.pool_s;
    bench.waiting_s = device_thread.thread_s - bench.busy_s;
    add_outcomes(&bench, study, &outcomes);
    run_queue_destroy(device_thread.run_queue);
    return bench;
}
