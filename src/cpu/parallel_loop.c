#include "cpu/parallel_loop.h"

#include "base/alloc.h"
#include "base/number.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A helper may start after the loop has ended, so the last to hold this frees it. */
struct loop {
    atomic_uint begun, ended, holders;
    uint32_t shares;
    loop_body *body;
    void *argument;
};

static enum task_status do_shares(void *state, struct error *err)
{
    (void)err;
    struct loop *loop = state;
    for (uint32_t share; (share = atomic_fetch_add(&loop->begun, 1)) < loop->shares; atomic_fetch_add(&loop->ended, 1))
        loop->body(loop->argument, share, loop->shares);
    return TASK_DONE;
}

static void let_go(void *state, enum task_end end)
{
    (void)end;
    struct loop *loop = state;
    if (atomic_fetch_sub(&loop->holders, 1) == 1)
        free(loop);
}

static void helper_name(const void *state, struct text *out)
{
    (void)state;
    text_printf(out, "a helper of a parallel loop");
}

void parallel_loop_run(struct executor *executor, int workers, uint32_t shares, loop_body *body, void *argument)
{
    static const struct task_type helper_type = {do_shares, let_go, helper_name};
    uint32_t threads = (uint32_t)smaller((uint64_t)workers, shares);
    struct loop *loop = alloc_zeroed(1, sizeof *loop);
    *loop = (struct loop){.holders = threads, .shares = shares, .body = body, .argument = argument};
    for (uint32_t helper = 1; helper < threads; helper++)
        task_spawn(executor, &helper_type, loop);
    task_offer_woken();
    do_shares(loop, NULL);
    while (atomic_load(&loop->ended) < shares)
        sched_yield();
    let_go(loop, TASK_FINISHED);
}
