#include "cpu/handful.h"

#include "base/number.h"

#include <math.h>

#define HANDFUL_S 1e-3
#define LATE_S (4 * HANDFUL_S)
enum { LARGEST_HANDFUL = 4096 };

void handful_init(struct handful *handful, struct depot *depot)
{
    *handful = (struct handful){.depot = depot, .next_size = 1};
    pthread_mutex_init(&handful->lock, NULL);
}

void handful_free(struct handful *handful)
{
    pthread_mutex_destroy(&handful->lock);
}

bool handful_renew(struct handful *handful, double now)
{
    handful_hand_over(handful, INFINITY);
    if (handful->taken.count)
        handful->next_size = now - handful->began < HANDFUL_S ? smaller(2 * handful->next_size, LARGEST_HANDFUL)
                                                              : larger(handful->next_size / 2, 1);
    handful->taken = depot_take(handful->depot, handful->next_size);
    pthread_mutex_lock(&handful->lock);
    handful->unstarted = handful->taken;
    handful->began = now;
    pthread_mutex_unlock(&handful->lock);
    return handful->taken.count > 0;
}

bool handful_next(struct handful *handful, uint64_t *run)
{
    pthread_mutex_lock(&handful->lock);
    bool has_run = handful->unstarted.count > 0;
    if (has_run) {
        *run = handful->unstarted.first++;
        handful->unstarted.count--;
    }
    pthread_mutex_unlock(&handful->lock);
    return has_run;
}

void handful_finish(struct handful *handful, struct outcome *outcome)
{
    pthread_mutex_lock(&handful->lock);
    outcome_list_add(&handful->finished, outcome);
    pthread_mutex_unlock(&handful->lock);
}

void handful_hand_over(struct handful *handful, double now)
{
    struct outcome_list finished = {0};
    struct range unstarted = {0};
    pthread_mutex_lock(&handful->lock);
    if (now - handful->began > LATE_S) {
        outcome_list_join(&finished, &handful->finished);
        unstarted = handful->unstarted;
        handful->unstarted.count = 0;
    }
    pthread_mutex_unlock(&handful->lock);
    if (finished.count || unstarted.count)
        depot_deliver(handful->depot, &finished, unstarted);
}
