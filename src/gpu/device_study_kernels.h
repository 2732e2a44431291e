/* What a pack needs of its device study, and what a device study needs of a model kind. */
#ifndef GPU_DEVICE_STUDY_KERNELS_H
#define GPU_DEVICE_STUDY_KERNELS_H

#include "common/pack.h"
#include "gpu/device_study.h"
#include "gpu/queue.h"
#include "sequential/store.h"

/* The first is the same for every kind, and a kind's own follow. */
enum { KERNEL_REDUCE, KERNEL_PERSISTENT, KERNEL_START, KERNEL_FINISH, KERNELS_OF_ALL_KINDS };

/* Enough for a kernel for each of 64 phases, and a few more. */
enum { MAX_KERNELS = 72 };

/* The most submissions that a pack has in flight. Each has a transfer buffer. */
enum { PACK_DEPTH = 2 };

/* What a submission is aimed to take, which keeps stops prompt and display watchdogs quiet. */
#define SUBMISSION_S 0.05

struct device_study {
    struct device *device;
    const struct study *study;
    const struct device_study_kind *kind;
    cl_kernel kernels[MAX_KERNELS];
    size_t group_sizes[MAX_KERNELS];
    /* Whether the device has the model's rules, and so measures, tests the stop condition and reduces. If not, the host
     * is sent tallies.
     */
    bool has_rules;
    cl_mem reduce_plan;
    uint32_t given;                       /* by the host, of each run's first state */
    uint32_t smallest_room, largest_room; /* of the study's runs */
    uint32_t persistent_room;             /* up to which a run always takes the persistent kernel */
    bool full_packs_persist;              /* whatever their room */
    uint32_t launches_per_turn;           /* otherwise */
    uint32_t tables, diagnostics_words;
    uint32_t most_samples;             /* of one run in a submission */
    uint32_t growth[DROVE_PARTS];      /* that a sequential run has room for, beyond its start */
    struct drove_pack_options options; /* with what is the same for every pack */
};

/* A submission that is being queued. */
struct launch_target {
    struct queue *queue;
    cl_mem slots, transfer;
    const struct drove_pack_options *options;
    uint32_t room;
    int rows;                   /* the slots or starts that a launch covers */
    bool is_bound[MAX_KERNELS]; /* whether a kernel has been given these */
};

/* The most that falls due for any run of a pack in one turn. */
struct due {
    bool step, sample;
    uint32_t actions;
};

/* The words of a run's planes that the host has written. */
struct upload {
    uint32_t first, end;
    uint32_t links; /* of a network */
};

/* A run's planes in the host's memory, as they lie in a slot between two turns. */
struct slot_image {
    uint32_t *planes;
    uint32_t next_tick; /* that its next turn makes */
    double *values;     /* in the planes, if they have any */
};

struct device_study_kind {
    /* Set the device study's `given`, `tables`, `diagnostics_words` and `launches_per_turn`, and its options'
     * `table_words` and `tally_words`. */
    void (*lay_out)(struct device_study *device_study);
    /* Words for a run's state. Never falls as a value rises. */
    uint64_t (*room)(const struct device_study *device_study, const double *values);
    /* Roughly the work-items that a run of this room can keep busy. */
    uint64_t (*items)(const struct device_study *device_study, uint32_t room);
    /* Make the kernels, and set their group sizes, `has_rules`, `persistent_room` and `full_packs_persist`. */
    int (*build)(struct device_study *device_study, struct text *warnings, struct error *err);

    /* Fill a config's tables, and its slots' size. Returns false, with a note, if its runs fail. */
    bool (*configure)(const struct device_study *device_study, struct world *world, const double *values,
                      uint32_t *tables, struct drove_slot *slot, struct note *note);
    /* Make what the host gives of a run's first state, in an image of its planes. Any thread may call this. */
    enum start (*start_on_host)(const struct device_study *device_study, struct world *world, const double *values,
                                uint64_t seed, uint32_t *planes, struct upload *upload, struct note *note);

    /* For checkpoints. Fill an image from a run that has been loaded, and return false if it does not fit a slot. Write
     * one as the kind's save() would write its world; the stepper has only opened that run. */
    bool (*write_image)(const struct device_study *device_study, struct stepper *stepper, struct slot_image *image);
    void (*save_image)(const struct stepper *stepper, const struct slot_image *image, FILE *stream);

    /* Queue the start of new runs; all of a submission's turns as one launch, or else each by itself; and its end. */
    void (*start)(const struct device_study *device_study, struct launch_target *target);
    void (*persistent)(const struct device_study *device_study, struct launch_target *target);
    void (*turn)(const struct device_study *device_study, struct launch_target *target, uint32_t turn, struct due due);
    /* `turn` and `finish` are NULL if the persistent kernel serves every run, and ends its own submissions. */
    void (*finish)(const struct device_study *device_study, struct launch_target *target, cl_event *event);

    /* Give the note that a run's readback calls for, if any. */
    void (*describe)(const struct drove_readback *readback, const struct drove_slot *slot, struct note *note);

    /* Make a config small for the trial run, which then has no inputs. NULL if the trial takes it as it is. */
    void (*shrink)(double *values);
    bool has_table_in_planes;
    bool steps_ahead;           /* a turn ends with the next tick's step and actions */
    bool has_item_for_each_run; /* in its persistent kernel, and not a work-group */
};

extern const struct device_study_kind automaton_device_study, phased_device_study, sequential_device_study;

/* Set all that follows from the study and `has_rules`. */
void device_study_lay_out(struct device_study *device_study);

/* The options for some turns of a pack with `slots`, of which the first `used` are launched. They lack `turn` and
 * `starts_at`.
 */
struct drove_pack_options device_study_options(const struct device_study *device_study, uint32_t room, int slots,
                                               int used, uint32_t turns);

/* Of the copy of the model's data that each pack has. */
uint64_t device_study_data_words(const struct device_study *device_study);

/* The most that one slot needs: words that stay on the device, and those of each part of a transfer buffer. */
struct slot_needs {
    uint64_t resident, readback, samples, sent;
    uint64_t read, image; /* of pinned memory, beside a copy of `sent` for each submission */
};

struct slot_needs device_study_slot_needs(const struct device_study *device_study, uint32_t room);

static inline uint64_t slot_transfer_words(struct slot_needs needs)
{
    return needs.readback + needs.samples + needs.sent;
}

static inline uint64_t slot_pinned_words(struct slot_needs needs)
{
    return needs.read + PACK_DEPTH * needs.sent + needs.image;
}

/* Whether so many runs take the persistent kernel, with a work-group each; and the most turns in a submission. */
bool device_study_is_persistent(const struct device_study *device_study, uint32_t room, int runs);
uint32_t device_study_most_turns(const struct device_study *device_study, bool is_persistent);

/* For a kind's build(). The first replaces its kernels, whose names are by index from KERNEL_PERSISTENT on, or NULL.
 * The second gives one a group of at least `items` work-items, as far as the device allows. */
int device_study_build(struct device_study *device_study, const struct text *source,
                       const char *const names[MAX_KERNELS], struct error *err);
cl_int device_study_size_group(struct device_study *device_study, int kernel, uint64_t items);

/* For a kind whose rules all run on the device: refuse one that would not give the host's bits. */
int device_study_check_arithmetic(const struct device_study *device_study, struct error *err);

/* A kind's describe(), if its readback is followed by a struct drove_diagnostics. */
void device_study_describe_diagnostics(const struct drove_readback *readback, const struct drove_slot *slot,
                                       struct note *note);

/* Launch whole groups, of at least `items` work-items for each row. A kernel takes the slots, the transfer buffer, the
 * options and then `extra`, unless that has no size. `event` may be NULL. */
void device_study_launch(const struct device_study *device_study, int kernel, uint64_t items,
                         struct launch_target *target, struct argument extra, cl_event *event);

/* Build the kernel that reduces, and send it the study's reducers and observed data. */
int reduction_prepare(struct device_study *device_study, struct error *err);

/* Make one short run with the kernels that the study will use, and refuse the device if the host's differs. */
int trial_run_check(const struct device_study *device_study, struct text *warnings, struct error *err);

#endif
