/* HDF5 trusts the parts of a file that have no checksum, such as its heaps of strings, and crashes or spins on a
 * damaged one. While the guard is on, either ends the process with a message and EXIT_INPUT. Main thread only. */
#ifndef IO_RESULTS_CRASH_GUARD_H
#define IO_RESULTS_CRASH_GUARD_H

#include <stdbool.h>

void crash_guard_begin(const char *path);

/* Allow a few more seconds of CPU time, for the next object in the file. */
void crash_guard_renew(void);
/* The same, but so many times as long, for one that is large. */
void crash_guard_allow(int times);

/* After a failure HDF5 may have spoiled memory, so a crash on the way out still gets the message. */
void crash_guard_end(bool has_failed);

#endif
