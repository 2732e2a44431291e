/* A child process that drives one device, so that a driver which aborts ends only that process. It is this same
 * program, started afresh, with a run queue and an interleaver of its own. */
#ifndef WORKERS_SUBPROCESS_H
#define WORKERS_SUBPROCESS_H

#include "gpu/interleaver.h"
#include "model/isa.h"

#include <sys/types.h>

/* The program's one argument, when it is to be such a process. */
#define SUBPROCESS_ARGUMENT "--device-subprocess"

/* What these point to must outlive the subprocess. */
struct subprocess_options {
    const struct study *study;
    enum isa isa;
    const struct device_info *info;
    const struct interleaver_options *interleaver;
};

/* A zeroed one is not running. */
struct subprocess {
    struct subprocess_options options;
    pid_t child; /* 0 once it has ended */
    int socket;
    int status; /* for <sys/wait.h> to read, if it ended by itself; otherwise 0 */
};

/* Start it, and wait until it has opened the device and passed the trial run, or until `run_queue`, which may be NULL,
 * is closed. It shares the calling thread's cores, and dies with that thread. On failure it is not running. */
int subprocess_start(struct subprocess *subprocess, struct run_queue *run_queue, struct interleaver_size *size,
                     struct text *warnings, struct error *err);

/* Kill it, if it is running. Its unfinished runs are dropped. */
void subprocess_stop(struct subprocess *subprocess);

struct subprocess_news {
    struct outcome_list finished;
    int slots;
    bool is_lost;         /* the device, so that no more will finish */
    struct text warnings; /* a line each */
    struct error failure; /* of the machine, or empty */
};

/* Give it more runs, or none, and wait a few milliseconds at most for what has finished. Returns false if it has ended,
 * or if `run_queue` was closed, and it is then not running. The caller frees the outcomes and warnings in either case.
 */
bool subprocess_exchange(struct subprocess *subprocess, const struct ranges *runs, struct run_queue *run_queue,
                         struct subprocess_news *news);

/* The child's side. `load` deserializes a study. Returns its exit code. */
int subprocess_serve(int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err));

#endif
