/* A loop that a task shares with idle workers, and sees to its end without suspending. */
#ifndef CPU_PARALLEL_LOOP_H
#define CPU_PARALLEL_LOOP_H

#include "executor/task.h"
#include "model/tiler.h"

/* From a task only. Calls `body` once for each of `shares`, on up to `workers` threads. The caller does any that no
 * other has begun, so it never waits for a busy worker. */
void parallel_loop_run(struct executor *executor, int workers, uint32_t shares, loop_body *body, void *argument);

#endif
