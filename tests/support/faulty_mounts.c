/* Preloaded into the program to give it the habits of a cluster's file systems. MOUNT lists any of:
 *   nfs             statfs() names NFS
 *   stale_cache     a writer's pread() and pwrite() of a results file fail outside the range that it has locked, where
 *                   an NFS client might use a stale page
 *   local_flock     flock() keeps no other process out, as between nodes of GPFS
 *   local_locks     nor does fcntl(), as between nodes under Lustre's localflock
 *   no_locks        fcntl() has no locks, as under Lustre's noflock
 *   no_fallocate    space cannot be reserved
 *   over_quota      it can, but there is none
 *   plain_rename    renameat2() has no flags
 *   read_only       a results file cannot be opened for writing */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool has(const char *habit)
{
    const char *habits = getenv("MOUNT");
    return habits && strstr(habits, habit);
}

static int refuse(int cause)
{
    errno = cause;
    return -1;
}

int statfs(const char *file, struct statfs *buf)
{
    int (*real)(const char *, struct statfs *);
    *(void **)&real = dlsym(RTLD_NEXT, "statfs");
    int rc = real(file, buf);
    if (rc == 0 && has("nfs"))
        buf->f_type = NFS_SUPER_MAGIC;
    return rc;
}

int flock(int fd, int operation)
{
    return has("local_flock") ? 0 : (int)syscall(SYS_flock, fd, operation);
}

/* The latest lock that this thread waited for. */
static _Thread_local struct flock held = {.l_type = F_UNLCK};

int fcntl(int fd, int cmd, ...)
{
    va_list rest;
    va_start(rest, cmd);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if ((cmd == F_SETLK || cmd == F_SETLKW || cmd == F_GETLK || cmd == F_OFD_SETLK || cmd == F_OFD_GETLK) &&
        has("no_locks"))
        return refuse(ENOSYS);
    if (cmd == F_SETLKW)
        held = *(struct flock *)argument;
    return cmd == F_SETLK && has("local_locks") ? 0 : (int)syscall(SYS_fcntl, fd, cmd, argument);
}

static bool is_results_file(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".h5") == 0;
}

static bool is_stale(int descriptor, size_t length, off_t offset)
{
    char link[64], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (!has("stale_cache") || (fcntl(descriptor, F_GETFL, NULL) & O_ACCMODE) != O_RDWR ||
        readlink(link, path, sizeof path - 1) < 0 || !is_results_file(path))
        return false;
    return held.l_type == F_UNLCK || offset < held.l_start || offset + (off_t)length > held.l_start + held.l_len;
}

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    return is_stale(fd, nbytes, offset) ? refuse(ESTALE) : syscall(SYS_pread64, fd, buf, nbytes, offset);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    ssize_t (*real)(int, const void *, size_t, off_t);
    *(void **)&real = dlsym(RTLD_NEXT, "pwrite");
    return is_stale(fd, n, offset) ? refuse(ESTALE) : real(fd, buf, n, offset);
}

int fallocate(int fd, int mode, off_t offset, off_t len)
{
    if (has("no_fallocate") || has("over_quota"))
        return refuse(has("over_quota") ? EDQUOT : EOPNOTSUPP);
    return (int)syscall(SYS_fallocate, fd, mode, offset, len);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    return flags && has("plain_rename") ? refuse(EINVAL) : (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags);
}

int open(const char *file, int oflag, ...)
{
    va_list rest;
    va_start(rest, oflag);
    mode_t mode = (oflag & O_CREAT) || (oflag & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if ((oflag & O_ACCMODE) != O_RDONLY && is_results_file(file) && has("read_only"))
        return refuse(EROFS);
    return openat(AT_FDCWD, file, oflag, mode);
}
