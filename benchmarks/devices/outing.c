#include "benchmarks/devices/outing.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "cli/option_spec.h"
#include "gpu/rig_kernels.h"
#include "io/spec/spec.h"
#include "model/automaton.h"
#include "model/store.h"
#include "run/course.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "error: %s\n", why);
    exit(1);
}

struct study *outing_study(const char *line)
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

struct device *outing_device(const char *name, struct device_info *info)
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

struct rig *outing_rig(struct device *device, const struct study *study)
{
    struct text warnings = {0};
    struct rig *rig;
    struct error err;
    if (rig_create(device, study, &rig, &warnings, &err))
        give_up(err.text);
    fputs(text_string(&warnings), stderr);
    text_free(&warnings);
    return rig;
}

void outing_simulate_h100(struct device *device, struct device_info *info)
{
    info->is_gpu = true;
    info->compute_units = 132;
    info->memory = 80000000000U;
    device->timer_tick_s *= rig_untimed_pace(info) / rig_untimed_pace(&device->info);
    device->info = *info;
}

/* The best of several, with buffers too large for a cache. */
double outing_copy_rate(struct device *device)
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
    if (study->model->kind != KIND_AUTOMATON)
        return (double)store_state_bytes(study->model, study->inputs, values);
    const struct automaton_driver *driver = study->model->driver;
    return drove_side_planes(driver->states, driver->counted) * values[AUTOMATON_WIDTH] * values[AUTOMATON_HEIGHT] / 8;
}

/* A sum, since runs end in any order. */
static void add_outcomes(struct outing *outing, const struct study *study, struct outcome_list *outcomes)
{
    for (const struct outcome *at = outcomes->first; at; at = at->next) {
        double values[MAX_COLUMNS];
        uint64_t hash = hash_mix(hash_mix(at->run) ^ at->digest) + ((uint64_t)at->ticks << 8 | at->status);
        bool has_members = study->model->kind == KIND_AGENTS || study->model->kind == KIND_NETWORK;
        plan_config(&study->plan, at->run / study->plan.replicates, values);
        outing->hash += hash_bytes(hash, at->numbers, measure_number_count(&study->measure) * sizeof(double));
        outing->updates +=
            (has_members ? values[VALUE_MEMBERS] : values[VALUE_GRID_WIDTH] * values[VALUE_GRID_HEIGHT]) *
            (double)at->ticks;
        outing->state_bytes += state_bytes_of(study, values) * (double)at->ticks;
    }
    outing->runs += outcomes->count;
    outing->not_ok += outcomes->not_ok;
    outcome_list_free(outcomes);
}

struct outing outing_on_core(const struct study *study)
{
    struct course *course = course_create(study);
    struct outcome_list outcomes = {0};
    double began = clock_seconds();
    for (uint64_t run = 0; run < plan_runs(&study->plan); run++) {
        struct error err;
        bool started;
        if (course_begin(course, run, &started, &err))
            give_up(err.text);
        outcome_list_add(&outcomes, course_end(course, started ? course_advance(course, MAX_TICK) : STOP_FAULT, 0));
    }
    struct outing outing = {.seconds = clock_seconds() - began};
    add_outcomes(&outing, study, &outcomes);
    course_destroy(course);
    return outing;
}

struct voyage {
    const struct rig *rig;
    const struct interleaver_orders *orders;
    struct depot *depot;
    double thread_s;
};

static void *serve(void *argument)
{
    struct voyage *voyage = argument;
    interleaver_work(voyage->rig, voyage->orders, voyage->depot);
    voyage->thread_s = clock_thread_seconds();
    return NULL;
}

struct outing outing_on_device(const struct study *study, const struct rig *rig, struct interleaver_orders orders)
{
    struct interleaver_size size = interleaver_size_for(rig, &orders);
    struct voyage voyage = {rig, &orders, depot_create((struct capacity){size.tracks * size.pack, 1}), 0};
    struct outcome_list outcomes = {0};
    struct error err;
    pthread_t thread;
    uint64_t runs = plan_runs(&study->plan);
    struct device_usage before = rig->device->usage;
    struct outing outing = {0};
    orders.warn = give_up;
    double began = clock_seconds();
    depot_stock(voyage.depot, (struct range){0, runs});
    if (pthread_create(&thread, NULL, serve, &voyage))
        give_up("cannot start a thread");
    /* Outcomes are let go as they come, as a job's commits do. */
    while (depot_collect(voyage.depot, &outcomes).done < runs && !depot_is_closed(voyage.depot)) {
        add_outcomes(&outing, study, &outcomes);
        depot_watch(voyage.depot, 0.1);
    }
    outing.seconds = clock_seconds() - began;
    depot_close(voyage.depot);
    pthread_join(thread, NULL);
    if (depot_failure(voyage.depot, &err))
        give_up(err.text);
    struct device_usage after = rig->device->usage;
    outing.launches = after.launches - before.launches;
    outing.bus_bytes = after.bytes_sent + after.bytes_read - before.bytes_sent - before.bytes_read;
    outing.busy_s = after.busy_s - before.busy_s;
    outing.pool_s = after.pool_s - before.pool_s;
    outing.waiting_s = voyage.thread_s - outing.busy_s;
    add_outcomes(&outing, study, &outcomes);
    depot_destroy(voyage.depot);
    return outing;
}
