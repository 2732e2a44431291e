/* One writer for a file, whatever path or link names it. */
#ifndef IO_RESULTS_LOCK_H
#define IO_RESULTS_LOCK_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

#define LOCK_ENDING ".lock"

/* The name is locked by way of a file beside it, which serves before the file exists and while it is replaced. That
 * lock dies with the process, or if that opens and closes the lock file again. The file itself has a lock too, which
 * follows it through hard links and renaming, and lets readers in. A zeroed one is not held. */
struct lock {
    struct text path;
    int descriptor;
    int file;       /* the file itself, or 0 */
    uint64_t token; /* written in the lock file, and new each time */
};

/* `path` is no symbolic link. Release the lock whether or not this fails. */
int lock_take(struct lock *lock, const char *path, struct error *err);

/* Move the file's own lock to whatever has the name now, once the holder has made that. */
int lock_follow(struct lock *lock, const char *path, struct error *err);

void lock_release(struct lock *lock);

/* For a command that writes some other sort of file, and needs no lock of its own. Fails if a job has `path`. */
int lock_check_free(const char *path, struct error *err);

/* Check from another process that `path` is the very file that was locked. On a node's own disk it may be a namesake,
 * and that rank's rows would go there unnoticed. If the lock cannot be seen from here, fails on NFS, and elsewhere adds
 * a line to `warnings`. */
int lock_check_shared(const char *path, uint64_t token, struct text *warnings, struct error *err);

#endif
