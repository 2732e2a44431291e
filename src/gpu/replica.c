#include "gpu/replica.h"

#include "base/alloc.h"
#include "base/number.h"
#include "gpu/opencl.h"
#include "model/automaton.h"
#include "model/moves.h"

#include <stdlib.h>

enum kernel { KERNEL_STEP, KERNEL_ACT, KERNEL_TALLY, KERNELS };
enum buffer { BUFFER_WORDS, BUFFER_SAVED, BUFFER_TABLES, BUFFER_TALLIES, BUFFERS };

/* One size for every launch, since some drivers compile a kernel again for each new one. */
enum { GROUP_SIZE = 128, TALLY_GROUPS_PER_UNIT = 8 };

struct replica {
    const struct device *device;
    struct automaton_world *world;
    cl_int status;
    cl_command_queue queue;
    cl_kernel kernels[KERNELS];
    size_t group_sizes[KERNELS];
    cl_mem buffers[BUFFERS];
    size_t buffer_bytes[BUFFERS];
    uint32_t saved_front, saved_back;
    uint32_t samples, tally_length;
    uint32_t *tallies;
};

struct argument {
    size_t size;
    const void *value;
};

#define NUMBER(variable) ((struct argument){sizeof(variable), &(variable)})
#define BUFFER(replica, which) ((struct argument){sizeof(cl_mem), &(replica)->buffers[which]})

static bool is_well(const struct replica *replica)
{
    return replica->status == CL_SUCCESS;
}

/* Some drivers finish compiling a kernel at its first launch, and that must not count against a run's timeout. */
static void warm_up(struct replica *replica)
{
    struct automaton_world *world = replica->world, one_cell = *world;
    struct lattice_shape shape = lattice_shape_of(1, 1);
    struct error reported_later;
    one_cell.plane_bytes = sizeof(uint32_t) * (MAX_STATES + 1) * shape.plane_words;
    one_cell.lattice =
        (struct lattice){.shape = shape, .back = MAX_STATES, .words = alloc_zeroed(one_cell.plane_bytes, 1)};
    replica->world = &one_cell;
    replica_upload(replica);
    replica_step(replica, 0);
    replica_act(replica, &(struct firing){.action = MOVES_OF_STEP}, 0);
    replica_sample(replica);
    replica_read_samples(replica);
    if (replica_wait(replica, &reported_later) && replica->queue)
        clFinish(replica->queue);
    replica->world = world;
    free(one_cell.lattice.words);
}

struct replica *replica_create(const struct device *device, struct world *world)
{
    static const char *const names[KERNELS] = {"automaton_step", "automaton_act", "automaton_tally"};
    struct replica *replica = alloc_zeroed(1, sizeof *replica);
    replica->device = device;
    replica->world = automaton_of(world);
    const struct automaton_driver *driver = replica->world->driver;
    replica->tally_length = tally_length(driver->states, driver->neighbours, driver->census);
    replica->tallies = alloc_zeroed((size_t)REPLICA_SAMPLES * replica->tally_length, sizeof *replica->tallies);
    replica->queue = clCreateCommandQueue(device->context, device->id, 0, &replica->status);
    for (int at = 0; at < KERNELS && is_well(replica); at++) {
        size_t most = 1;
        replica->kernels[at] = clCreateKernel(device->program, names[at], &replica->status);
        if (is_well(replica))
            replica->status = clGetKernelWorkGroupInfo(replica->kernels[at], device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                                       sizeof most, &most, NULL);
        replica->group_sizes[at] = smaller(most, GROUP_SIZE);
    }
    warm_up(replica);
    return replica;
}

void replica_destroy(struct replica *replica)
{
    if (!replica)
        return;
    if (replica->queue) {
        clFinish(replica->queue); /* queued copies still point into host memory */
        clReleaseCommandQueue(replica->queue);
    }
    for (int at = 0; at < KERNELS; at++)
        if (replica->kernels[at])
            clReleaseKernel(replica->kernels[at]);
    for (int at = 0; at < BUFFERS; at++)
        if (replica->buffers[at])
            clReleaseMemObject(replica->buffers[at]);
    free(replica->tallies);
    free(replica);
}

static bool reserve(struct replica *replica, enum buffer which, size_t bytes)
{
    if (is_well(replica) && replica->buffer_bytes[which] < bytes) {
        if (replica->buffers[which])
            clReleaseMemObject(replica->buffers[which]);
        replica->buffers[which] =
            clCreateBuffer(replica->device->context, CL_MEM_READ_WRITE, bytes, NULL, &replica->status);
        replica->buffer_bytes[which] = bytes;
    }
    return is_well(replica);
}

static void write_buffer(struct replica *replica, enum buffer which, const void *from, size_t bytes)
{
    if (reserve(replica, which, bytes))
        replica->status =
            clEnqueueWriteBuffer(replica->queue, replica->buffers[which], CL_FALSE, 0, bytes, from, 0, NULL, NULL);
}

static void read_buffer(struct replica *replica, enum buffer which, void *to, size_t bytes)
{
    if (is_well(replica) && bytes)
        replica->status =
            clEnqueueReadBuffer(replica->queue, replica->buffers[which], CL_FALSE, 0, bytes, to, 0, NULL, NULL);
}

static void copy_planes(struct replica *replica, enum buffer from, enum buffer to)
{
    size_t bytes = replica->world->plane_bytes;
    if (reserve(replica, to, bytes))
        replica->status = clEnqueueCopyBuffer(replica->queue, replica->buffers[from], replica->buffers[to], 0, 0, bytes,
                                              0, NULL, NULL);
}

/* Every kernel takes the lattice, and then arguments of its own. */
static void launch(struct replica *replica, enum kernel which, const struct argument *own, int own_count)
{
    const struct lattice *lattice = &replica->world->lattice;
    const struct argument common[] = {BUFFER(replica, BUFFER_WORDS), NUMBER(lattice->shape.width),
                                      NUMBER(lattice->shape.height), NUMBER(lattice->front)};
    for (int at = 0; at < COUNT_OF(common) + own_count && is_well(replica); at++) {
        struct argument argument = at < COUNT_OF(common) ? common[at] : own[at - COUNT_OF(common)];
        replica->status = clSetKernelArg(replica->kernels[which], (cl_uint)at, argument.size, argument.value);
    }
    if (!is_well(replica))
        return;
    size_t group = replica->group_sizes[which];
    size_t groups = ((size_t)lattice->shape.rows * lattice->shape.width + group - 1) / group;
    if (which == KERNEL_TALLY)
        groups = smaller(groups, (uint64_t)TALLY_GROUPS_PER_UNIT * replica->device->compute_units);
    size_t items = groups * group;
    replica->status =
        clEnqueueNDRangeKernel(replica->queue, replica->kernels[which], 1, NULL, &items, &group, 0, NULL, NULL);
}

void replica_upload(struct replica *replica)
{
    const struct automaton_world *world = replica->world;
    write_buffer(replica, BUFFER_WORDS, world->lattice.words, world->plane_bytes);
    write_buffer(replica, BUFFER_TABLES, world->tables, (size_t)world->table_count * sizeof *world->tables);
}

void replica_step(struct replica *replica, uint32_t tick_reached)
{
    struct lattice *lattice = &replica->world->lattice;
    for (uint32_t colour = 0; colour < (replica->world->driver->update == TWO_COLOUR ? 2 : 1); colour++) {
        const struct argument own[] = {BUFFER(replica, BUFFER_TABLES), NUMBER(lattice->seed), NUMBER(tick_reached),
                                       NUMBER(lattice->back), NUMBER(colour)};
        launch(replica, KERNEL_STEP, own, COUNT_OF(own));
        lattice_turn_over(lattice);
    }
}

void replica_act(struct replica *replica, const struct firing *firing, uint32_t tick)
{
    uint32_t table = (uint32_t)(1 + firing->action);
    const struct argument own[] = {BUFFER(replica, BUFFER_TABLES), NUMBER(replica->world->lattice.seed), NUMBER(tick),
                                   NUMBER(table), NUMBER(firing->stream)};
    launch(replica, KERNEL_ACT, own, COUNT_OF(own));
}

void replica_sample(struct replica *replica)
{
    const uint32_t zero = 0;
    size_t bytes = (size_t)REPLICA_SAMPLES * replica->tally_length * sizeof zero;
    if (replica->samples == 0 && reserve(replica, BUFFER_TALLIES, bytes))
        replica->status = clEnqueueFillBuffer(replica->queue, replica->buffers[BUFFER_TALLIES], &zero, sizeof zero, 0,
                                              bytes, 0, NULL, NULL);
    const struct argument own[] = {BUFFER(replica, BUFFER_TALLIES), NUMBER(replica->samples)};
    launch(replica, KERNEL_TALLY, own, COUNT_OF(own));
    replica->samples++;
}

void replica_read_samples(struct replica *replica)
{
    read_buffer(replica, BUFFER_TALLIES, replica->tallies,
                (size_t)replica->samples * replica->tally_length * sizeof *replica->tallies);
    replica->samples = 0;
}

void replica_save(struct replica *replica)
{
    copy_planes(replica, BUFFER_WORDS, BUFFER_SAVED);
    replica->saved_front = replica->world->lattice.front;
    replica->saved_back = replica->world->lattice.back;
}

void replica_restore(struct replica *replica)
{
    copy_planes(replica, BUFFER_SAVED, BUFFER_WORDS);
    replica->world->lattice.front = replica->saved_front;
    replica->world->lattice.back = replica->saved_back;
}

void replica_download(struct replica *replica)
{
    read_buffer(replica, BUFFER_WORDS, replica->world->lattice.words, replica->world->plane_bytes);
}

void replica_flush(struct replica *replica)
{
    if (is_well(replica))
        replica->status = clFlush(replica->queue);
}

/* clFinish() alone would not say that a command had failed; waiting for a marker behind them does. */
int replica_wait(struct replica *replica, struct error *err)
{
    cl_event done = NULL;
    if (is_well(replica))
        replica->status = clEnqueueMarkerWithWaitList(replica->queue, 0, NULL, &done);
    if (is_well(replica)) {
        replica->status = clWaitForEvents(1, &done);
        clReleaseEvent(done);
    }
    return device_check(replica->device, replica->status, "stepping a run", err);
}

void replica_stats(const struct replica *replica, int sample, uint32_t tick, double *stats)
{
    const struct automaton_world *world = replica->world;
    world->driver->stats(world->values, tick, replica->tallies + (size_t)sample * replica->tally_length, stats);
}
