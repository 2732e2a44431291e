#include "cpu/lane.h"

#include "base/clock.h"
#include "base/number.h"
#include "run/course.h"

/* A run looks at the clock and the depot after about this much work. */
enum { SLICE_NS = 250000 };

/* Tiny runs are taken in bundles of about this length, so that lanes seldom meet at the depot's lock. */
#define BUNDLE_S 1e-3
enum { LARGEST_BUNDLE = 4096 };

struct lane {
    struct depot *depot;
    struct course *course;
    double timeout_s;
    struct range bundle; /* what is left of it */
    double bundle_began;
    struct outcome_list finished;
};

/* Returns why the run ended, or STOP_NONE after `steps` steps if it has not. */
static enum stop_reason run_slice(struct course *course, uint64_t steps)
{
    const struct kind *kind = course->kind;
    struct cursor *cursor = &course->cursor;
    double stats[MAX_STATS];
    for (uint64_t until = cursor->tick + steps;;) {
        switch (course_next(course, cursor, until)) {
        case EVENT_ACTION:
            kind->act(course->world, cursor->firing, cursor->tick);
            break;
        case EVENT_SAMPLE:
            kind->measure(course->world, cursor->tick, stats);
            if (sampler_push(&course->sampler, cursor->tick, stats))
                return STOP_CONDITION;
            break;
        case EVENT_STEP:
            kind->step(course->world, cursor->tick);
            break;
        case EVENT_PAUSE:
            return STOP_NONE;
        case EVENT_END:
            return STOP_STEPS;
        }
    }
}

static void hand_over(struct lane *lane)
{
    depot_deliver(lane->depot, &lane->finished, lane->bundle);
    lane->bundle.count = 0;
}

/* A run that proves long must not hold back the finished runs before it, nor those behind it. */
static void hand_over_if_late(struct lane *lane, double now)
{
    if ((lane->finished.count || lane->bundle.count) && now - lane->bundle_began > 4 * BUNDLE_S)
        hand_over(lane);
}

static void run_one(struct lane *lane, uint64_t run)
{
    struct course *course = lane->course;
    struct error err;
    bool started;
    if (course_begin(course, run, &started, &err)) {
        depot_fail(lane->depot, &err);
        return;
    }
    uint64_t steps = larger(1, SLICE_NS / course->kind->effort(course->values));
    enum stop_reason reason = started ? STOP_NONE : STOP_FAULT;
    double began = clock_seconds(), now = began;
    while (reason == STOP_NONE) {
        if (depot_is_closed(lane->depot))
            return;
        reason = run_slice(course, steps);
        now = clock_seconds();
        if (reason == STOP_NONE && lane->timeout_s > 0 && now - began >= lane->timeout_s)
            reason = STOP_TIMEOUT;
        hand_over_if_late(lane, now);
    }
    outcome_list_add(&lane->finished, course_end(course, reason, BACKEND_CPU, now - began));
}

void lane_work(const struct study *study, struct depot *depot, double timeout_s)
{
    struct lane lane = {.depot = depot, .course = course_create(study), .timeout_s = timeout_s};
    uint64_t wanted = 1;
    while ((lane.bundle = depot_take(depot, wanted, true)).count) {
        lane.bundle_began = clock_seconds();
        while (lane.bundle.count && !depot_is_closed(depot)) {
            lane.bundle.count--;
            run_one(&lane, lane.bundle.first++);
        }
        hand_over(&lane);
        bool was_quick = clock_seconds() - lane.bundle_began < BUNDLE_S;
        wanted = was_quick ? smaller(2 * wanted, LARGEST_BUNDLE) : larger(wanted / 2, 1);
    }
    course_destroy(lane.course);
}
