/* What a results file needs from the file system: one writer, enough room, and a name that appears all at once. */
#ifndef IO_RESULTS_DISK_H
#define IO_RESULTS_DISK_H

#include "base/error.h"
#include "base/ranges.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

/* A lock on a file beside the results, since one on the results would shut readers out. It dies with the process,
 * or if that opens and closes the lock file again. A zeroed one is not held. */
struct disk_lock {
    struct text path;
    int descriptor;
    uint64_t token; /* written in the lock file, and new each time */
    bool is_void;   /* the file system has no locks */
};

/* Unlock whether or not this fails. */
int disk_lock(struct disk_lock *lock, const char *path, struct error *err);
void disk_unlock(struct disk_lock *lock);

/* Check from another process that `path` is the very file that was locked. On a node's own disk it may be a namesake,
 * and that rank's rows would go there unnoticed. Adds a line to `warnings` if the lock cannot be seen from here. */
int disk_check_shared(const char *path, uint64_t token, struct text *warnings, struct error *err);

/* For writing, though another node may only just have named it. */
int disk_open(const char *path, int *descriptor, struct error *err);

bool disk_is_nfs(const char *path);

/* Whether it is on NFS, Lustre or GPFS. */
bool disk_is_remote(const char *path);

/* Adds a line to `warnings` if several nodes should not write to it at once. */
void disk_check_coherent(const char *path, struct text *warnings);

int disk_check_room(const char *path, double bytes, struct error *err);

/* A file is made under its name with this ending. */
#define DRAFT_ENDING ".partial"

/* Make a new draft of `path` as a copy, with the same holes. Fails first if there is no room to fill those. */
int disk_copy(const char *from, const char *draft, const char *path, struct error *err);

/* Reserve the draft's space, or only some ranges of its bytes, if the file system can. Then make it durable, and give
 * it the name `path`. */
int disk_publish(const char *draft, const char *path, bool replace, const struct ranges *reserved, struct error *err);

#endif
