#include "crew/crew.h"

#include "base/memory.h"
#include "base/number.h"
#include "cpu/lanes.h"
#include "gpu/interleaver.h"
#include "trace/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A device, and the thread of its interleaver. */
struct hand {
    struct crew *crew;
    const struct device_info *info;
    struct device *device;
    struct rig *rig;
    struct interleaver_orders orders;
    struct interleaver_size size;
    pthread_t thread;
    bool started;
};

struct crew {
    const struct study *study;
    struct crew_orders orders;
    struct placement *placement;
    struct depot *depot;
    struct hand hands[MAX_DEVICES];
    struct lanes *lanes;
    int devices, workers, lane_count;
    uint64_t memory_left; /* of --memory, or else of this rank's part of what is available */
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
    rig_destroy(hand->rig);
    device_destroy(hand->device);
    *hand = (struct hand){0};
}

/* The host keeps a copy of each run that is on a device, so --memory is shared between `takers`. */
static void budget_hand(struct crew *crew, struct hand *hand, int users, int takers)
{
    const struct limits *limits = &crew->orders.limits;
    uint64_t budget = limits->gpu_memory ? limits->gpu_memory : hand->info->memory / 2 / (uint64_t)users;
    hand->orders =
        (struct interleaver_orders){.tracks = limits->concurrent ? (int)limits->concurrent : DEFAULT_TRACKS,
                                    .pack = crew->orders.pack,
                                    .budget = budget,
                                    .host_budget = larger(crew->memory_left / larger((uint64_t)takers, 1), 1),
                                    .timeout_s = limits->timeout_s};
    hand->size = interleaver_size_for(hand->rig, &hand->orders);
    crew->memory_left -= smaller(hand->orders.host_budget, crew->memory_left);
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
        int rc = device_open(hand->info, &hand->device, err);
        rc = rc ? rc : rig_create(hand->device, crew->study, &hand->rig, warnings, err);
        if (rc == 0) {
            budget_hand(crew, hand, allotment->users[at], takers--);
            crew->devices++;
            continue;
        }
        close_hand(hand);
        if (crew_needs_devices(&crew->orders)) {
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
        slots += crew->hands[at].size.tracks * crew->hands[at].size.pack;
    return (struct capacity){slots, crew->lane_count + crew->devices};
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
        text_printf(out, "%sopencl: %d track%s of %d run%s on %s", crew->workers || hand > crew->hands ? " + " : "",
                    hand->size.tracks, text_plural((unsigned)hand->size.tracks), hand->size.pack,
                    text_plural((unsigned)hand->size.pack), hand->info->name);
}

static void *serve_device(void *argument)
{
    const struct hand *hand = argument;
    const struct crew *crew = hand->crew;
    pthread_setname_np(pthread_self(), "drove-device");
    trace_name_thread("device", (int)(hand - crew->hands));
    if (!crew->orders.no_pin)
        placement_pin_near(crew->placement, hand->info->pci);
    interleaver_work(hand->rig, &hand->orders, crew->depot);
    return NULL;
}

void crew_start(struct crew *crew, struct depot *depot, void (*warn)(const char *line))
{
    struct lane_rules rules = {.study = crew->study,
                               .depot = depot,
                               .workers = crew->workers,
                               .lanes = crew->lane_count,
                               .timeout_s = crew->orders.limits.timeout_s,
                               .slowdown = crew->orders.slowdown};
    crew->depot = depot;
    if (crew->workers)
        crew->lanes = lanes_start(&rules, crew->orders.no_pin ? NULL : placement_pin_worker, crew->placement);
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++) {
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

void crew_sweep(struct crew *crew, double now)
{
    if (crew->lanes)
        lanes_sweep(crew->lanes, now);
}

void crew_join(struct crew *crew)
{
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->devices; hand++)
        if (hand->started)
            pthread_join(hand->thread, NULL);
    lanes_destroy(crew->lanes);
    crew->lanes = NULL;
}
