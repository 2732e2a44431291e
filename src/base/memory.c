#include "base/memory.h"

#include "base/cgroup.h"
#include "base/files.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The number after `key` in a file of the kernel's. UINT64_MAX if there is none. */
static uint64_t number_in(const char *path, const char *key, uint64_t unit)
{
    struct text text = {0};
    const char *found = file_load(path, &text) ? strstr(text_string(&text), key) : NULL;
    char *end = NULL;
    uint64_t number = found ? strtoull(found + strlen(key), &end, 10) : 0;
    bool is_number = found && end != found + strlen(key);
    text_free(&text);
    return is_number ? number * unit : UINT64_MAX;
}

static uint64_t left_under(unsigned resource, const char *used_key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return limit.rlim_cur - smaller(limit.rlim_cur, number_in("/proc/self/status", used_key, 1024));
}

struct memory_room memory_room(void)
{
    return (struct memory_room){smaller(number_in("/proc/meminfo", "MemAvailable:", 1024), cgroup_memory_limit()),
                                smaller(left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:"))};
}
