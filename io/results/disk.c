#include "io/results/disk.h"

#include "base/hash.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define LOCK_ENDING ".lock"

static const char *folder_of(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%s", path);
    return dirname(folder);
}

/* Returns a descriptor, or -1. */
static int open_folder_of(const char *path)
{
    char folder[PATH_MAX];
    return open(folder_of(path, folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* For a name that another node has just given. NFS remembers what a name meant, or that there was none, until it sees
 * that the folder has changed, and opening the folder makes it look. */
static int open_afresh(const char *path, int flags)
{
    int folder = open_folder_of(path);
    if (folder >= 0)
        close(folder);
    return open(path, flags | O_CLOEXEC, 0);
}

/* For fcntl(), whose locks reach other nodes on GPFS, where those of flock() do not. */
static struct flock whole_file(void)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

/* The holder removes the lock file as it leaves, so a lock on a file that has lost its name is worth nothing. */
static bool still_has_name(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

static int write_token(struct disk_lock *lock, const char *path, struct error *err)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    lock->token = hash_bytes((uint64_t)getpid(), &now, sizeof now);
    if (pwrite(lock->descriptor, &lock->token, sizeof lock->token, 0) < 0 || fsync(lock->descriptor))
        return error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

int disk_lock(struct disk_lock *lock, const char *path, struct error *err)
{
    enum { TRIES = 100 };
    int cause = EWOULDBLOCK;
    text_printf(&lock->path, "%s" LOCK_ENDING, path);
    for (int tried = 0; tried < TRIES; tried++) {
        lock->descriptor = open(lock->path.chars, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->descriptor < 0) {
            cause = errno;
            break;
        }
        struct flock wanted = whole_file();
        bool locked = fcntl(lock->descriptor, F_SETLK, &wanted) == 0;
        lock->is_void = !locked && errno != EWOULDBLOCK && errno != EACCES;
        if (lock->is_void || (locked && still_has_name(lock->descriptor, lock->path.chars)))
            return write_token(lock, path, err);
        close(lock->descriptor);
        if (!locked)
            break;
    }
    text_free(&lock->path);
    if (cause == EWOULDBLOCK)
        return error_at(err, NOWHERE, "another job is writing %s; wait for it, or choose another --out", path);
    error_describe(err, NOWHERE, "cannot write %s: %s", path,
                   cause == ENOENT ? "its folder does not exist" : strerror(cause));
    return cause == ENOSPC || cause == EDQUOT || cause == EIO ? EXIT_MACHINE : EXIT_INPUT;
}

void disk_unlock(struct disk_lock *lock)
{
    if (lock->path.chars) {
        unlink(lock->path.chars);
        close(lock->descriptor);
    }
    text_free(&lock->path);
}

int disk_check_shared(const char *path, uint64_t token, struct text *warnings, struct error *err)
{
    struct text name = {0};
    struct flock holder = whole_file();
    uint64_t found = 0;
    text_printf(&name, "%s" LOCK_ENDING, path);
    int descriptor = open_afresh(name.chars, O_RDONLY);
    bool is_same = descriptor >= 0 && read(descriptor, &found, sizeof found) == sizeof found && found == token;
    if (is_same && fcntl(descriptor, F_GETLK, &holder) == 0 && holder.l_type == F_UNLCK)
        text_printf(warnings, "this file system's locks do not reach other nodes, so a job there could write %s too\n",
                    path);
    if (descriptor >= 0)
        close(descriptor);
    text_free(&name);
    if (!is_same)
        return error_at(err, NOWHERE,
                        "%s is not the file that rank 0 sees; --out must be on a file system that every node shares",
                        path);
    return 0;
}

int disk_open(const char *path, int *descriptor, struct error *err)
{
    *descriptor = open_afresh(path, O_RDWR);
    return *descriptor < 0 ? error_of_machine(err, "cannot write %s: %s", path, strerror(errno)) : 0;
}

/* The magic number of its file system, or 0. */
static long kind_of_disk(const char *path)
{
    char folder[PATH_MAX];
    struct statfs disk;
    return statfs(folder_of(path, folder), &disk) ? 0 : (long)disk.f_type;
}

bool disk_is_nfs(const char *path)
{
    return kind_of_disk(path) == NFS_SUPER_MAGIC;
}

bool disk_is_remote(const char *path)
{
    enum { LUSTRE = 0x0BD00BD0, GPFS = 0x47504653 };
    long kind = kind_of_disk(path);
    return kind == NFS_SUPER_MAGIC || kind == LUSTRE || kind == GPFS;
}

void disk_check_coherent(const char *path, struct text *warnings)
{
    if (disk_is_nfs(path))
        text_printf(warnings,
                    "%s is on NFS, where one node's cache can undo another's writes; use a parallel file system, or "
                    "a --shard on each node\n",
                    path);
}

int disk_check_room(const char *path, double bytes, struct error *err)
{
    char folder[PATH_MAX];
    struct statvfs disk;
    if (statvfs(folder_of(path, folder), &disk) != 0 || disk.f_blocks == 0)
        return 0;
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes > room)
        return error_of_machine(err, "%s needs %s, but its disk has %s free; a larger series_every makes it smaller",
                                path, number_as_size(bytes).text, number_as_size(room).text);
    return 0;
}

/* Returns 0 or an errno. Where holes cannot be found, all of a file counts as data. */
static int copy_data(int from, int to, off_t size)
{
    char block[1 << 16];
    for (off_t at = 0, end = 0; at < size;) {
        if (at >= end) {
            off_t data = lseek(from, at, SEEK_DATA), hole = data < 0 ? -1 : lseek(from, data, SEEK_HOLE);
            if (data < 0 && errno == ENXIO)
                break;
            at = data < 0 ? at : data;
            end = hole < 0 ? size : hole;
        }
        errno = EIO;
        ssize_t got = pread(from, block, sizeof block, at), put = got > 0 ? pwrite(to, block, (size_t)got, at) : -1;
        if (put <= 0)
            return errno;
        at += put;
    }
    return ftruncate(to, size) ? errno : 0;
}

int disk_copy(const char *from, const char *draft, const char *path, struct error *err)
{
    struct stat facts;
    int source = open(from, O_RDONLY | O_CLOEXEC), rc = 0;
    if (source < 0 || fstat(source, &facts))
        rc = error_at(err, NOWHERE, "cannot read %s: %s", from, strerror(errno));
    if (rc == 0 && (rc = disk_check_room(path, (double)facts.st_size, err)) == 0) {
        int target = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        int cause = target < 0 ? errno : copy_data(source, target, facts.st_size);
        cause = target >= 0 && close(target) && !cause ? errno : cause;
        rc = cause ? error_of_machine(err, "cannot write %s: %s", path, strerror(cause)) : 0;
    }
    if (source >= 0)
        close(source);
    return rc;
}

/* Returns 0 or an errno. Where a file system cannot reserve, posix_fallocate() would read and write a byte in every
 * block, deaf to signals, and it is the file systems across a network that cannot. */
static int reserve(int descriptor, struct range bytes)
{
    if (fallocate(descriptor, 0, (off_t)bytes.first, (off_t)bytes.count) == 0)
        return 0;
    return errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL ? 0 : errno;
}

/* Returns 0 or an errno. */
static int reserve_and_sync(const char *path, const struct ranges *reserved)
{
    struct stat facts;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int cause = fstat(descriptor, &facts) ? errno : 0;
    if (cause == 0 && !reserved)
        cause = reserve(descriptor, (struct range){0, (uint64_t)facts.st_size});
    for (size_t at = reserved ? reserved->start : 0; reserved && at < reserved->end && cause == 0; at++)
        cause = reserve(descriptor, reserved->items[at]);
    if (cause == 0 && fsync(descriptor))
        cause = errno;
    return close(descriptor) && cause == 0 ? errno : cause;
}

static int rename_unless_taken(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    /* NFS and Lustre lack that flag. Any other failure will come again. */
    if (access(to, F_OK) != 0)
        return rename(from, to);
    errno = EEXIST;
    return -1;
}

int disk_publish(const char *draft, const char *path, bool replace, const struct ranges *reserved, struct error *err)
{
    int cause = reserve_and_sync(draft, reserved);
    if (cause == 0 && (replace ? rename(draft, path) : rename_unless_taken(draft, path)))
        cause = errno;
    if (cause)
        return error_of_machine(err, "cannot write %s: %s", path, strerror(cause));
    /* Not every file system can sync a folder, and the file is whole either way. */
    int descriptor = open_folder_of(path);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
    return 0;
}
