#include "benchmarks/devices/outing.h"

#include "base/clock.h"
#include "base/hash.h"
#include "cli/option_spec.h"
#include "io/spec/spec.h"
#include "phased/driver.h"
#include "run/course.h"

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
        give_up("no OpenCL device was found");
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
    }
    outing->runs = outcomes->count;
    outing->not_ok = outcomes->not_ok;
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
};

static void *serve(void *argument)
{
    const struct voyage *voyage = argument;
    interleaver_work(voyage->rig, voyage->orders, voyage->depot);
    return NULL;
}

struct outing outing_on_device(const struct study *study, const struct rig *rig, struct interleaver_orders orders)
{
    struct interleaver_size size = interleaver_size_for(rig, &orders);
    struct voyage voyage = {rig, &orders, depot_create((struct capacity){size.tracks * size.pack, 1})};
    struct outcome_list outcomes = {0};
    struct error err;
    pthread_t thread;
    uint64_t runs = plan_runs(&study->plan), launches = rig_launches(rig);
    orders.warn = give_up;
    double began = clock_seconds();
    depot_stock(voyage.depot, (struct range){0, runs});
    if (pthread_create(&thread, NULL, serve, &voyage))
        give_up("cannot start a thread");
    while (depot_collect(voyage.depot, &outcomes).done < runs && !depot_is_closed(voyage.depot))
        depot_watch(voyage.depot, 1);
    struct outing outing = {.seconds = clock_seconds() - began};
    depot_close(voyage.depot);
    pthread_join(thread, NULL);
    if (depot_failure(voyage.depot, &err))
        give_up(err.text);
    outing.launches = rig_launches(rig) - launches;
    add_outcomes(&outing, study, &outcomes);
    depot_destroy(voyage.depot);
    return outing;
}
