#include "place/placement.h"

#include "base/alloc.h"
#include "place/cpu_split.h"
#include "place/placement_private.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With the CPUs that the cgroup forbids, since ranks in different cgroups must agree on one machine.
 * This is HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED, under the name that hwloc 2.0 knows too. */
#define WHOLE_MACHINE HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM

/* On x86, hwloc would otherwise run the calling thread on each CPU in turn, granted or not, and busy or not. */
#if HWLOC_API_VERSION >= 0x20500
#define KEEP_BINDING HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING
#else
#define KEEP_BINDING 0
#endif

/* NULL if it cannot be read. */
static hwloc_topology_t read_topology(enum hwloc_type_filter_e pci_devices)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return NULL;
    if (hwloc_topology_set_flags(topology, WHOLE_MACHINE | KEEP_BINDING) == 0 &&
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, pci_devices) == 0 &&
        hwloc_topology_load(topology) == 0)
        return topology;
    int cause = errno;
    hwloc_topology_destroy(topology);
    errno = cause;
    return NULL;
}

static bool is_under(const struct cpu_quotas *quotas, uint64_t group)
{
    for (int at = 0; at < quotas->count; at++)
        if (quotas->items[at].group == group)
            return true;
    return false;
}

/* Each quota is divided among the ranks that are under it. It is rounded up, or part of a CPU would go unused. */
static double workers_within(const struct cpu_quotas *own, const struct cpu_limits *all_limits, int count, int index)
{
    double least = INFINITY;
    for (int at = 0; at < own->count; at++) {
        int before = 0, others = 0;
        for (int rank = 0; rank < count; rank++) {
            bool shares = rank != index && is_under(&all_limits[rank].quotas, own->items[at].group);
            others += shares;
            before += shares && rank < index;
        }
        least = fmin(least, ceil((ceil(own->items[at].cpus) - before) / (others + 1)));
    }
    return fmax(least, 1);
}

int placement_create(struct placement **out, struct error *err)
{
    struct placement *placement = *out = alloc_zeroed(1, sizeof *placement);
    placement->quotas = cgroup_cpu_quotas();
    placement->quota_workers = workers_within(&placement->quotas, NULL, 0, 0);
    placement->share = hwloc_bitmap_alloc();
    placement->topology = read_topology(HWLOC_TYPE_FILTER_KEEP_NONE);
    if (!placement->share || !placement->topology)
        return error_of_machine(err, "hwloc cannot read this machine's layout: %s", strerror(errno));
    /* The allowed set ignores the launcher's binding, so ask for that too. */
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(placement->topology);
    if (hwloc_get_cpubind(placement->topology, placement->share, HWLOC_CPUBIND_THREAD) ||
        !hwloc_bitmap_intersects(placement->share, allowed))
        hwloc_bitmap_fill(placement->share);
    hwloc_bitmap_and(placement->share, placement->share, allowed);
    return 0;
}

/* A launcher binds to a whole core, socket or NUMA node. Anything else is somebody's own choice. */
void placement_undo_binding(struct placement *placement)
{
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(placement->topology);
    hwloc_obj_t bound = hwloc_get_obj_covering_cpuset(placement->topology, placement->share);
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    hwloc_bitmap_and(cpus, bound ? bound->cpuset : allowed, allowed);
    if (hwloc_bitmap_isequal(cpus, placement->share) &&
        hwloc_get_proc_cpubind(placement->topology, getppid(), cpus, HWLOC_CPUBIND_PROCESS) == 0 &&
        hwloc_bitmap_isincluded(placement->share, cpus))
        hwloc_bitmap_and(placement->share, cpus, allowed);
    hwloc_bitmap_free(cpus);
}

void placement_destroy(struct placement *placement)
{
    if (!placement)
        return;
    for (int at = 0; at < placement->worker_count; at++)
        hwloc_bitmap_free(placement->workers[at]);
    free(placement->workers);
    hwloc_bitmap_free(placement->share);
    if (placement->topology)
        hwloc_topology_destroy(placement->topology);
    if (placement->with_buses)
        hwloc_topology_destroy(placement->with_buses);
    free(placement);
}

/* The next object of a type that has a CPU in the share. A machine that names no cores has one per CPU. */
static hwloc_obj_t next_unit(const struct placement *placement, hwloc_obj_type_t type, hwloc_obj_t previous)
{
    int depth = hwloc_get_type_or_below_depth(placement->topology, type);
    return hwloc_get_next_obj_covering_cpuset_by_depth(placement->topology, placement->share, depth, previous);
}

static int count_units(const struct placement *placement, hwloc_obj_type_t type)
{
    int count = 0;
    for (hwloc_obj_t unit = next_unit(placement, type, NULL); unit; unit = next_unit(placement, type, unit))
        count++;
    return count;
}

int placement_cores(const struct placement *placement)
{
    int cores = count_units(placement, HWLOC_OBJ_CORE);
    return cores ? cores : 1;
}

int placement_workers(const struct placement *placement)
{
    return (int)fmin(placement_cores(placement), placement->quota_workers);
}

/* A stretch of neighbouring cores, or of hardware threads when there are more parts than cores. */
static hwloc_cpuset_t part_of_share(const struct placement *placement, int index, int parts)
{
    hwloc_obj_type_t type = parts <= placement_cores(placement) ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
    long units = count_units(placement, type), first = index * units / parts, end = (index + 1) * units / parts, at = 0;
    hwloc_cpuset_t part = hwloc_bitmap_alloc();
    for (hwloc_obj_t unit = next_unit(placement, type, NULL); unit; unit = next_unit(placement, type, unit), at++)
        if (at == first || (at > first && at < end))
            hwloc_bitmap_or(part, part, unit->cpuset);
    hwloc_bitmap_and(part, part, placement->share);
    return part;
}

void placement_get_limits(const struct placement *placement, struct cpu_limits *limits)
{
    *limits = (struct cpu_limits){.quotas = placement->quotas};
    hwloc_bitmap_list_snprintf(limits->cpus, sizeof limits->cpus, placement->share);
}

void placement_share(struct placement *placement, const struct cpu_limits *all_limits, int count, int index)
{
    struct cpu_split group = cpu_split_find(placement->topology, all_limits, count, index);
    hwloc_bitmap_free(placement->share);
    placement->share = group.cpus;
    placement->share = part_of_share(placement, group.index, group.count);
    hwloc_bitmap_free(group.cpus);
    placement->quota_workers = workers_within(&placement->quotas, all_limits, count, index);
}

struct node_cores placement_node_cores(const struct placement *placement, const struct cpu_limits *all_limits,
                                       int count)
{
    hwloc_topology_t topology = placement->topology;
    struct placement some = {.topology = topology, .share = hwloc_bitmap_alloc()};
    hwloc_cpuset_t one = hwloc_bitmap_alloc();
    struct node_cores cores;
    for (int at = 0; at < count; at++) {
        hwloc_bitmap_list_sscanf(one, all_limits[at].cpus);
        hwloc_bitmap_or(some.share, some.share, one);
    }
    cores.granted = placement_cores(&some);
    hwloc_bitmap_or(some.share, some.share, hwloc_topology_get_allowed_cpuset(topology));
    cores.allowed = placement_cores(&some);
    hwloc_bitmap_fill(some.share);
    cores.all = placement_cores(&some);
    cores.cpus_each = (count_units(&some, HWLOC_OBJ_PU) + cores.all - 1) / cores.all;
    hwloc_bitmap_free(one);
    hwloc_bitmap_free(some.share);
    return cores;
}

/* NULL if that is not known. */
static hwloc_const_cpuset_t cpus_near(const struct placement *placement, struct pci_address at)
{
    hwloc_topology_t topology = placement->with_buses;
    hwloc_obj_t device =
        topology && at.is_known ? hwloc_get_pcidev_by_busid(topology, at.domain, at.bus, at.device, at.function) : NULL;
    return device ? hwloc_get_non_io_ancestor_obj(topology, device)->cpuset : NULL;
}

bool placement_is_near(struct placement *placement, struct pci_address device)
{
    if (device.is_known && !placement->with_buses)
        placement->with_buses = read_topology(HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_const_cpuset_t near = cpus_near(placement, device);
    return !near || hwloc_bitmap_intersects(near, placement->share);
}

void placement_pin_near(const struct placement *placement, struct pci_address device)
{
    hwloc_const_cpuset_t near = cpus_near(placement, device);
    hwloc_cpuset_t cpus = hwloc_bitmap_dup(placement->share);
    if (near && hwloc_bitmap_intersects(near, cpus))
        hwloc_bitmap_and(cpus, cpus, near);
    hwloc_set_cpubind(placement->topology, cpus, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(cpus);
}

/* With cores to spare a worker gets several, or two small jobs on one machine would both choose core 0. */
void placement_divide(struct placement *placement, int workers)
{
    placement->workers = alloc_zeroed((size_t)workers, sizeof(hwloc_cpuset_t));
    placement->worker_count = workers;
    for (int at = 0; at < workers; at++)
        placement->workers[at] = part_of_share(placement, at, workers);
}

static hwloc_const_cpuset_t cpus_of(const struct placement *placement, int worker)
{
    return worker == PLACEMENT_SHARE ? placement->share : placement->workers[worker];
}

void placement_describe(const struct placement *placement, int worker, char *text, int size)
{
    hwloc_bitmap_list_snprintf(text, (size_t)size, cpus_of(placement, worker));
}

bool placement_write_topology(const struct placement *placement, int worker, struct text *xml)
{
    hwloc_topology_t own;
    char *written;
    int length;
    if (hwloc_topology_dup(&own, placement->topology))
        return false;
    bool is_written = hwloc_topology_restrict(own, cpus_of(placement, worker), 0) == 0 &&
                      hwloc_topology_export_xmlbuffer(own, &written, &length, 0) == 0;
    if (is_written) {
        text_puts(xml, written);
        hwloc_free_xmlbuffer(own, written);
    }
    hwloc_topology_destroy(own);
    return is_written;
}

bool placement_pin(const struct placement *placement, int worker)
{
    return hwloc_set_cpubind(placement->topology, cpus_of(placement, worker), HWLOC_CPUBIND_THREAD) == 0;
}

bool placement_pin_main(const struct placement *placement, struct text *warnings)
{
    char cpus[128];
    if (placement_pin(placement, PLACEMENT_SHARE))
        return true;
    placement_describe(placement, PLACEMENT_SHARE, cpus, sizeof cpus);
    text_printf(warnings, "the system forbids pinning to CPUs %s, so threads are left free\n", cpus);
    return false;
}

void placement_pin_worker(void *placement, int worker)
{
    placement_pin(placement, worker);
}
