#ifndef IO_SPEC_WORKER_NAME_H
#define IO_SPEC_WORKER_NAME_H

#include <stdbool.h>

/* Whether the value of a spec's `model` is a worker's, or is meant to be. */
bool worker_is_named(const char *model);

#endif
