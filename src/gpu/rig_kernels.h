/* What a pack needs of its rig, and what a rig needs of a model kind. */
#ifndef GPU_RIG_KERNELS_H
#define GPU_RIG_KERNELS_H

#include "drove/pack.h"
#include "gpu/queue.h"
#include "gpu/rig.h"
#include "run/course.h"

enum { MAX_KERNELS = 6, LARGEST_GROUP = 256 };

/* For each work-item of a riding run, which pays for barriers at each tick. A rig's first kernel is the one that rides.
 */
enum { ITEMS_PER_RIDER = 4 };

/* The most submissions that a pack has in flight. Each has a buffer for its landing. */
enum { PACK_DEPTH = 2 };

struct rig {
    struct device *device;
    const struct study *study;
    const struct rig_kind *kind;
    cl_kernel kernels[MAX_KERNELS];
    size_t group_sizes[MAX_KERNELS];
    bool judges;                          /* the stop condition, on the device */
    uint32_t smallest_room, largest_room; /* of the study's runs */
    uint32_t riding_room;                 /* the most with which one work-group carries a run through many turns */
    uint32_t tables, tally_words, trouble_words;
    uint32_t most_samples;     /* of one run in a submission */
    struct pack_orders orders; /* with what is the same for every pack */
};

/* The buffers of a pack, and the part of it that a launch covers. */
struct launch_target {
    struct queue *queue;
    cl_mem seats, landings;
    uint32_t room;
    int seat_count;
};

/* The most that falls due for any run of a pack in one turn. */
struct due {
    bool step, sample;
    uint32_t firings;
};

struct rig_kind {
    /* Set the rig's `tables`, `tally_words` and `trouble_words`, and its orders' `table_words`. */
    void (*lay_out)(struct rig *rig);
    /* Words for a run's state. Never falls as a value rises. */
    uint64_t (*room)(const struct rig *rig, const double *values);
    /* Roughly the work-items that a run of this room can keep busy. */
    uint64_t (*items)(const struct rig *rig, uint32_t room);
    /* Make the kernels, and set their group sizes, `judges` and `riding_room`. */
    int (*build)(struct rig *rig, struct text *warnings, struct error *err);
    /* Copy a started world into a seat's words, and give the seat's seed and size. */
    struct seat (*board)(const struct rig *rig, struct world *world, uint32_t *words);

    /* Queue all of a submission's turns as one launch; or else each turn by itself, and then the sign-off. */
    void (*ride)(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                 cl_event *event);
    void (*turn)(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                 struct due due);
    void (*sign_off)(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                     cl_event *event);

    /* Returns NULL, or why the run fails. */
    const char *(*stats)(const struct rig *rig, const double *values, uint32_t tick, const uint32_t *tally,
                         double *stats);

    /* Make a config small for the trial run, which then has no inputs. NULL if the trial takes it as it is. */
    void (*shrink)(double *values);
};

extern const struct rig_kind automaton_rig, phased_rig;

/* The orders for a pack of some room, with space for `samples`. */
struct pack_orders rig_orders(const struct rig *rig, uint32_t room, uint32_t samples);

/* For a kind's build(). The first replaces the rig's kernels. The second gives one a group of at least `items`
 * work-items, as far as the device allows. */
int rig_build(struct rig *rig, const struct text *source, const char *const *names, int count, struct error *err);
cl_int rig_size_group(struct rig *rig, int kernel, uint64_t items);

/* Launch whole groups, of at least `items` work-items for each seat. A kernel takes the seats, the landings, the orders
 * and then `extra`, unless that has no size. `event` may be NULL. */
void rig_launch(const struct rig *rig, int kernel, uint64_t items, const struct launch_target *target,
                const struct pack_orders *orders, struct argument extra, cl_event *event);

/* Make one short run with the kernels that the study will use, and refuse the device if the host's differs. */
int rehearse(const struct rig *rig, struct text *warnings, struct error *err);

#endif
