/* A device's compiler can be at fault where its arithmetic is not. This also gets through any compiling that a driver
 * leaves until a kernel's first launch, which must not count against a run's timeout. */
#include "gpu/pack.h"

#include "base/number.h"
#include "gpu/watchdog.h"

enum { LAST_TICK = 3, CONFIGS_LOOKED_AT = 256, CONFIGS_PLAYED = 4 };

/* Take a config's values, with every action early. Returns its room. */
static uint64_t choose(const struct rig *rig, struct course *course, uint64_t config)
{
    const struct plan *plan = &course->study->plan;
    plan_example(plan, config, course->values);
    if (rig->kind->shrink)
        rig->kind->shrink(course->values);
    for (int at = 0; at < plan->firing_count; at++) {
        course->firing_order[at] = at;
        course->values[plan->param_count + at] = at > 0;
    }
    return rig->kind->room(rig, course->values);
}

static bool begin(struct course *course)
{
    return course->kind->start(course->world, course->values, 1, &course->note) == START_OK;
}

/* What the host makes of the trial. It goes first, as a rule that crashes can be survived only there. */
struct script {
    double stats[LAST_TICK + 1][MAX_STATS];
    uint64_t digest;
};

static bool play_on_host(struct course *course, struct script *script)
{
    const struct plan *plan = &course->study->plan;
    for (uint32_t tick = 0; tick <= LAST_TICK; tick++) {
        if (tick)
            course->kind->step(course->world, tick);
        for (int at = 0; at < plan->firing_count; at++)
            if (course->values[plan->param_count + at] == tick)
                course->kind->act(course->world, &plan->firings[at], tick);
        course->kind->measure(course->world, tick, script->stats[tick]);
    }
    script->digest = course->kind->digest(course->world);
    return course->kind->halt(course->world) == HALT_NONE;
}

static bool host_agrees(const struct pack *pack, const struct course *course, const struct script *script)
{
    struct news news = pack_news(pack, 0);
    int count = course->study->measure.stat_count;
    bool agrees = news.has_ended && news.last_tick == LAST_TICK;
    for (uint32_t tick = 0; tick <= LAST_TICK && agrees; tick++) {
        double there[MAX_STATS];
        agrees = !pack_stats(pack, 0, course, tick, there) &&
                 kind_digest_stats(there, count) == kind_digest_stats(script->stats[tick], count);
    }
    return agrees && news.digest == script->digest;
}

/* Begin a config that would go this way, and that the host gets through. Returns false if none is found. */
static bool find_config(const struct rig *rig, struct course *course, bool rides, struct script *script)
{
    uint64_t configs = course->study->plan.configs, looks = smaller(configs, CONFIGS_LOOKED_AT);
    for (uint64_t look = 0, played = 0; look < looks && played < CONFIGS_PLAYED; look++) {
        uint64_t room = choose(rig, course, look * configs / looks);
        if (!rig->kind->shrink && (room <= rig->riding_room) != rides)
            continue;
        if (begin(course) && play_on_host(course, script) && begin(course))
            return true;
        played++;
    }
    return false;
}

static int rehearse_one_way(const struct rig *real, struct course *course, bool rides, bool *was_tried,
                            struct error *err)
{
    struct rig rig = *real;
    rig.riding_room = rides ? UINT32_MAX : 0;
    rig.most_samples = LAST_TICK + 2;
    rig.orders.warmup = rig.orders.stop_ways = 0;
    rig.orders.stats_every = 1;
    rig.orders.last_tick = LAST_TICK;
    struct script script;
    if (!find_config(real, course, rides, &script))
        return 0;
    const char *name = rig.device->info.name;
    *was_tried = true;
    watchdog_begin(name);
    struct pack *pack =
        pack_create(&rig, (struct size_class){.room = (uint32_t)rig.kind->room(&rig, course->values)}, 1);
    struct flight *flight = pack_flight(pack);
    int rc = 0;
    pack_board(pack, 0, course);
    pack_submit(pack, LAST_TICK + 1);
    flight_drain(flight);
    if (flight->fault.kind || !flight_has_landed(flight))
        rc = error_of_machine(err, "a trial run on %s did not end: %s", name, flight->fault.why.text);
    else if (!host_agrees(pack, course, &script))
        rc = error_of_machine(err, "the device %s would change results: a trial run differs from the host's", name);
    pack_destroy(pack);
    watchdog_end();
    return rc;
}

int rehearse(const struct rig *rig, struct text *warnings, struct error *err)
{
    static const struct input no_inputs[MAX_INPUTS];
    const struct study *study = rig->study;
    const struct kind *kind = kind_of(study->model);
    struct world *world = kind->create(study->model, &study->plan, rig->kind->shrink ? no_inputs : study->inputs);
    struct course *course = course_create_in(study, world);
    bool was_tried = false;
    int rc = rig->smallest_room <= rig->riding_room ? rehearse_one_way(rig, course, true, &was_tried, err) : 0;
    if (rc == 0 && rig->largest_room > rig->riding_room)
        rc = rehearse_one_way(rig, course, false, &was_tried, err);
    if (!was_tried)
        text_printf(warnings, "%s was not checked with a trial run, as those that were tried fail at once\n",
                    rig->device->info.name);
    course_destroy(course);
    kind->destroy(world);
    return rc;
}
