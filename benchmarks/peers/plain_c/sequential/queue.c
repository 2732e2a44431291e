/* An M/M/c queue, first come first served. Events wait in a binary heap, and customers in a ring of arrival times. */
#include "model.h"

#include <math.h>

enum { ARRIVAL_RATE, SERVICE_RATE, SERVERS };

struct event {
    double time;
    bool is_arrival;
};

struct queue {
    double mean_gap, mean_service, now, total_wait;
    int idle, events;
    struct event *heap; /* the next arrival, and a departure for each busy server */
    double *line;
    size_t joined, left, capacity; /* of the line, whose capacity is a power of two */
    size_t served;
    uint64_t seed;
};

static void schedule(struct queue *queue, double now, bool is_arrival)
{
    double mean = is_arrival ? queue->mean_gap : queue->mean_service;
    struct event event = {now - mean * log(1 - random_uniform(&queue->seed)), is_arrival};
    int at = queue->events++;
    for (; at > 0 && event.time < queue->heap[(at - 1) / 2].time; at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = event;
}

static struct event take_earliest(struct queue *queue)
{
    struct event *heap = queue->heap, earliest = heap[0], last = heap[--queue->events];
    int at = 0;
    for (int child = 1; child < queue->events; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->events && heap[child + 1].time < heap[child].time;
        if (last.time <= heap[child].time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return earliest;
}

static void *create(const double *values, uint64_t seed)
{
    struct queue *queue = allocate(1, sizeof *queue);
    *queue = (struct queue){
        .mean_gap = 1 / values[ARRIVAL_RATE],
        .mean_service = 1 / values[SERVICE_RATE],
        .idle = (int)values[SERVERS],
        .capacity = 16,
        .seed = seed,
    };
    queue->heap = allocate((size_t)queue->idle + 1, sizeof *queue->heap);
    queue->line = allocate(queue->capacity, sizeof *queue->line);
    schedule(queue, 0, true);
    return queue;
}

static void join_line(struct queue *queue, double now)
{
    if (queue->joined - queue->left == queue->capacity) {
        /* With the ring in both halves, everyone is found under the longer mask too. */
        queue->line = reallocate(queue->line, 2 * queue->capacity, sizeof *queue->line);
        memcpy(queue->line + queue->capacity, queue->line, queue->capacity * sizeof *queue->line);
        queue->capacity *= 2;
    }
    queue->line[queue->joined++ & (queue->capacity - 1)] = now;
}

static void begin_service(struct queue *queue, double now)
{
    queue->served++;
    schedule(queue, now, false);
}

static void arrive(struct queue *queue, double now)
{
    schedule(queue, now, true);
    if (queue->idle) {
        queue->idle--;
        begin_service(queue, now);
    } else {
        join_line(queue, now);
    }
}

static void depart(struct queue *queue, double now)
{
    if (queue->left == queue->joined) {
        queue->idle++;
    } else {
        queue->total_wait += now - queue->line[queue->left++ & (queue->capacity - 1)];
        begin_service(queue, now);
    }
}

static void step(void *state)
{
    struct queue *queue = state;
    queue->now += 1;
    while (queue->heap[0].time < queue->now) {
        struct event event = take_earliest(queue);
        if (event.is_arrival)
            arrive(queue, event.time);
        else
            depart(queue, event.time);
    }
}

static void measure(const void *state, double stats[MAX_STATS])
{
    const struct queue *queue = state;
    double served = fmax((double)queue->served, 1);
    stats[0] = (double)queue->left / served;
    stats[1] = queue->total_wait / served;
}

static void destroy(void *state)
{
    struct queue *queue = state;
    free(queue->heap);
    free(queue->line);
    free(queue);
}

const struct model queue_model = {
    "queue",
    {
        [ARRIVAL_RATE] = {"arrival_rate", 2, 1e-6, 1e6, false},
        [SERVICE_RATE] = {"service_rate", 1, 1e-6, 1e6, false},
        [SERVERS] = {"servers", 3, 1, 1e6, true},
    },
    {"Waited", "Wait"},
    create,
    step,
    measure,
    destroy,
};
