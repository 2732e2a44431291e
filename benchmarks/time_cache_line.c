/* time_cache_line: prints the nanoseconds that a cache line takes to pass between the cores of the first two workers.
 * It bounds what threads that share data can gain, and in a virtual machine it changes as the host moves the cores. */
#include "base/clock.h"
#include "place/placement.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>

enum { WARM_UP = 20000, PASSES = 200000 };

static alignas(128) atomic_int turn;

static void take_turns(int first, int end)
{
    for (int mine = first; mine < end; mine += 2) {
        while (atomic_load_explicit(&turn, memory_order_acquire) != mine)
            continue;
        atomic_store_explicit(&turn, mine + 1, memory_order_release);
    }
}

static void *take_odd_turns(void *placement)
{
    placement_pin(placement, 1);
    take_turns(1, WARM_UP + PASSES);
    return NULL;
}

static int time_pass(struct placement *placement, double *seconds, struct error *err)
{
    pthread_t other;
    placement_divide(placement, 2);
    if (placement_cores(placement) < 2 || !placement_pin(placement, 0))
        return error_of_machine(err, "this needs two cores, and to pin a thread to each");
    if (pthread_create(&other, NULL, take_odd_turns, placement))
        return error_of_machine(err, "cannot start a thread");
    take_turns(0, WARM_UP);
    double began = clock_seconds();
    take_turns(WARM_UP, WARM_UP + PASSES);
    *seconds = (clock_seconds() - began) / PASSES;
    pthread_join(other, NULL);
    return 0;
}

int main(void)
{
    struct placement *placement = NULL;
    struct error err;
    double seconds = 0;
    int rc = placement_create(&placement, &err);
    if (rc || (rc = time_pass(placement, &seconds, &err)))
        fprintf(stderr, "%s\n", err.text);
    else
        printf("%.0f\n", seconds * 1e9);
    placement_destroy(placement);
    return rc;
}
