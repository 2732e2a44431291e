/* For a study of an existing program: what its runs need of a node, and what each lane is given. */
#ifndef WORKERS_PROGRAM_SITES_H
#define WORKERS_PROGRAM_SITES_H

#include "runner/site.h"
#include "workers/rank_placement.h"

/* Zeroed for a model of another kind, and for a program that asks for nothing. */
struct run_needs program_needs(const struct study *study);

/* One for each of the placement's workers, with no folder yet. */
struct run_site *program_sites_create(const struct rank_placement *share, int count, bool pins, struct arena *arena);

#endif
