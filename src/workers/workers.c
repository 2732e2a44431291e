#include "workers/workers.h"

#include "base/memory.h"
#include "base/number.h"
#include "cpu/lanes.h"
#include "gpu/crash_marker.h"
#include "trace/trace.h"
#include "workers/device_supervisor.h"
#include "workers/program_sites.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A device, and the thread of its interleaver. */
struct device_worker {
    struct workers *workers;
    const struct device_info *info;
    struct device *device;
    struct device_study *device_study;
    struct device_subprocess subprocess; /* in place of those two, if devices are isolated */
    struct interleaver_options options;
    struct interleaver_size size;
    pthread_t thread;
    bool started;
    int slots;                /* as the run queue counts them, for a subprocess */
    atomic_bool has_given_up; /* its thread, on the subprocess */
    bool is_retired;
};

struct workers {
    const struct study *study;
    struct workers_options options;
    struct placement *placement;
    struct run_queue *run_queue;
    struct device_worker device_workers[MAX_DEVICES];
    struct lanes *lanes;
    struct arena arena;
    struct run_site *sites; /* for each lane, if the model is an existing program */
    struct outage_watch *outage_watch;
    int devices, retired, cpu_count, lane_count;
    bool lost_one_to_a_crash; /* at start-up */
    uint64_t memory_left;     /* of --memory, or else of this rank's part of what is available */
};

static int do_without_devices(const struct study *study, const struct workers_options *options, struct text *warnings,
                              struct error *err)
{
    const char *name = study->model->schema.name, *kind = kind_of(study->model)->name;
    if (options->backend == WORKERS_OPENCL)
        return error_at(err, NOWHERE, "%s is a %s model, which runs only on the CPU; leave out --backend opencl", name,
                        kind);
    if (options->backend == WORKERS_BOTH || options->device)
        text_printf(warnings, "%s is a %s model, so no OpenCL device is used\n", name, kind);
    return 0;
}

static void close_device(struct device_worker *worker)
{
    device_subprocess_stop(&worker->subprocess);
    device_study_destroy(worker->device_study);
    device_destroy(worker->device);
    *worker = (struct device_worker){0};
}

static int threads_allowed(const struct workers *workers)
{
    return workers->options.threads ? workers->options.threads : placement_workers(workers->placement);
}

/* The host keeps the row of each run that is on a device, and what it gave of its start, so --memory is shared between
 * `takers`. */
static void budget_device(const struct workers *workers, struct device_worker *worker, int users, int takers)
{
    const struct limits *limits = &workers->options.limits;
    uint64_t budget = limits->gpu_memory ? limits->gpu_memory : worker->info->memory / 2 / (uint64_t)users;
    worker->options =
        (struct interleaver_options){.tracks = limits->concurrent ? (int)limits->concurrent : DEFAULT_TRACKS,
                                     .pack = workers->options.pack,
                                     .budget = budget,
                                     .host_budget = larger(workers->memory_left / larger((uint64_t)takers, 1), 1),
                                     .timeout_s = limits->timeout_s,
                                     .threads = threads_allowed(workers)};
}

static int open_here(struct device_worker *worker, struct text *warnings, struct error *err)
{
    int rc = device_open(worker->info, &worker->device, err);
    if (rc)
        return rc;
    crash_marker_add_device(worker->info->name);
    crash_marker_arm();
    rc = device_study_create(worker->device, worker->workers->study, &worker->device_study, warnings, err);
    crash_marker_disarm();
    if (rc == 0)
        worker->size = interleaver_size_for(worker->device_study, &worker->options);
    return rc;
}

static int open_in_subprocess(struct device_worker *worker, struct text *warnings, struct error *err)
{
    const struct workers *workers = worker->workers;
    worker->subprocess.options =
        (struct device_subprocess_options){workers->study, workers->options.isa, worker->info, &worker->options};
    return device_subprocess_start(&worker->subprocess, NULL, &worker->size, warnings, err);
}

static int open_devices(struct workers *workers, const struct rank_placement *share, struct text *warnings,
                        struct error *err)
{
    int takers = workers->options.backend != WORKERS_OPENCL;
    for (int at = 0; at < share->seen_count; at++)
        takers += share->users[at] > 0;
    for (int at = 0; at < share->seen_count; at++) {
        if (share->users[at] == 0)
            continue;
        struct device_worker *worker = &workers->device_workers[workers->devices];
        *worker = (struct device_worker){.workers = workers, .info = &share->seen[at]};
        budget_device(workers, worker, share->users[at], takers);
        if ((workers->options.isolates_devices ? open_in_subprocess : open_here)(worker, warnings, err) == 0) {
            workers->memory_left -= smaller(worker->options.host_budget, workers->memory_left);
            takers--;
            workers->devices++;
            continue;
        }
        /* Every later job would end in the same way, so this one goes on even if it was told to use devices. */
        bool has_crashed = device_supervisor_note_crash(&worker->subprocess);
        workers->lost_one_to_a_crash |= has_crashed;
        close_device(worker);
        if (workers_needs_devices(&workers->options) && !has_crashed) {
            struct error cause = *err;
            return error_of_machine(err, "%s; --backend cpu does without it", cause.text);
        }
        text_printf(warnings, "going on without a device: %.*s\n", (int)strcspn(err->text, "\n"), err->text);
    }
    return 0;
}

/* Workers beyond the lanes help with tiles. */
static void add_cpu_workers(struct workers *workers, uint64_t count)
{
    uint64_t concurrent = workers->options.limits.concurrent,
             room = workers->memory_left / study_run_memory(workers->study);
    workers->cpu_count = (int)count;
    workers->lane_count = (int)larger(1, smaller(room, concurrent ? smaller(count, concurrent) : count));
    placement_divide(workers->placement, workers->cpu_count);
}

/* A program keeps to its lane's cores, so there are no more workers than lanes. */
static void add_program_lanes(struct workers *workers, const struct rank_placement *share)
{
    uint64_t count = (uint64_t)share->workers, concurrent = workers->options.limits.concurrent;
    workers->cpu_count = workers->lane_count = (int)(concurrent ? smaller(count, concurrent) : count);
    if (!workers->options.needs.cores)
        placement_divide(workers->placement, workers->cpu_count);
    workers->sites = program_sites_create(share, workers->lane_count, !workers->options.no_pin, &workers->arena);
}

void workers_set_runs_folder(struct workers *workers, const char *folder, bool has_old_runs)
{
    for (int at = 0; at < workers->lane_count; at++) {
        workers->sites[at].runs_folder = folder;
        workers->sites[at].has_old_runs = has_old_runs;
    }
}

/* For a rank that was to use devices alone. */
static void fall_back_on_cores(struct workers *workers)
{
    add_cpu_workers(workers, (uint64_t)threads_allowed(workers));
}

int workers_prepare(const struct study *study, const struct workers_options *options,
                    const struct rank_placement *share, struct workers **out, struct text *warnings, struct error *err)
{
    struct workers *workers = *out = alloc_zeroed(1, sizeof *workers);
    struct memory_room room = memory_room();
    uint64_t needed = study_run_memory(study), available = smaller(room.own, room.shared / (uint64_t)share->node_ranks);
    *workers = (struct workers){.study = study,
                                .options = *options,
                                .placement = share->placement,
                                .memory_left = options->limits.memory ? options->limits.memory : available};
    if (needed > smaller(room.own, room.shared))
        return error_of_machine(
            err, "too little memory: a run needs %s, and %s is available; ask for more, or make the runs smaller",
            number_as_size((double)needed).text, number_as_size((double)smaller(room.own, room.shared)).text);
    if (needed > available)
        text_printf(warnings, "a run needs %s, so this node's %d ranks cannot each have one; start fewer\n",
                    number_as_size((double)needed).text, share->node_ranks);
    /* First, so that the threads that a driver starts inherit the share. */
    workers->options.no_pin = options->no_pin || !placement_pin_main(workers->placement, warnings);
    int rc = kind_of(study->model)->runs_on_devices ? open_devices(workers, share, warnings, err)
                                                    : do_without_devices(study, options, warnings, err);
    if (rc)
        return rc;
    if (study->model->kind == DROVE_KIND_COMMAND)
        add_program_lanes(workers, share);
    else if (share->workers)
        add_cpu_workers(workers, (uint64_t)share->workers);
    else if (workers->lost_one_to_a_crash && workers->devices == 0)
        fall_back_on_cores(workers);
    if (options->limits.memory && options->limits.memory < study_run_memory(study))
        text_printf(warnings, "a run needs %s, more than the memory allowed, so they go one at a time\n",
                    number_as_size((double)study_run_memory(study)).text);
    return 0;
}

void workers_destroy(struct workers *workers)
{
    if (!workers)
        return;
    for (int at = 0; at < workers->devices; at++)
        close_device(&workers->device_workers[at]);
    arena_free(&workers->arena);
    free(workers);
}

struct capacity workers_capacity(const struct workers *workers)
{
    int slots = workers->lane_count;
    for (int at = 0; at < workers->devices; at++)
        slots += workers->device_workers[at].is_retired
                     ? 0
                     : workers->device_workers[at].size.tracks * workers->device_workers[at].size.pack;
    return (struct capacity){slots, workers->lane_count + workers->devices - workers->retired};
}

static void describe_slots(const struct workers *workers, struct text *out)
{
    struct run_needs needs = workers->options.needs;
    if (workers->lane_count == 0) {
        text_puts(out, "no runs, since other ranks have the node's cores and GPUs");
        return;
    }
    text_printf(out, "%d run%s at a time, each with %s%d %score%s", workers->lane_count,
                text_plural((unsigned)workers->lane_count), needs.takes_spare_cores ? "at least " : "", needs.cores,
                workers->options.no_pin ? "" : "pinned ", text_plural((unsigned)needs.cores));
    if (needs.gpus)
        text_printf(out, " and %d GPU%s", needs.gpus, text_plural((unsigned)needs.gpus));
}

uint64_t workers_spare_memory(const struct workers *workers)
{
    uint64_t needed = (uint64_t)workers->lane_count * study_run_memory(workers->study);
    return workers->memory_left - smaller(needed, workers->memory_left);
}

void workers_describe(const struct workers *workers, struct text *out)
{
    if (workers->options.needs.cores) {
        describe_slots(workers, out);
        return;
    }
    if (workers->cpu_count)
        text_printf(out, "cpu: %d %sthread%s, %s", workers->cpu_count, workers->options.no_pin ? "" : "pinned ",
                    text_plural((unsigned)workers->cpu_count), isa_names[workers->options.isa]);
    if (workers->cpu_count && workers->options.slowdown > 1)
        text_printf(out, ", slowed %g times", workers->options.slowdown);
    if (workers->lane_count < workers->cpu_count)
        text_printf(out, ", %d run%s at a time", workers->lane_count, text_plural((unsigned)workers->lane_count));
    for (const struct device_worker *worker = workers->device_workers;
         worker < workers->device_workers + workers->devices; worker++)
        text_printf(out, "%sopencl: %d track%s of %d run%s on %s%s",
                    workers->cpu_count || worker > workers->device_workers ? " + " : "", worker->size.tracks,
                    text_plural((unsigned)worker->size.tracks), worker->size.pack,
                    text_plural((unsigned)worker->size.pack), worker->info->name,
                    workers->options.isolates_devices ? ", in a subprocess" : "");
}

static void *serve_device(void *argument)
{
    struct device_worker *worker = argument;
    const struct workers *workers = worker->workers;
    pthread_setname_np(pthread_self(), "drove-device");
    trace_name_thread("device", (int)(worker - workers->device_workers));
    if (!workers->options.no_pin)
        placement_pin_near(workers->placement, worker->info->pci);
    if (workers->options.isolates_devices) {
        worker->slots = worker->size.tracks * worker->size.pack;
        atomic_store(&worker->has_given_up,
                     !device_supervisor_work(&worker->subprocess, workers->run_queue, &worker->slots));
        return NULL;
    }
    crash_marker_arm();
    interleaver_work(worker->device_study, &worker->options, workers->run_queue);
    crash_marker_disarm();
    return NULL;
}

static void start_lanes(struct workers *workers)
{
    struct lane_options options = {.study = workers->study,
                                   .run_queue = workers->run_queue,
                                   .workers = workers->cpu_count,
                                   .lanes = workers->lane_count,
                                   .timeout_s = workers->options.limits.timeout_s,
                                   .slowdown = workers->options.slowdown,
                                   .sites = workers->sites,
                                   .outage_watch = workers->outage_watch};
    workers->lanes = lanes_start(&options, workers->options.no_pin ? NULL : placement_pin_worker, workers->placement);
}

void workers_start(struct workers *workers, struct run_queue *run_queue, struct outage_watch *outage_watch,
                   void (*warn)(const char *line))
{
    workers->outage_watch = outage_watch;
    workers->run_queue = run_queue;
    if (workers->cpu_count)
        start_lanes(workers);
    for (struct device_worker *worker = workers->device_workers; worker < workers->device_workers + workers->devices;
         worker++) {
        if (worker->is_retired)
            continue;
        worker->options.warn = warn;
        int cause = pthread_create(&worker->thread, NULL, serve_device, worker);
        worker->started = cause == 0;
        if (cause) {
            struct error err;
            error_describe(&err, NOWHERE, "cannot start a thread: %s; lower --threads", strerror(cause));
            run_queue_fail(run_queue, &err);
            return;
        }
    }
}

/* The main thread does this between its reports, so that none shows the rank without a slot. */
static void retire_device(struct workers *workers, struct device_worker *worker)
{
    pthread_join(worker->thread, NULL);
    worker->started = false;
    worker->is_retired = true;
    workers->retired++;
    workers->memory_left += worker->options.host_budget;
    run_queue_resize(workers->run_queue, (struct capacity){-worker->slots, -1});
    if (workers->cpu_count || workers->retired < workers->devices)
        return;
    fall_back_on_cores(workers);
    run_queue_resize(workers->run_queue, (struct capacity){workers->lane_count, workers->lane_count});
    start_lanes(workers);
    /* Lanes hear only of runs that are added after they have started. */
    run_queue_add(workers->run_queue, run_queue_recall(workers->run_queue, UINT64_MAX));
}

void workers_poll(struct workers *workers, double now)
{
    for (struct device_worker *worker = workers->device_workers; worker < workers->device_workers + workers->devices;
         worker++)
        if (atomic_exchange(&worker->has_given_up, false) && !run_queue_is_closed(workers->run_queue))
            retire_device(workers, worker);
    if (workers->lanes)
        lanes_poll(workers->lanes, now);
}

void workers_join(struct workers *workers)
{
    for (struct device_worker *worker = workers->device_workers; worker < workers->device_workers + workers->devices;
         worker++)
        if (worker->started)
            pthread_join(worker->thread, NULL);
    /* One that was given up as the run queue closed is tried afresh in the next. */
    for (struct device_worker *worker = workers->device_workers; worker < workers->device_workers + workers->devices;
         worker++)
        atomic_store(&worker->has_given_up, false);
    lanes_destroy(workers->lanes);
    workers->lanes = NULL;
}
