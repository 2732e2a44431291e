/* Preloaded into the program to watch or spoil what it does to the results file.
 * FAULT_AT counts from 1. FAULT_KIND is "kill" at that write, "full" to fail writes from it on, "sync" to fail syncs
 * from that one on, "read" to fail that one read of a file that is open for writing, "short" to take only part of each
 * write, or "tell" to print each write's offset and each sync on standard output.
 * With FAULT_IN=checkpoints it is the checkpoints that count, and with FAULT_IN=both either. The kind "crowded" fails
 * writes to the results file, from that one on, for as long as the file FAULT_CROWDER is there. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_kind(int descriptor, const char *kind)
{
    char link[64], target[4096] = {0};
    const char *chosen = getenv("FAULT_KIND");
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const char *in = getenv("FAULT_IN");
    if (!chosen || strcmp(chosen, kind) != 0 || readlink(link, target, sizeof target - 1) <= 0)
        return false;
    if (strstr(target, ".h5.checkpoints/"))
        return in != NULL;
    return strstr(target, ".h5") && !strstr(target, ".lock") && !(in && strcmp(in, "checkpoints") == 0);
}

/* How many calls ago the chosen one was, or a negative number. */
static long calls_since_due(int descriptor, const char *kind)
{
    static long calls;
    const char *at = getenv("FAULT_AT");
    return at && is_kind(descriptor, kind) ? ++calls - strtol(at, NULL, 10) : -1;
}

static bool is_due(int descriptor, const char *kind)
{
    return calls_since_due(descriptor, kind) >= 0;
}

static int no_space(void)
{
    errno = ENOSPC;
    return -1;
}

int fsync(int fd)
{
    int (*real)(int);
    *(void **)&real = dlsym(RTLD_NEXT, "fsync");
    if (is_kind(fd, "tell"))
        puts("sync");
    return is_due(fd, "sync") ? no_space() : real(fd);
}

static ssize_t write_at(int descriptor, const void *bytes, size_t length, off_t offset)
{
    ssize_t (*real)(int, const void *, size_t, off_t);
    *(void **)&real = dlsym(RTLD_NEXT, "pwrite64");
    if (is_kind(descriptor, "tell"))
        printf("%lld\n", (long long)offset);
    if (is_due(descriptor, "kill"))
        raise(SIGKILL);
    if (is_kind(descriptor, "short"))
        length -= length / 2;
    const char *crowder = getenv("FAULT_CROWDER");
    if (is_due(descriptor, "crowded") && crowder && access(crowder, F_OK) == 0)
        return no_space();
    return is_due(descriptor, "full") ? no_space() : real(descriptor, bytes, length, offset);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return write_at(fd, buf, n, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return write_at(fd, buf, n, offset);
}

static ssize_t read_at(int descriptor, void *bytes, size_t length, off_t offset)
{
    ssize_t (*real)(int, void *, size_t, off_t);
    *(void **)&real = dlsym(RTLD_NEXT, "pread64");
    if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDWR || calls_since_due(descriptor, "read") != 0)
        return real(descriptor, bytes, length, offset);
    errno = EIO;
    return -1;
}

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    return read_at(fd, buf, nbytes, offset);
}

ssize_t pread64(int fd, void *buf, size_t nbytes, off64_t offset)
{
    return read_at(fd, buf, nbytes, offset);
}
