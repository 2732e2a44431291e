/* What a lane and its subprocess must see at a moment when no message can be sent: in the middle of a step, or after a
 * crash. Each maps it from a descriptor. It starts with four 32-bit integers, in the machine's own byte order. */
#ifndef RUNNER_SUBPROCESS_SHARED_PAGE_H
#define RUNNER_SUBPROCESS_SHARED_PAGE_H

#include "runner/messages/channel.h"
#include "runner/subprocess/checkpoints.h"

#include <stdatomic.h>

enum { SHARED_PAGE_DESCRIPTOR = CHANNEL_DESCRIPTOR + 1, SHARED_DATA_DESCRIPTOR };

/* Why a run must end. */
enum { END_OF_TIME = 1, END_OF_JOB };

struct shared_page {
    _Atomic uint32_t must_end;         /* from the lane: why the run is cancelled, or 0 */
    _Atomic uint32_t tick;             /* from the subprocess: the latest that is complete */
    _Atomic uint32_t fork_has_replied; /* from a run's fork, to the subprocess */
    _Atomic uint32_t has_data;         /* from the lane: the model's data are at SHARED_DATA_DESCRIPTOR */
    struct checkpoint_news checkpoints;
};

#endif
