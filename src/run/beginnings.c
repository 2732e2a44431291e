#include "run/beginnings.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BUCKETS = 1 << 14, MOST_OF_A_FAMILY = 4, USUAL_BYTES = 256 << 20 };

/* A copy must spare so many times what it costs. The second holds while many have been kept and none has been used, as
 * when no two configs have the same parameters. */
enum { LEAST_GAIN = 4, LEAST_GAIN_IN_DOUBT = 128, MANY_COPIES = 64 };
#define COPY_S 5e-6
#define COPY_BYTES_PER_S 4e9

/* The folder has so many places for each lane of the job. A lane that finds nothing there waits before it looks again,
 * so that short runs do not each pay for a look. */
enum { FILES_PER_LANE = 4 };
#define LOOK_EVERY_S 30e-3

struct copy {
    struct copy *next; /* in its bucket, from the newest */
    uint64_t family;   /* a hash of all that is the same for runs that can share anything */
    uint64_t history;  /* and one of the actions up to its tick */
    uint32_t tick;
    atomic_int holders;
    char *bytes;
    size_t length;
};

struct beginnings {
    uint64_t budget, share, most_unused;
    uint64_t files; /* places in the folder, or 0 */
    double copy_s;
    _Atomic uint64_t kept, used; /* since the start */
    pthread_mutex_t lock;
    uint64_t held; /* bytes */
    size_t hand;   /* the bucket that is next to lose a copy */
    struct copy *buckets[BUCKETS];
};

static bool action_varies(const struct plan *plan, int at)
{
    const struct scheduled_action *scheduled = &plan->schedule[at];
    bool varies = column_varies(&plan->columns[plan->param_count + at]);
    for (int setting = 0; setting < scheduled->setting_count; setting++)
        varies |= column_varies(&plan->columns[scheduled->first_setting + setting]);
    return varies;
}

struct beginnings *beginnings_create(const struct study *study, uint64_t spare_bytes, int lanes)
{
    const struct plan *plan = &study->plan;
    bool any_varies = false;
    for (int at = 0; at < plan->scheduled_count; at++)
        any_varies |= action_varies(plan, at);
    if (!any_varies || !spare_bytes || plan->independent_seeds || !kind_can_save(study->model))
        return NULL;
    struct beginnings *beginnings = alloc_zeroed(1, sizeof *beginnings);
    double run_bytes = (double)study_run_memory(study);
    /* Replicates have consecutive ids, so all of one config's come before any copy is used. */
    double wanted = MOST_OF_A_FAMILY * run_bytes * (double)plan->replicates;
    beginnings->budget =
        wanted < (double)spare_bytes ? smaller(larger((uint64_t)wanted, USUAL_BYTES), spare_bytes) : spare_bytes;
    beginnings->share = spare_bytes / larger((uint64_t)lanes, 1);
    beginnings->most_unused = MOST_OF_A_FAMILY * plan->replicates + MANY_COPIES;
    beginnings->copy_s = COPY_S + run_bytes / COPY_BYTES_PER_S;
    pthread_mutex_init(&beginnings->lock, NULL);
    return beginnings;
}

uint64_t beginnings_share_bytes(const struct beginnings *beginnings)
{
    return beginnings ? beginnings->share : 0;
}

void beginnings_use_folder(struct beginnings *beginnings, uint64_t all_lanes)
{
    if (beginnings)
        beginnings->files = FILES_PER_LANE * all_lanes;
}

static void let_go(struct copy *copy)
{
    if (atomic_fetch_sub(&copy->holders, 1) > 1)
        return;
    free(copy->bytes);
    free(copy);
}

static void remove_copy(struct beginnings *beginnings, struct copy **link)
{
    struct copy *copy = *link;
    *link = copy->next;
    beginnings->held -= copy->length;
    let_go(copy);
}

void beginnings_destroy(struct beginnings *beginnings)
{
    if (!beginnings)
        return;
    for (int at = 0; at < BUCKETS; at++)
        while (beginnings->buckets[at])
            remove_copy(beginnings, &beginnings->buckets[at]);
    pthread_mutex_destroy(&beginnings->lock);
    free(beginnings);
}

/* Continue a hash over the config's parameters and files. */
static uint64_t hash_of_start(const struct stepper *stepper, uint64_t hash)
{
    const struct plan *plan = &stepper->study->plan;
    const double *values = stepper->recorder.values, *files = values + plan_column_count(plan) - plan->input_count;
    hash = hash_bytes(drove_hash_mix(hash), values, (size_t)plan->param_count * sizeof *values);
    return hash_bytes(hash, files, (size_t)plan->input_count * sizeof *values);
}

static uint64_t family_of(const struct stepper *stepper)
{
    const struct outcome *outcome = stepper->recorder.outcome;
    return hash_of_start(stepper, drove_hash_mix(outcome->seed) + snapshots_are_of_run(stepper->study, outcome->run));
}

static uint64_t history_of(const struct stepper *stepper, uint32_t tick)
{
    const struct plan *plan = &stepper->study->plan;
    const double *values = stepper->recorder.values, *ticks = values + plan->param_count;
    uint64_t hash = 0;
    for (int at = 0; at < plan->scheduled_count; at++)
        if (ticks[at] <= tick)
            hash = hash_bytes(drove_hash_mix(hash + (uint64_t)ticks[at] * MAX_SCHEDULED + (uint64_t)at + 1),
                              values + plan->schedule[at].first_setting,
                              (size_t)plan->schedule[at].setting_count * sizeof *values);
    return hash;
}

/* The latest that the stepper's run agrees with, or NULL. The caller holds the lock. */
static struct copy *find_latest(const struct beginnings *beginnings, const struct stepper *stepper, uint64_t family)
{
    struct copy *latest = NULL;
    for (struct copy *copy = beginnings->buckets[family % BUCKETS]; copy; copy = copy->next)
        if (copy->family == family && (!latest || copy->tick > latest->tick) &&
            copy->history == history_of(stepper, copy->tick))
            latest = copy;
    return latest;
}

/* Runs that have an action sooner than this one can use only a copy from before the soonest. */
uint64_t beginnings_next_tick(const struct stepper *stepper, uint64_t earliest)
{
    const struct plan *plan = &stepper->study->plan;
    uint64_t next = UINT64_MAX;
    for (int at = 0; at < plan->scheduled_count; at++) {
        uint64_t soonest = (uint64_t)plan->columns[plan->param_count + at].low;
        uint64_t tick = soonest > earliest ? soonest : (uint64_t)stepper->recorder.values[plan->param_count + at];
        if (tick > earliest && tick <= stepper->study->measure.last_tick && action_varies(plan, at))
            next = smaller(next, tick - 1);
    }
    return next;
}

/* A family that is full keeps its earliest, which every member can use, and loses the oldest of the rest. */
static void thin_family(struct beginnings *beginnings, uint64_t family)
{
    struct copy **earliest = NULL, **oldest = NULL;
    int count = 0;
    for (struct copy **link = &beginnings->buckets[family % BUCKETS]; *link; link = &(*link)->next) {
        if ((*link)->family != family)
            continue;
        count++;
        if (earliest && (*earliest)->tick < (*link)->tick) {
            oldest = link;
        } else {
            oldest = earliest;
            earliest = link;
        }
    }
    if (count >= MOST_OF_A_FAMILY)
        remove_copy(beginnings, oldest);
}

/* The hand takes copies in the order of their hashes. Taking the oldest would leave no hit at all where there are more
 * replicates than there is room for. */
static void add_copy(struct beginnings *beginnings, struct copy *copy)
{
    thin_family(beginnings, copy->family);
    for (; beginnings->held + copy->length > beginnings->budget; beginnings->hand = (beginnings->hand + 1) % BUCKETS)
        if (beginnings->buckets[beginnings->hand])
            remove_copy(beginnings, &beginnings->buckets[beginnings->hand]);
    copy->next = beginnings->buckets[copy->family % BUCKETS];
    beginnings->buckets[copy->family % BUCKETS] = copy;
    beginnings->held += copy->length;
    atomic_fetch_add(&beginnings->kept, 1);
}

static bool is_kept(const struct beginnings *beginnings, const struct copy *like)
{
    for (const struct copy *copy = beginnings->buckets[like->family % BUCKETS]; copy; copy = copy->next)
        if (copy->family == like->family && copy->tick == like->tick && copy->history == like->history)
            return true;
    return false;
}

static bool fill_copy(struct copy *copy, struct stepper *stepper)
{
    FILE *stream = open_memstream(&copy->bytes, &copy->length);
    if (!stream)
        return false;
    bool is_whole = !stepper_save(stepper, stream) && !ferror(stream);
    return fclose(stream) == 0 && is_whole && copy->bytes;
}

static void keep_copy(struct beginnings *beginnings, struct stepper *stepper)
{
    if (study_run_memory(stepper->study) > beginnings->budget)
        return;
    struct copy *copy = alloc_zeroed(1, sizeof *copy);
    uint32_t tick = stepper->cursor.tick;
    *copy =
        (struct copy){.family = family_of(stepper), .history = history_of(stepper, tick), .tick = tick, .holders = 1};
    pthread_mutex_lock(&beginnings->lock);
    bool is_wanted = !is_kept(beginnings, copy);
    pthread_mutex_unlock(&beginnings->lock);
    is_wanted = is_wanted && fill_copy(copy, stepper) && copy->length <= beginnings->budget;
    pthread_mutex_lock(&beginnings->lock);
    if (is_wanted && !is_kept(beginnings, copy))
        add_copy(beginnings, copy);
    else
        let_go(copy);
    pthread_mutex_unlock(&beginnings->lock);
}

/* Of the run's first copy, which is at `tick`. A config's replicates have consecutive places, so they seldom meet. */
static struct beginning_place place_in_folder(const struct stepper *stepper, uint32_t tick)
{
    const struct study *study = stepper->study;
    uint64_t key = drove_hash_mix(drove_hash_mix(study->checkpoints->options.identity + tick) + family_of(stepper));
    return (struct beginning_place){(hash_of_start(stepper, 0) + stepper->recorder.replicate) %
                                        study->beginnings->files,
                                    key + history_of(stepper, tick)};
}

void beginnings_offer(struct stepper *stepper)
{
    struct beginnings *beginnings = stepper->study->beginnings;
    bool is_in_doubt = atomic_load(&beginnings->used) == 0 && atomic_load(&beginnings->kept) > beginnings->most_unused;
    double took_s = clock_seconds() - stepper->shared_at;
    if (took_s < beginnings->copy_s * (is_in_doubt ? LEAST_GAIN_IN_DOUBT : LEAST_GAIN))
        return;
    keep_copy(beginnings, stepper);
    if (beginnings->files && !is_in_doubt && stepper->cursor.tick == beginnings_next_tick(stepper, 0))
        checkpoint_offer_beginning(stepper, place_in_folder(stepper, stepper->cursor.tick), took_s);
    stepper->shared_at = clock_seconds();
}

static enum checkpoint_load load_from_memory(struct beginnings *beginnings, struct stepper *stepper)
{
    if (atomic_load_explicit(&beginnings->kept, memory_order_relaxed) == 0)
        return CHECKPOINT_PASSED_OVER;
    uint64_t family = family_of(stepper);
    pthread_mutex_lock(&beginnings->lock);
    struct copy *copy = find_latest(beginnings, stepper, family);
    if (copy)
        atomic_fetch_add(&copy->holders, 1);
    pthread_mutex_unlock(&beginnings->lock);
    if (!copy)
        return CHECKPOINT_PASSED_OVER;
    FILE *stream = fmemopen(copy->bytes, copy->length, "rb");
    bool is_loaded = stream && stepper_load(stepper, stream) && ftello(stream) == (off_t)copy->length;
    if (stream)
        fclose(stream);
    let_go(copy);
    return is_loaded ? CHECKPOINT_LOADED : CHECKPOINT_REFUSED;
}

static enum checkpoint_load load_from_folder(struct beginnings *beginnings, struct stepper *stepper)
{
    uint64_t tick = beginnings->files ? beginnings_next_tick(stepper, 0) : UINT64_MAX;
    if (tick == UINT64_MAX || stepper->began < stepper->looked_at + LOOK_EVERY_S)
        return CHECKPOINT_PASSED_OVER;
    enum checkpoint_load load = checkpoint_load_beginning(stepper, place_in_folder(stepper, (uint32_t)tick));
    if (load == CHECKPOINT_LOADED)
        keep_copy(beginnings, stepper);
    else
        stepper->looked_at = stepper->began;
    return load;
}

enum checkpoint_load beginnings_load(struct stepper *stepper)
{
    struct beginnings *beginnings = stepper->study->beginnings;
    enum checkpoint_load load = load_from_memory(beginnings, stepper);
    if (load == CHECKPOINT_PASSED_OVER)
        load = load_from_folder(beginnings, stepper);
    if (load == CHECKPOINT_LOADED)
        atomic_fetch_add(&beginnings->used, 1);
    return load;
}
