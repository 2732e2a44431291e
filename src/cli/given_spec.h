/* The spec that a command line gives: a file, or a model's name and options. */
#ifndef CLI_GIVEN_SPEC_H
#define CLI_GIVEN_SPEC_H

#include "cli/options.h"
#include "io/spec/spec.h"
#include "mpi/comm.h"

/* Set the `root` and `path` of a zeroed source. The tree is kept in the arena. */
int given_spec_read(const struct arguments *arguments, struct arena *arena, struct spec_source *source,
                    struct error *err);

/* Collective. The same on rank 0 alone, once every rank is known to have been given the same study. */
int given_spec_read_once(const struct comm *comm, struct arguments *arguments, struct spec_source *source,
                         struct error *err);

#endif
