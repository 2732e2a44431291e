/* A child process that drives one device, so that a driver which aborts ends only that process. It has a run queue and
 * an interleaver of its own. runner/messages/protocol.h says what passes between it and the rank. */
#ifndef WORKERS_DEVICE_SUBPROCESS_H
#define WORKERS_DEVICE_SUBPROCESS_H

#include "gpu/interleaver.h"
#include "model/isa.h"
#include "runner/messages/channel.h"

/* The program's one argument, when it is to be such a process. */
#define DEVICE_SUBPROCESS_ARGUMENT "--device-subprocess"

/* What these point to must outlive the subprocess. */
struct device_subprocess_options {
    const struct study *study;
    enum isa isa;
    const struct device_info *info;
    const struct interleaver_options *interleaver;
};

/* A zeroed one is not running. One that sends a damaged message is killed, and so counts as having crashed. */
struct device_subprocess {
    struct device_subprocess_options options;
    pid_t child; /* 0 once it has ended */
    struct channel channel;
    int status; /* for <sys/wait.h> to read, unless it was stopped; then 0 */
};

/* Start it, and wait until it has opened the device and passed the trial run, or until `run_queue`, which may be NULL,
 * is closed. It shares the calling thread's cores, and dies with that thread. On failure it is not running. */
int device_subprocess_start(struct device_subprocess *subprocess, struct run_queue *run_queue,
                            struct interleaver_size *size, struct text *warnings, struct error *err);

/* Kill it, if it is running. Its unfinished runs are dropped. */
void device_subprocess_stop(struct device_subprocess *subprocess);

struct device_report {
    struct outcome_list finished;
    int slots;
    bool is_lost;         /* the device, so that no more will finish */
    struct text warnings; /* a line each */
    struct error failure; /* of the machine, or empty */
};

/* Give it more runs, or none, and wait a few milliseconds at most for what has finished. Returns false if it has ended,
 * or if `run_queue` was closed, and it is then not running. The caller frees the outcomes and warnings in either case.
 */
bool device_subprocess_exchange(struct device_subprocess *subprocess, const struct ranges *runs,
                                struct run_queue *run_queue, struct device_report *report);

/* The child's side. `load` makes a study of what study_serialize() gave. Returns its exit code. */
int device_subprocess_main(int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err));

#endif
