#include "io/results/lock.h"

#include "base/hash.h"
#include "io/results/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* For fcntl(), whose locks reach other nodes on GPFS, where those of flock() do not. */
static struct flock whole_file(void)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

/* A byte far past the end, which no rank locks to write it. */
static struct flock far_byte(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)1 << 62, .l_len = 1};
}

/* On NFS a reader's flock() is a lock on every byte, and is told apart by where it starts. */
static bool is_held_by_another(int descriptor)
{
    struct flock holder = far_byte(F_WRLCK);
    return fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK && holder.l_start > 0;
}

static int open_if_regular(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static int refuse(const char *path, struct error *err)
{
    return error_at(err, NOWHERE, "another job is writing %s; wait for it, or choose another name", path);
}

static int write_token(struct lock *lock, const char *path, struct error *err)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    lock->token = hash_bytes((uint64_t)getpid(), &now, sizeof now);
    if (pwrite(lock->descriptor, &lock->token, sizeof lock->token, 0) < 0 || fsync(lock->descriptor))
        return error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

/* Returns 0 or an errno. The holder removes the lock file as it leaves, so a lock on one that has lost its name is
 * worth nothing. Where the file system has no locks, to have made the lock file is to hold it. */
static int try_lock_file(struct lock *lock)
{
    const char *name = lock->path.chars;
    lock->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_new = lock->descriptor >= 0;
    if (!is_new && errno != EEXIST)
        return errno;
    if (!is_new && (lock->descriptor = open(name, O_RDWR | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return errno == ENOENT ? ESTALE : errno;
    struct flock wanted = whole_file();
    int cause = 0;
    if (fcntl(lock->descriptor, F_SETLK, &wanted) == 0)
        cause = disk_has_name(lock->descriptor, name) ? 0 : ESTALE;
    else
        cause = errno == EWOULDBLOCK || errno == EACCES ? EWOULDBLOCK : is_new ? 0 : ENOLCK;
    if (cause)
        close(lock->descriptor);
    return cause;
}

int lock_take(struct lock *lock, const char *path, struct error *err)
{
    enum { TRIES = 100 };
    int cause = ESTALE;
    text_printf(&lock->path, "%s" LOCK_ENDING, path);
    for (int tried = 0; tried < TRIES && cause == ESTALE; tried++)
        cause = try_lock_file(lock);
    if (cause == 0) {
        int rc = write_token(lock, path, err);
        return rc ? rc : lock_follow(lock, path, err);
    }
    text_free(&lock->path);
    if (cause == EWOULDBLOCK || cause == ESTALE)
        return refuse(path, err);
    if (cause == ENOLCK)
        return error_at(err, NOWHERE,
                        "another job may be writing %s, and this file system has no locks to tell by; if none is, "
                        "remove %s" LOCK_ENDING,
                        path, path);
    error_describe(err, NOWHERE, "cannot write %s: %s", path,
                   cause == ENOENT ? "its folder does not exist" : strerror(cause));
    return cause == ENOSPC || cause == EDQUOT || cause == EIO ? EXIT_MACHINE : EXIT_INPUT;
}

/* A read lock, as a write lock would shut readers out. Each job takes its own before it looks for another's, so two
 * cannot both pass. It belongs to the descriptor, since the job opens and closes the file again. */
int lock_follow(struct lock *lock, const char *path, struct error *err)
{
    if (lock->file > 0)
        close(lock->file);
    struct flock wanted = far_byte(F_RDLCK);
    lock->file = open_if_regular(path);
    if (lock->file < 0)
        return 0;
    fcntl(lock->file, F_OFD_SETLK, &wanted);
    return is_held_by_another(lock->file) ? refuse(path, err) : 0;
}

void lock_release(struct lock *lock)
{
    if (lock->file > 0)
        close(lock->file);
    if (lock->path.chars) {
        if (disk_has_name(lock->descriptor, lock->path.chars))
            unlink(lock->path.chars);
        close(lock->descriptor);
    }
    text_free(&lock->path);
    lock->file = 0;
}

int lock_check_free(const char *path, struct error *err)
{
    struct text name = {0};
    struct flock holder = whole_file();
    text_printf(&name, "%s" LOCK_ENDING, path);
    int beside = open_if_regular(name.chars), file = open_if_regular(path);
    bool is_held = (beside >= 0 && fcntl(beside, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK) ||
                   (file >= 0 && is_held_by_another(file));
    if (beside >= 0)
        close(beside);
    if (file >= 0)
        close(file);
    text_free(&name);
    return is_held ? refuse(path, err) : 0;
}

int lock_check_shared(const char *path, uint64_t token, struct text *warnings, struct error *err)
{
    struct text name = {0};
    struct flock holder = whole_file();
    uint64_t found = 0;
    text_printf(&name, "%s" LOCK_ENDING, path);
    int descriptor = disk_open_afresh(name.chars, O_RDONLY);
    bool is_same = descriptor >= 0 && read(descriptor, &found, sizeof found) == sizeof found && found == token;
    bool has_locks = is_same && fcntl(descriptor, F_GETLK, &holder) == 0;
    bool is_seen = has_locks && holder.l_type != F_UNLCK;
    if (descriptor >= 0)
        close(descriptor);
    text_free(&name);
    if (!is_same)
        return error_at(err, NOWHERE,
                        "%s is not the file that rank 0 sees; --out must be on a file system that every node shares",
                        path);
    if (!is_seen && disk_is_nfs(path))
        return error_at(err, NOWHERE,
                        "%s is on NFS whose locks do not reach other ranks, so one's cache could undo another's "
                        "writes; give each node a --shard of its own, or use a parallel file system",
                        path);
    if (has_locks && !is_seen)
        text_printf(warnings,
                    "this file system's locks do not reach other nodes; if a job there writes %s too, this one stops\n",
                    path);
    return 0;
}
