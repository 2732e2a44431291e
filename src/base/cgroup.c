#include "base/cgroup.h"

#include "base/files.h"
#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MOUNT "/sys/fs/cgroup"

typedef void visitor(const char *folder, bool is_first_version, void *context);

/* A container's mount may start part of the way down, so a folder that is not there does not end the walk. */
static void walk_up(const char *controller, char *group, visitor *visit, void *context)
{
    if (strcmp(group, "/") == 0)
        *group = 0;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char folder[4096];
        *end = 0;
        snprintf(folder, sizeof folder, MOUNT "%s%s%s", controller ? "/" : "", controller ? controller : "", group);
        visit(folder, controller != NULL, context);
    }
}

/* A line is "id:controllers:group", and the second version's has no controllers. */
static void visit_groups(const char *controller, visitor *visit, void *context)
{
    struct text groups = {0};
    file_load("/proc/self/cgroup", &groups);
    for (char *rest = groups.chars, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (line && !*controllers)
            walk_up(NULL, line, visit, context);
        for (const char *name; line && (name = strsep(&controllers, ","));)
            if (strcmp(name, controller) == 0)
                walk_up(controller, line, visit, context);
    }
    text_free(&groups);
}

/* The first two numbers of a file, with 0 for one that it lacks or that is "max". Returns the file's inode. */
static uint64_t read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char path[4200], line[64] = "", *rest = line;
    struct stat facts = {0};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && (fstat(fileno(file), &facts) || !fgets(line, sizeof line, file)))
        *line = 0;
    if (file)
        fclose(file);
    numbers[0] = strtoll(rest, &rest, 10);
    numbers[1] = strtoll(rest, &rest, 10);
    return facts.st_ino;
}

/* What a group uses is mostly cache that would give way, so it is not taken off. */
static void lower_limit(const char *folder, bool is_first_version, void *context)
{
    uint64_t *least = context;
    long long limit[2];
    read_numbers(folder, is_first_version ? "memory.limit_in_bytes" : "memory.max", limit);
    *least = limit[0] > 0 ? smaller(*least, (uint64_t)limit[0]) : *least;
}

uint64_t cgroup_memory_limit(void)
{
    uint64_t least = UINT64_MAX;
    visit_groups("memory", lower_limit, &least);
    return least;
}

static void add_quota(const char *folder, bool is_first_version, void *context)
{
    struct cpu_quotas *quotas = context;
    long long quota[2], period[2] = {0};
    uint64_t group = read_numbers(folder, is_first_version ? "cpu.cfs_quota_us" : "cpu.max", quota);
    if (is_first_version)
        read_numbers(folder, "cpu.cfs_period_us", period);
    long long period_us = is_first_version ? period[0] : quota[1];
    if (quota[0] <= 0 || period_us <= 0 || quotas->count == MAX_CPU_QUOTAS)
        return;
    quotas->items[quotas->count].group = group;
    quotas->items[quotas->count++].cpus = (double)quota[0] / (double)period_us;
}

struct cpu_quotas cgroup_cpu_quotas(void)
{
    struct cpu_quotas quotas = {0};
    visit_groups("cpu", add_quota, &quotas);
    return quotas;
}
