/* Preloaded into the program, to call abort() on a thread of its own after a launch, as ROCm does at a memory fault.
 * With ABORT_AT=0 that is the first launch of the trial run, which the main thread makes. Otherwise it is that launch,
 * counted from 1, of those that each process makes on other threads. With ABORT_TWICE set, a second thread aborts
 * while the first is about to print an error. */
#define CL_TARGET_OPENCL_VERSION 120
#include "tests/support/next_opencl.h"

#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static void *call_abort(void *unused)
{
    (void)unused;
    abort();
}

ssize_t writev(int fd, const struct iovec *iovec, int count)
{
    static atomic_flag has_aborted = ATOMIC_FLAG_INIT;
    pthread_t thread;
    if (fd == STDERR_FILENO && getenv("ABORT_TWICE") && !atomic_flag_test_and_set(&has_aborted) &&
        pthread_create(&thread, NULL, call_abort, NULL) == 0)
        nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    return NEXT(writev)(fd, iovec, count);
}

static bool is_due(cl_kernel kernel)
{
    static atomic_long launches;
    const char *given = getenv("ABORT_AT");
    char name[64] = "";
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (!given || strcmp(name, "probe") == 0)
        return false;
    return strtol(given, NULL, 10) == (gettid() == getpid() ? 0 : ++launches);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    pthread_t thread;
    if (is_due(kernel) && pthread_create(&thread, NULL, call_abort, NULL) == 0)
        pthread_join(thread, NULL);
    return NEXT(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
}
