/* What a results file needs from the file system: one writer, enough room, and a name that appears all at once. */
#ifndef IO_RESULTS_DISK_H
#define IO_RESULTS_DISK_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>

/* A lock on a file beside the results, since one on the results would shut readers out. It dies with the process.
 * A zeroed one is not held. */
struct disk_lock {
    struct text path;
    int descriptor;
    bool is_void; /* the file system has no locks */
};

int disk_lock(struct disk_lock *lock, const char *path, struct error *err);
void disk_unlock(struct disk_lock *lock);

int disk_check_room(const char *path, double bytes, struct error *err);

/* Reserve the draft's space, make it durable, and give it the name `path`. */
int disk_publish(const char *draft, const char *path, bool replace, struct error *err);

#endif
