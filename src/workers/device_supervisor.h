/* Keeping a device's subprocess supplied with runs, and finding by bisection those that crash it. */
#ifndef WORKERS_DEVICE_SUPERVISOR_H
#define WORKERS_DEVICE_SUPERVISOR_H

#include "workers/device_subprocess.h"

/* Work on the calling thread until the run queue closes, or until the device is given up with a warning. Its runs have
 * then been given back, and this returns false. The subprocess is started whenever it is needed and not running, and is
 * left stopped.
 *
 * The run queue must count it as one engine with `*slots` slots. That count is kept true, but a device that is given up
 * is left in it, since a rank with no slots may end the job. */
bool device_supervisor_work(struct device_subprocess *subprocess, struct run_queue *run_queue, int *slots);

/* Whether it ended as it would at a kernel's fault, and not by its own choice or ours. If so, leaves a crash marker. */
bool device_supervisor_note_crash(const struct device_subprocess *subprocess);

#endif
