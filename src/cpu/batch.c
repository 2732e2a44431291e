#include "cpu/batch.h"

#include "base/number.h"

#include <math.h>

#define BATCH_S 1e-3
#define LATE_S (4 * BATCH_S)
enum { LARGEST_BATCH = 4096 };

void batch_init(struct batch *batch, struct run_queue *run_queue)
{
    *batch = (struct batch){.run_queue = run_queue, .next_size = 1};
    pthread_mutex_init(&batch->lock, NULL);
}

void batch_free(struct batch *batch)
{
    pthread_mutex_destroy(&batch->lock);
}

bool batch_renew(struct batch *batch, double now)
{
    batch_flush(batch, INFINITY);
    if (batch->taken.count)
        batch->next_size = now - batch->began < BATCH_S ? smaller(2 * batch->next_size, LARGEST_BATCH)
                                                        : larger(batch->next_size / 2, 1);
    batch->taken = run_queue_take(batch->run_queue, batch->next_size);
    pthread_mutex_lock(&batch->lock);
    batch->unstarted = batch->taken;
    batch->began = now;
    pthread_mutex_unlock(&batch->lock);
    return batch->taken.count > 0;
}

bool batch_next(struct batch *batch, uint64_t *run)
{
    pthread_mutex_lock(&batch->lock);
    bool has_run = batch->unstarted.count > 0;
    if (has_run) {
        *run = batch->unstarted.first++;
        batch->unstarted.count--;
    }
    pthread_mutex_unlock(&batch->lock);
    return has_run;
}

void batch_finish(struct batch *batch, struct outcome *outcome)
{
    pthread_mutex_lock(&batch->lock);
    outcome_list_add(&batch->finished, outcome);
    pthread_mutex_unlock(&batch->lock);
}

void batch_flush(struct batch *batch, double now)
{
    struct outcome_list finished = {0};
    struct range unstarted = {0};
    pthread_mutex_lock(&batch->lock);
    if (now - batch->began > LATE_S) {
        outcome_list_join(&finished, &batch->finished);
        unstarted = batch->unstarted;
        batch->unstarted.count = 0;
    }
    pthread_mutex_unlock(&batch->lock);
    if (finished.count || unstarted.count)
        run_queue_deliver(batch->run_queue, &finished, unstarted);
}
