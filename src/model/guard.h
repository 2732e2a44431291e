/* Surviving a rule that crashes or hangs. Rules are pure: they hold no lock and no memory, so one can be abandoned.
 * A stray write that does not fault cannot be seen, and may harm any run of the process. */
#ifndef MODEL_GUARD_H
#define MODEL_GUARD_H

#include "common/model.h"

struct guard_verdict {
    enum drove_halt halt;
    const char *why; /* of a failure */
};

/* Make a call, from any thread. It is cut short if it has kept the thread busy for half a second or more, and the
 * cancellation is pulled. The cancellation is asked from a signal handler. */
struct guard_verdict guard_call(void (*call)(void *argument), void *argument, struct drove_cancellation cancellation);

#endif
