/* The folder beside a results file where unfinished runs are kept from one job to the next. It is a cache: whatever is
 * missing or damaged there costs time, and never a result.
 *
 * A run's entries are called CONFIG-REPLICATE and an ending, so that they outlast a growth of the study. The folder is
 * made when it is first needed. Every call is safe from any thread, and only adding to the folder can fail. */
#ifndef RUN_CHECKPOINT_FOLDER_H
#define RUN_CHECKPOINT_FOLDER_H

#include "base/ranges.h"
#include "base/text.h"
#include "plan/plan.h"

#include <pthread.h>
#include <stdatomic.h>

#define CHECKPOINT_FOLDER_ENDING ".checkpoints"

/* Begins the names of the files through which ranks share beginnings. They last for one job. */
#define BEGINNING_PREFIX "beginning-"

/* A run's state as run/checkpoint.h writes it, that file before it is whole, and an external program's own folder. */
enum checkpoint_entry { CHECKPOINT_STATE, CHECKPOINT_DRAFT, CHECKPOINT_RUN_FOLDER, CHECKPOINT_ENTRIES };

struct checkpoint_options {
    const char *results; /* the file's absolute path */
    uint64_t identity;   /* a hash of all that runs depend on, but for their configs and seeds */
    double every_s;
    uint64_t run_bytes;             /* roughly, of the largest run's state */
    void (*warn)(const char *line); /* from any thread */
};

/* The checkpoints that were written whole, and the time of every attempt. */
struct checkpoint_tally {
    _Atomic uint64_t written, microseconds;
};

static inline void checkpoint_tally_move(struct checkpoint_tally *to, struct checkpoint_tally *from)
{
    atomic_fetch_add(&to->written, atomic_exchange(&from->written, 0));
    atomic_fetch_add(&to->microseconds, atomic_exchange(&from->microseconds, 0));
}

struct checkpoint_folder {
    struct checkpoint_options options;
    const struct plan *plan;
    struct text results, path;
    /* The runs that this process knows to have entries, in ascending order, and bounds that spare others the lock. */
    pthread_mutex_t lock;
    uint64_t *runs;
    size_t run_count;
    _Atomic uint64_t lowest, end;
    struct text warnings; /* that have been given */
    /* What saving a run has taken lately, and its share of that among those that were saved at once; or 0. */
    _Atomic double cost_s, share_s;
    struct checkpoint_tally tally;
    atomic_int writers;
    _Atomic double stopped_at;     /* on clock_seconds(), once the job has begun to stop; or 0 */
    atomic_bool has_dropped_a_run; /* at a stop, since its model cannot be saved */
};

/* Touches no file. The plan must outlive it. */
struct checkpoint_folder *checkpoint_folder_create(const struct plan *plan, const struct checkpoint_options *options);
void checkpoint_folder_destroy(struct checkpoint_folder *folder);

/* Add the absolute path of a run's entry to `path`. */
void checkpoint_folder_path(const struct checkpoint_folder *folder, uint64_t run, enum checkpoint_entry entry,
                            struct text *path);

/* Call before making an entry. A false result leaves its cause in errno. */
bool checkpoint_folder_make(const struct checkpoint_folder *folder);

/* A hash of the study's identity and of a run's values and seed. An entry that was made under another is stale. */
uint64_t checkpoint_folder_key(const struct checkpoint_folder *folder, uint64_t run);

/* Say that a run has an entry, so that it is removed once the run is committed. The second looks first, and is for
 * a run that a subprocess has done. */
void checkpoint_folder_add(struct checkpoint_folder *folder, uint64_t run);
void checkpoint_folder_look_for(struct checkpoint_folder *folder, uint64_t run);

/* Whether that has been said. It touches no file, and takes no lock for a run far from any such. */
bool checkpoint_folder_has(struct checkpoint_folder *folder, uint64_t run);

/* Remove the entries of a run, if it is known to have any. */
void checkpoint_folder_remove(struct checkpoint_folder *folder, uint64_t run);

/* While no run is in progress: remove drafts, beginnings, and the entries of all runs but the `wanted`. The ids of
 * those that have one are added to `kept`, each as a uint64_t, and if there are none the folder goes too. Both may be
 * NULL. Files that Drove did not name are left alone. */
void checkpoint_folder_sweep(const struct checkpoint_folder *folder, const struct ranges *wanted, struct text *kept);

/* For a full disk: remove one run's state or one beginning, from any rank. Returns false if there is none. */
bool checkpoint_folder_make_room(void *folder);

/* Say how long a run took to save, and how many were being saved meanwhile. */
void checkpoint_folder_note_cost(struct checkpoint_folder *folder, double seconds, int writers);

/* The same line is passed on only once. */
void checkpoint_folder_warn(struct checkpoint_folder *folder, const char *line);

#endif
