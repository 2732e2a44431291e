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

static int compare_with_mapping(const void *key, const void *item)
{
    const uint64_t *word = key, *bounds = item;
    return *word < bounds[0] ? -1 : *word >= bounds[1];
}

bool memory_holds_address(const void *block, size_t length)
{
    struct text maps = {0}, mappings = {0};
    uint64_t word, bounds[2] = {0};
    bool holds = false;
    file_load("/proc/self/maps", &maps);
    for (char *rest = maps.chars, *line; (line = strsep(&rest, "\n")) && *line;) {
        bounds[0] = strtoull(line, &line, 16);
        bounds[1] = strtoull(line + 1, NULL, 16);
        /* The kernel's own page has the bits of a small negative number. */
        if (bounds[0] > UINT32_MAX && bounds[1] <= INT64_MAX)
            text_add(&mappings, (const char *)bounds, sizeof bounds);
    }
    for (size_t at = 0; at + sizeof word <= length && mappings.length && !holds; at += sizeof word) {
        memcpy(&word, (const char *)block + at, sizeof word);
        holds = bsearch(&word, mappings.chars, mappings.length / sizeof bounds, sizeof bounds, compare_with_mapping);
    }
    text_free(&maps);
    text_free(&mappings);
    return holds;
}
