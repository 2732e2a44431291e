#include "base/memory.h"

#include "base/files.h"
#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The number after `key` in a file of the kernel's. UINT64_MAX if there is none, as for "max". */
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

/* The least limit of a group and those above it. What a group uses is mostly cache that would give way, so it is not
 * taken off. */
static uint64_t cgroup_limit(const char *mount, char *group, const char *file)
{
    uint64_t least = UINT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[4096];
        *end = 0;
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        least = smaller(least, number_in(path, "", 1));
    }
    return least;
}

static uint64_t cgroups_limit(void)
{
    struct text groups = {0};
    uint64_t least = UINT64_MAX;
    file_load("/proc/self/cgroup", &groups);
    for (char *rest = groups.chars, *line; (line = strsep(&rest, "\n"));) {
        char *first_version = strstr(line, ":memory:");
        if (strncmp(line, "0::", 3) == 0)
            least = smaller(least, cgroup_limit("/sys/fs/cgroup", line + 3, "memory.max"));
        else if (first_version)
            least =
                smaller(least, cgroup_limit("/sys/fs/cgroup/memory", strrchr(line, ':') + 1, "memory.limit_in_bytes"));
    }
    text_free(&groups);
    return least;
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
    return (struct memory_room){smaller(number_in("/proc/meminfo", "MemAvailable:", 1024), cgroups_limit()),
                                smaller(left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:"))};
}
