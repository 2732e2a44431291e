/* A team of tasks, at most one for each worker, that makes passes over tiles with a barrier after each pass.
 * A task starts with the same tiles each time, so that they stay in its core's cache, and then helps with the rest. */
#ifndef CPU_TEAM_H
#define CPU_TEAM_H

#include "executor/task.h"

#include <stdatomic.h>

struct team_work {
    /* Returns the tick that the horizon must be beyond for the next pass to start, which is the same for every tile. */
    uint32_t (*make_pass)(void *context, int tile);
    void (*name)(const void *context, struct text *out);
    void *context;
    int tiles;
    uint32_t first_tick;             /* likewise, for the first pass */
    const _Atomic uint32_t *horizon; /* whoever raises it must then wake the tasks if it finds the flag set */
    atomic_bool *has_waiting_task;
};

struct team;

/* Creates `count` tasks in `tasks`, which must outlast the team. They go on until they are cancelled. */
struct team *team_create(struct executor *executor, const struct team_work *work, struct task *tasks, int count);

/* Once the tasks have ended, or the executor has stopped. */
void team_destroy(struct team *team);

#endif
