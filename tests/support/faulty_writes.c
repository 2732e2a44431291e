/* Preloaded into the program to spoil one of its writes to the results file.
 * FAULT_AT counts this process's writes from 1, and FAULT_KIND is "kill", or "full" to fail from then on. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_results_file(int descriptor)
{
    char link[64], target[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, target, sizeof target - 1) > 0 && strstr(target, ".h5");
}

static bool must_fail(int descriptor)
{
    static long writes;
    const char *at = getenv("FAULT_AT"), *kind = getenv("FAULT_KIND");
    if (!at || !kind || !is_results_file(descriptor) || ++writes < strtol(at, NULL, 10))
        return false;
    if (strcmp(kind, "kill") == 0)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

static ssize_t write_at(int descriptor, const void *bytes, size_t length, off_t offset)
{
    ssize_t (*real)(int, const void *, size_t, off_t);
    *(void **)&real = dlsym(RTLD_NEXT, "pwrite64");
    return must_fail(descriptor) ? -1 : real(descriptor, bytes, length, offset);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return write_at(fd, buf, n, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return write_at(fd, buf, n, offset);
}
