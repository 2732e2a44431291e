/* OpenCL cannot cancel a command or bound a wait, so a device that hangs would hold its job until the allocation ends.
 * The watchdog ends the process instead, with exit code 1. That is as safe as any kill. */
#ifndef GPU_WATCHDOG_H
#define GPU_WATCHDOG_H

#include "base/error.h"

/* Once, before any driver is called. Without it nothing is watched. Fails only for a bad DROVE_DEVICE_TIMEOUT. */
int watchdog_start(struct error *err);

/* Between these, the calling thread depends on `name`, which must last that long. They do not nest.
 * The first also takes the crash signals back from a compiler that has run since, so call it before a trial run. */
void watchdog_begin(const char *name);
void watchdog_end(void);

/* The first says that it has made progress. After the second it does not depend on the device, until the first again.
 */
void watchdog_feed(void);
void watchdog_pause(void);

#endif
