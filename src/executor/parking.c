#include "executor/parking.h"

#include <stdlib.h>

void parking_init(struct parking *parking, int workers)
{
    pthread_mutex_init(&parking->lock, NULL);
    pthread_cond_init(&parking->changed, NULL);
    parking->workers = workers;
    parking->sleepers = alloc_zeroed((size_t)workers, sizeof *parking->sleepers);
    parking->wakeups = alloc_zeroed((size_t)workers, sizeof *parking->wakeups);
    for (int worker = 0; worker < workers; worker++)
        sem_init(&parking->wakeups[worker], 0, 0);
}

void parking_free(struct parking *parking)
{
    for (int worker = 0; worker < parking->workers; worker++)
        sem_destroy(&parking->wakeups[worker]);
    pthread_mutex_destroy(&parking->lock);
    pthread_cond_destroy(&parking->changed);
    free(parking->sleepers);
    free(parking->wakeups);
}

void parking_wake_one(struct parking *parking)
{
    int worker = -1;
    if (!parking_wants_waking(parking))
        return;
    pthread_mutex_lock(&parking->lock);
    /* Asked again, or two publishers could both take the last sleeper. It counts as searching before it is awake, so
     * that a burst of tasks wakes one worker and not all. */
    if (parking_wants_waking(parking)) {
        atomic_fetch_sub(&parking->idle_counts, ONE_ASLEEP - ONE_SEARCHING);
        worker = parking->sleepers[--parking->asleep];
    }
    pthread_mutex_unlock(&parking->lock);
    if (worker >= 0)
        sem_post(&parking->wakeups[worker]);
}

void parking_begin_search(struct parking *parking)
{
    atomic_fetch_add(&parking->idle_counts, ONE_SEARCHING);
}

void parking_end_search(struct parking *parking)
{
    atomic_fetch_sub(&parking->idle_counts, ONE_SEARCHING);
}

void parking_prepare_sleep(struct parking *parking, int worker)
{
    pthread_mutex_lock(&parking->lock);
    atomic_fetch_add(&parking->idle_counts, ONE_ASLEEP - ONE_SEARCHING);
    parking->sleepers[parking->asleep++] = worker;
    if (parking->asleep == parking->workers)
        pthread_cond_broadcast(&parking->changed);
    pthread_mutex_unlock(&parking->lock);
}

void parking_sleep(struct parking *parking, int worker)
{
    while (sem_wait(&parking->wakeups[worker]) != 0)
        continue;
}

void parking_halt(struct parking *parking)
{
    pthread_mutex_lock(&parking->lock);
    atomic_store(&parking->halted, true);
    pthread_cond_broadcast(&parking->changed);
    pthread_mutex_unlock(&parking->lock);
    for (int worker = 0; worker < parking->workers; worker++)
        sem_post(&parking->wakeups[worker]);
}
