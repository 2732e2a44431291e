#include "crew/crew.h"

#include "base/memory.h"
#include "base/number.h"
#include "cpu/lanes.h"
#include "crew/isolation.h"
#include "gpu/crash_marker.h"
#include "trace/trace.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A device, and the thread of its interleaver. */
struct hand {
    struct crew *crew;
    const struct device_info *info;
    struct device *device;
    struct rig *rig;
    struct subprocess subprocess; /* in place of those two, if devices are isolated */
    struct interleaver_orders orders;
    struct interleaver_size size;
    pthread_t thread;
    bool started;
    int slots;                  /* as the depot counts them, for a subprocess */
    atomic_bool wants_retiring; /* its thread has given the subprocess up */
    bool is_retired;
};

struct crew {
    const struct study *study;
    struct crew_orders orders;
    struct placement *placement;
    struct depot *depot;
    struct hand hands[MAX_DEVICES];
    struct lanes *lanes;
    int devices, retired, workers, lane_count;
    bool lost_one_to_a_crash; /* at start-up */
    uint64_t memory_left;     /* of --memory, or else of this rank's part of what is available */
};

static int do_without_devices(const struct study *study, const struct crew_orders *orders, struct text *warnings,
                              struct error *err)
{
    const char *name = study->model->schema.name, *kind = kind_of(study->model)->name;
    if (orders->backend == CREW_OPENCL)
        return error_at(err, NOWHERE, "%s is a %s model, which runs only on the CPU; leave out --backend opencl", name,
                        kind);
    if (orders->backend == CREW_BOTH || orders->device)
        text_printf(warnings, "%s is a %s model, so no OpenCL device is used\n", name, kind);
    return 0;
}

static void close_hand(struct hand *hand)
{
    subprocess_stop(&hand->subprocess);
    rig_destroy(hand->rig);
    device_destroy(hand->device);
    *hand = (struct hand){0};
}

static int threads_allowed(const struct crew *crew)
{
    return crew->orders.threads ? crew->orders.threads : placement_workers(crew->placement);
}

/* The host keeps the row of each run that is on a device, and what it gave of its start, so --memory is shared between
 * `takers`. */
static void budget_hand(const struct crew *crew, struct hand *hand, int users, int takers)
{
    const struct limits *limits = &crew->orders.limits;
    uint64_t budget = limits->gpu_memory ? limits->gpu_memory : hand->info->memory / 2 / (uint64_t)users;
    hand->orders =
        (struct interleaver_orders){.tracks = limits->concurrent ? (int)limits->concurrent : DEFAULT_TRACKS,
                                    .pack = crew->orders.pack,
                                    .budget = budget,
                                    .host_budget = larger(crew->memory_left / larger((uint64_t)takers, 1), 1),
                                    .timeout_s = limits->timeout_s,
                                    .threads = threads_allowed(crew)};
}

static int open_here(struct hand *hand, struct text *warnings, struct error *err)
{
    int rc = device_open(hand->info, &hand->device, err);
    if (rc)
        return rc;
    crash_marker_add_device(hand->info->name);
    crash_marker_arm();
    rc = rig_create(hand->device, hand->crew->study, &hand->rig, warnings, err);
    crash_marker_disarm();
    if (rc == 0)
        hand->size = interleaver_size_for(hand->rig, &hand->orders);
    return rc;
}

static int open_in_subprocess(struct hand *hand, struct text *warnings, struct error *err)
{
    const struct crew *crew = hand->crew;
    hand->subprocess.options = (struct subprocess_options){crew->study, crew->orders.isa, hand->info, &hand->orders};
    return subprocess_start(&hand->subprocess, NULL, &hand->size, warnings, err);
}

static int open_devices(struct crew *crew, const struct allotment *allotment, struct text *warnings, struct error *err)
{
    int takers = crew->orders.backend != CREW_OPENCL;
    for (int at = 0; at < allotment->seen_count; at++)
        takers += allotment->users[at] > 0;
    for (int at = 0; at < allotment->seen_count; at++) {
        if (allotment->users[at] == 0)
            continue;
        struct hand *hand = &crew->hands[crew->devices];
        *hand = (struct hand){.crew = crew, .info = &allotment->seen[at]};
        budget_hand(crew, hand, allotment->users[at], takers);
        if ((crew->orders.isolates_devices ? open_in_subprocess : open_here)(hand, warnings, err) == 0) {
            crew->memory_left -= smaller(hand->orders.host_budget, crew->memory_left);
            takers--;
            crew->devices++;
            continue;
        }
        /* Every later job would end in the same way, so this one goes on even if it was told to use devices. */
        bool has_crashed = isolation_note_crash(&hand->subprocess);
        crew->lost_one_to_a_crash |= has_crashed;
        close_hand(hand);
        if (crew_needs_devices(&crew->orders) && !has_crashed) {
            struct error cause = *err;
            return error_of_machine(err, "%s; --backend cpu does without it", cause.text);
        }
        text_printf(warnings, "going on without a device: %.*s\n", (int)strcspn(err->text, "\n"), err->text);
    }
    return 0;
}

/* Workers beyond the lanes help with tiles. */
static void add_workers(struct crew *crew, uint64_t workers)
{
    uint64_t concurrent = crew->orders.limits.concurrent, room = crew->memory_left / study_run_memory(crew->study);
    crew->workers = (int)workers;
    crew->lane_count = (int)larger(1, smaller(room, concurrent ? smaller(workers, concurrent) : workers));
    placement_divide(crew->placement, crew->workers);
}

/* For a rank that was to use devices alone. */
static void fall_back_on_cores(struct crew *crew)
{
    add_workers(crew, (uint64_t)threads_allowed(crew));
}

int crew_prepare(const struct study *study, const struct crew_orders *orders, const struct allotment *allotment,
                 struct crew **out, struct text *warnings, struct error *err)
{
    struct crew *crew = *out = alloc_zeroed(1, sizeof *crew);
    struct memory_room room = memory_room();
    uint64_t needed = study_run_memory(study),
             available = smaller(room.own, room.shared / (uint64_t)allotment->node_ranks);
    *crew = (struct crew){.study = study,
                          .orders = *orders,
                          .placement = allotment->placement,
                          .memory_left = orders->limits.memory ? orders->limits.memory : available};
    if (needed > smaller(room.own, room.shared))
        return error_of_machine(
            err, "too little memory: a run needs %s, and %s is available; ask for more, or make the runs smaller",
            number_as_size((double)needed).text, number_as_size((double)smaller(room.own, room.shared)).text);
    if (needed > available)
        text_printf(warnings, "a run needs %s, so this node's %d ranks cannot each have one; start fewer\n",
                    number_as_size((double)needed).text, allotment->node_ranks);
    /* First, so that the threads that a driver starts inherit the share. */
    crew->orders.no_pin = orders->no_pin || !placement_pin_main(crew->placement, warnings);
    int rc = kind_of(study->model)->runs_on_devices ? open_devices(crew, allotment, warnings, err)
                                                    : do_without_devices(study, orders, warnings, err);
    if (rc)
        return rc;
    if (allotment->workers)
        add_workers(crew, (uint64_t)allotment->workers);
    else if (crew->lost_one_to_a_crash && crew->devices == 0)
        fall_back_on_cores(crew);
    if (orders->limits.memory && orders->limits.memory < study_run_memory(study))
        text_printf(warnings, "a run needs %s, more than the memory allowed, so they go one at a time\n",
                    number_as_size((double)study_run_memory(study)).text);
    return 0;
}

void crew_destroy(struct crew *crew)
{
    if (!crew)
        return;
    for (int at = 0; at < crew->devices; at++)
        close_hand(&crew->hands[at]);
    free(crew);
}

struct capacity crew_capacity(const struct crew *crew)
{
    int slots = crew->lane_count;
    for (int at = 0; at < crew->devices; at++)
        slots += crew->hands[at].is_retired ? 0 : crew->hands[at].size.tracks * crew->hands[at].size.pack;
    return (struct capacity){slots, crew->lane_count + crew->devices - crew->retired};
}

void crew_describe(const struct crew *crew, struct text *out)
{
    if (crew->workers)
        text_printf(out, "cpu: %d %sthread%s, %s", crew->workers, crew->orders.no_pin ? "" : "pinned ",
                    text_plural((unsigned)crew->workers), isa_names[crew->orders.isa]);
    if (crew->workers && crew->orders.slowdown > 1)
        text_printf(out, ", slowed %g times", crew->orders.slowdown);
    if (crew->lane_count < crew->workers)
        text_printf(out, ", %d run%s at a time", crew->lane_count, text_plural((unsigned)crew->lane_count));
    for (const struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++)
        text_printf(out, "%sopencl: %d track%s of %d run%s on %s%s", crew->workers || hand > crew->hands ? " + " : "",
                    hand->size.tracks, text_plural((unsigned)hand->size.tracks), hand->size.pack,
                    text_plural((unsigned)hand->size.pack), hand->info->name,
                    crew->orders.isolates_devices ? ", in a subprocess" : "");
}

static void *serve_device(void *argument)
{
    struct hand *hand = argument;
    const struct crew *crew = hand->crew;
    pthread_setname_np(pthread_self(), "drove-device");
    trace_name_thread("device", (int)(hand - crew->hands));
    if (!crew->orders.no_pin)
        placement_pin_near(crew->placement, hand->info->pci);
    if (crew->orders.isolates_devices) {
        hand->slots = hand->size.tracks * hand->size.pack;
        atomic_store(&hand->wants_retiring, !isolation_work(&hand->subprocess, crew->depot, &hand->slots));
        return NULL;
    }
    crash_marker_arm();
    interleaver_work(hand->rig, &hand->orders, crew->depot);
    crash_marker_disarm();
    return NULL;
}

static void start_lanes(struct crew *crew)
{
    struct lane_rules rules = {.study = crew->study,
                               .depot = crew->depot,
                               .workers = crew->workers,
                               .lanes = crew->lane_count,
                               .timeout_s = crew->orders.limits.timeout_s,
                               .slowdown = crew->orders.slowdown};
    crew->lanes = lanes_start(&rules, crew->orders.no_pin ? NULL : placement_pin_worker, crew->placement);
}

void crew_start(struct crew *crew, struct depot *depot, void (*warn)(const char *line))
{
    crew->depot = depot;
    if (crew->workers)
        start_lanes(crew);
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++) {
        if (hand->is_retired)
            continue;
        hand->orders.warn = warn;
        int cause = pthread_create(&hand->thread, NULL, serve_device, hand);
        hand->started = cause == 0;
        if (cause) {
            struct error err;
            error_describe(&err, NOWHERE, "cannot start a thread: %s; lower --threads", strerror(cause));
            depot_fail(depot, &err);
            return;
        }
    }
}

/* The main thread does this between its reports, so that none shows the rank without a slot. */
static void retire_hand(struct crew *crew, struct hand *hand)
{
    pthread_join(hand->thread, NULL);
    hand->started = false;
    hand->is_retired = true;
    crew->retired++;
    crew->memory_left += hand->orders.host_budget;
    depot_resize(crew->depot, (struct capacity){-hand->slots, -1});
    if (crew->workers || crew->retired < crew->devices)
        return;
    fall_back_on_cores(crew);
    depot_resize(crew->depot, (struct capacity){crew->lane_count, crew->lane_count});
    start_lanes(crew);
    /* Lanes hear only of runs that are stocked after they have started. */
    depot_stock(crew->depot, depot_recall(crew->depot, UINT64_MAX));
}

void crew_sweep(struct crew *crew, double now)
{
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++)
        if (atomic_exchange(&hand->wants_retiring, false) && !depot_is_closed(crew->depot))
            retire_hand(crew, hand);
    if (crew->lanes)
        lanes_sweep(crew->lanes, now);
}

void crew_join(struct crew *crew)
{
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++)
        if (hand->started)
            pthread_join(hand->thread, NULL);
    /* One that was given up as the depot closed is tried afresh in the next. */
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++)
        atomic_store(&hand->wants_retiring, false);
    lanes_destroy(crew->lanes);
    crew->lanes = NULL;
}
