/* Starting other programs. This never forks, which MPI's network drivers may not survive. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/text.h"

#include <stdbool.h>
#include <sys/types.h>

enum { PROCESS_DESCRIPTORS = 6 };

#define THIS_PROGRAM "/proc/self/exe"

struct process_options {
    const char *const *words;       /* ending in NULL; the first is looked for on the PATH */
    const char *const *environment; /* or NULL for this process's own */
    /* What it gets as each descriptor from 1 on, where that is above 0. Its standard input is empty. */
    int descriptors[PROCESS_DESCRIPTORS];
    bool has_own_group;
    bool keeps_signals_blocked; /* that this thread has blocked */
};

/* Returns 0 or an errno. */
int process_start(const struct process_options *options, pid_t *child);

/* For a child to call first, since MPI and HDF5 leave their descriptors open across exec. */
void process_close_inherited(int highest_kept);

/* Put its threads on the calling thread's cores, as if this thread had started it. */
void process_bring_here(pid_t child);

/* It can still be waited for. */
bool process_has_ended(pid_t child);

/* Keep the calling thread, and all that it starts, to a list of CPUs such as "0-3,8". */
void process_pin_thread(const char *list);

/* Returns its status, for <sys/wait.h> to read. */
int process_wait(pid_t child);

/* Such as "exit code 3" or "signal 11 (Segmentation fault)". */
struct process_end {
    char text[80];
};

struct process_end process_describe(int status);

/* Whether process_start() would find it, and where. `path` starts empty. */
bool process_find(const char *program, struct text *path);
bool process_can_start(const char *program);

#endif
