/* The generators of the C library and of gfortran's, which a user's serial model may call without seeding them.
 * For a process that runs one such model, on one thread. */
#ifndef BASE_LIBRARY_RNG_H
#define BASE_LIBRARY_RNG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Find those that a library, or any that came with it, may call. `handle` has just come from dlopen(). Until this
 * finds one, the functions below do nothing. */
void library_rng_find(void *handle);

void library_rng_seed(uint64_t seed);

/* Write their state, and give NULL or why that cannot be done; and read it. */
const char *library_rng_save(FILE *stream);
bool library_rng_load(FILE *stream);

/* Put those whose state lies in a loaded library into one fixed state, so that its other variables can be compared. */
void library_rng_rest(void);

/* False if the model may give random() a state of its own, which the next seeding would write to after its run. */
bool library_rng_can_restart(void);

#endif
