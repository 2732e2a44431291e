/* A driver may end the whole process at a kernel's fault: ROCm calls abort(), and PoCL segfaults on one of its threads.
 * A marker beside the results file tells the next job of it. A kill, a signal from another process and a crash that the
 * guard survives leave none. */
#ifndef GPU_CRASH_MARKER_H
#define GPU_CRASH_MARKER_H

#include "run/study.h"

struct crash_marker {
    bool exists;
    bool is_of_study; /* the very one, since the file may not exist yet or may hold another */
    char cause[400];  /* such as "SIGABRT on gfx90a" */
};

/* Say which results file and study the rest of these are about. Once, before any other thread calls them. */
void crash_marker_locate(const char *results_path, const struct study *study);

struct crash_marker crash_marker_read(void);
void crash_marker_remove(void);

/* Leave one now. It is safe in a signal handler, and does nothing if the file cannot be written. */
void crash_marker_write(int signal, const char *devices);

/* Handle crash signals from now on, and name this device among the suspects. Call it on the main thread, once the
 * device is open and before any rule has been called. */
void crash_marker_add_device(const char *name);

/* A crash between these leaves a marker. Several threads may each be between them. */
void crash_marker_arm(void);
void crash_marker_disarm(void);

/* Put the handlers back, where a driver's compiler has replaced them. Does nothing before a device is added. */
void crash_marker_restore_handlers(void);

#endif
