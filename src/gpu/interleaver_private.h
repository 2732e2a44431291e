/* What the parts of an interleaver share: polling, the packing of runs, and the handling of faults. */
#ifndef GPU_INTERLEAVER_PRIVATE_H
#define GPU_INTERLEAVER_PRIVATE_H

#include "gpu/interleaver.h"
#include "gpu/track.h"

/* A track, and what packing knows of it. */
struct track_entry {
    struct track track;
    bool was_refused; /* the next run, so its free slots are of no use for now */
    bool has_suspect;
    bool was_sharing; /* when it was opened */
    int wanted;       /* slots, at that time */
};

struct interleaver {
    const struct device_study *device_study;
    struct interleaver_options options; /* with `tracks` lowered if memory runs out */
    struct run_queue *run_queue;
    struct track_entry *entries;
    int entry_count;
    struct track_common common;
    struct outcome_list finished;
    /* Packing. */
    int most_slots;                     /* on a track, since memory ran out */
    double pace;                        /* of the whole device, as device_study.h has it */
    const struct track_entry *outgrown; /* which takes no more runs, so as to be opened again with more slots */
    uint64_t config;
    struct size_class class; /* of that config, which is the latest that was looked at */
    int wanted;              /* slots, for that class */
    bool is_held;            /* until a track ends */
    /* Faults. */
    struct ranges suspects; /* members of a pack that failed, to be run singly */
    bool suspects_go_alone; /* on the whole device, since their fault named no track */
    int blamed_in_a_row;
    bool is_lost;
    /* As the run queue was last told. */
    int slots;
    bool is_occupied;
    double charged_at;
};

struct interleaver *interleaver_create(const struct device_study *device_study,
                                       const struct interleaver_options *options, struct run_queue *run_queue);
void interleaver_destroy(struct interleaver *interleaver);

/* Visit each track once. Never waits but after a fault. Returns whether anything moved. */
bool interleaver_poll(struct interleaver *interleaver);

/* Share time evenly among the live tracks. */
void interleaver_charge(struct interleaver *interleaver, double seconds);

int interleaver_live_tracks(const struct interleaver *interleaver);

/* Fill a track's free slots, opening or closing it as need be. Returns whether any run was taken. */
bool packing_fill(struct interleaver *interleaver, struct track_entry *entry);
/* Let a pace that has just been measured size the packs to come. */
void packing_update_pace(struct interleaver *interleaver, double pace);
/* The runs that it holds, and that it could take now. */
int packing_slots(const struct interleaver *interleaver);
/* Close a track, and lift any hold. Its live runs are added to `dropped`. */
void packing_close(struct interleaver *interleaver, struct track_entry *entry, struct ranges *dropped);
/* Return runs to the run queue, emptying the set. */
void packing_give_back(struct interleaver *interleaver, struct ranges *runs);

/* End a track that has failed, and decide what becomes of its runs. */
void faults_settle(struct interleaver *interleaver, struct track_entry *entry);
/* Act on a notice from the driver. */
void faults_handle_notice(struct interleaver *interleaver);

#endif
