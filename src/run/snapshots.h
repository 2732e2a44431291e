/* Frames of chosen runs, kept in the results file. A run's snapshots are one block of bytes, with its row of each
 * dataset in turn. */
#ifndef RUN_SNAPSHOTS_H
#define RUN_SNAPSHOTS_H

#include "run/frame.h"

/* What a dataset holds, if not a field of the frame. */
enum {
    SNAPSHOT_TAKEN = -1,
    SNAPSHOT_AGENT_COUNT = -2,
    SNAPSHOT_EDGE_COUNT = -3,
    SNAPSHOT_X_COUNT = -4,
    SNAPSHOT_Y_COUNT = -5,
    SNAPSHOT_Z_COUNT = -6,
    SNAPSHOT_OWN_DATASETS = 6
};

/* What fills the room that a snapshot does not use. For integers these are netCDF's defaults, which readers mask. */
double snapshots_blank_of(enum drove_field_type type);

struct snapshot_dataset {
    struct frame_field shown; /* as the file has it */
    int source;
    uint64_t cells; /* of one snapshot */
    size_t offset;  /* in a run's block */
};

struct snapshots {
    const uint32_t *ticks; /* ascending; there are none unless the spec asks */
    uint32_t tick_count;
    uint64_t replicates;     /* the first so many of a config */
    const uint64_t *configs; /* ascending, or NULL for all */
    uint64_t config_count;
    struct frame_shape *shape; /* with room for any config */
    struct snapshot_dataset *datasets;
    int dataset_count;
    size_t bytes;        /* of a run's block */
    const char *spelled; /* as the resolved spec has it */
};

struct stepper;
struct study;

/* Where a config is in an ascending list, or -1. With no list it is its own place. */
int64_t snapshots_find_config(const uint64_t *configs, uint64_t count, uint64_t config);

bool snapshots_are_of_run(const struct study *study, uint64_t run);

/* Give each dataset its cells and its offset, and the snapshots their bytes. Saturates. */
void snapshots_lay_out(struct snapshots *snapshots);

/* A block in which none is taken, for the caller to free. */
char *snapshots_create_block(const struct snapshots *snapshots);

/* Put the frame of the stepper's run in its outcome, as the snapshot with this number. One that has too many agents or
 * edges stays blank, and the run's note says so. */
void snapshots_take(struct stepper *stepper, uint32_t index);

#endif
