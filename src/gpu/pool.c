#include "gpu/pool.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct pool {
    const struct study *study;
    pthread_t *threads;
    int thread_count, most_threads;
    pthread_mutex_t lock;
    pthread_cond_t added, ended;
    struct pool_job *first, **end; /* of those that no thread has taken */
    int open;                      /* jobs that are not done */
    bool has_update, is_closed;
    double cpu_s;
};

bool pool_attempt_must_end(void *context)
{
    const struct pool_attempt *attempt = context;
    return atomic_load(&attempt->job->is_withdrawn) ||
           (attempt->timeout_s > 0 && clock_seconds() - attempt->began > attempt->timeout_s);
}

static void unlink_job(struct pool *pool, struct pool_job **link)
{
    *link = (*link)->next;
    pool->end = *link ? pool->end : link;
}

static void *serve(void *argument)
{
    struct pool *pool = argument;
    const struct study *study = pool->study;
    struct pool_world own;
    own.world = study_create_world(study, own.inputs);
    pthread_setname_np(pthread_self(), "drove-pool");
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closed) {
        struct pool_job *job = pool->first;
        if (!job) {
            pthread_cond_wait(&pool->added, &pool->lock);
            continue;
        }
        unlink_job(pool, &pool->first);
        pthread_mutex_unlock(&pool->lock);
        job->work(job, &own);
        pthread_mutex_lock(&pool->lock);
        if (--pool->open == 0 || job->is_urgent || atomic_load(&job->is_withdrawn)) {
            pool->has_update = true;
            pthread_cond_signal(&pool->ended);
        }
        atomic_store(&job->is_done, true);
    }
    pool->cpu_s += clock_thread_seconds();
    pthread_mutex_unlock(&pool->lock);
    kind_of(study->model)->destroy(own.world);
    return NULL;
}

struct pool *pool_create(const struct study *study, int threads)
{
    struct pool *pool = alloc_zeroed(1, sizeof *pool);
    *pool = (struct pool){.study = study,
                          .threads = alloc_zeroed((size_t)threads, sizeof(pthread_t)),
                          .most_threads = threads,
                          .end = &pool->first};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->added, NULL);
    clock_cond_init(&pool->ended);
    return pool;
}

double pool_destroy(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_closed = true;
    pthread_cond_broadcast(&pool->added);
    pthread_mutex_unlock(&pool->lock);
    for (int at = 0; at < pool->thread_count; at++)
        pthread_join(pool->threads[at], NULL);
    double cpu_s = pool->cpu_s;
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->added);
    pthread_cond_destroy(&pool->ended);
    free(pool->threads);
    free(pool);
    return cpu_s;
}

int pool_add(struct pool *pool, struct pool_job *job, struct error *err)
{
    int cause = 0;
    pthread_mutex_lock(&pool->lock);
    if (pool->open >= pool->thread_count && pool->thread_count < pool->most_threads) {
        cause = pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool);
        pool->thread_count += cause == 0;
    }
    if (pool->thread_count) {
        struct pool_job **link = job->is_urgent ? &pool->first : pool->end;
        job->next = *link;
        *link = job;
        pool->end = job->next ? pool->end : &job->next;
        pool->open++;
        pthread_cond_signal(&pool->added);
    }
    pthread_mutex_unlock(&pool->lock);
    if (!pool->thread_count)
        return error_of_machine(err, "cannot start a thread: %s; lower --threads", strerror(cause));
    return 0;
}

void pool_withdraw(struct pool *pool, struct pool_job *job)
{
    pthread_mutex_lock(&pool->lock);
    struct pool_job **link = &pool->first;
    while (*link && *link != job)
        link = &(*link)->next;
    if (*link) {
        unlink_job(pool, link);
        pool->open--;
    } else {
        atomic_store(&job->is_withdrawn, true);
        while (!atomic_load(&job->is_done))
            pthread_cond_wait(&pool->ended, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

bool pool_is_busy(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool is_busy = pool->open > 0;
    pthread_mutex_unlock(&pool->lock);
    return is_busy;
}

void pool_await(struct pool *pool, double seconds)
{
    struct timespec deadline = clock_timespec(clock_seconds() + seconds);
    pthread_mutex_lock(&pool->lock);
    while (!pool->has_update && pthread_cond_timedwait(&pool->ended, &pool->lock, &deadline) == 0)
        continue;
    pool->has_update = false;
    pthread_mutex_unlock(&pool->lock);
}
