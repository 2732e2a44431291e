/* What a job does when its file has lost its name. */
#ifndef JOB_RESCUE_H
#define JOB_RESCUE_H

#include "base/error.h"

/* For rank 0, once no rank is writing. `descriptor` is the file that was called `out`. Finds its new name, or else
 * copies it to one, and says so in `err`. Returns EXIT_MACHINE. */
int rescue_results(int descriptor, const char *out, struct error *err);

#endif
