#include "io/results/disk.h"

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
#include <unistd.h>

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

/* NFS remembers what a name meant, or that there was none, until it sees
 * that the folder has changed, and opening the folder makes it look. */
int disk_open_afresh(const char *path, int flags)
{
    int folder = open_folder_of(path);
    if (folder >= 0)
        close(folder);
    return open(path, flags | O_CLOEXEC, 0);
}

bool disk_has_name(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_dev == named.st_dev;
}

int disk_open(const char *path, int *descriptor, struct error *err)
{
    *descriptor = disk_open_afresh(path, O_RDWR);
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

int disk_copy_open(int source, const char *draft, const char *path, struct error *err)
{
    struct stat facts;
    int target = fstat(source, &facts) ? -1 : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int cause = target < 0 ? errno : copy_data(source, target, facts.st_size);
    cause = target >= 0 && close(target) && !cause ? errno : cause;
    return cause ? error_of_machine(err, "cannot write %s: %s", path, strerror(cause)) : 0;
}

int disk_copy(const char *from, const char *draft, const char *path, struct error *err)
{
    struct stat facts;
    int source = open(from, O_RDONLY | O_CLOEXEC), rc = 0;
    if (source < 0 || fstat(source, &facts))
        rc = error_at(err, NOWHERE, "cannot read %s: %s", from, strerror(errno));
    if (rc == 0 && (rc = disk_check_room(path, (double)facts.st_size, err)) == 0)
        rc = disk_copy_open(source, draft, path, err);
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

int disk_reserve(const char *draft, const char *path, const struct ranges *reserved, struct error *err)
{
    int cause = reserve_and_sync(draft, reserved);
    return cause ? error_of_machine(err, "cannot write %s: %s", path, strerror(cause)) : 0;
}

int disk_rename(const char *draft, const char *path, bool replace, struct error *err)
{
    if (replace ? rename(draft, path) : rename_unless_taken(draft, path))
        return error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
    /* Not every file system can sync a folder, and the file is whole either way. */
    int descriptor = open_folder_of(path);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
    return 0;
}

int disk_publish(const char *draft, const char *path, bool replace, const struct ranges *reserved, struct error *err)
{
    int rc = disk_reserve(draft, path, reserved, err);
    return rc ? rc : disk_rename(draft, path, replace, err);
}
