/* The API of a serial model: any C, stepped on one CPU thread. docs/reference/serial-models.md is the guide.
 *
 * A model defines ABOUT and STATS, and optionally PARAMS and ACTIONS, includes this header, defines `struct State`,
 * and then writes the functions below. Each action is a function of the same form as step().
 * A built-in model's runs go on many threads at once, so all that it changes must be in the State. */
#ifndef DROVE_SERIAL_H
#define DROVE_SERIAL_H

#define DROVE_KIND_PARAMS

#include "drove/declare.h"
#include "serial/run.h"

typedef struct State State;

/* `state` starts as zeros, and becomes tick 0. */
static void create(const Params *p, State *state, Run *run);

static void step(const Params *p, State *state, Run *run);

/* Must change nothing, or sampling would change the run. */
static void measure(const Params *p, const State *state, Stats *stats);

/* Called once after each create(), also if that failed the run. */
static void destroy(State *state);

/* A run in progress can be saved if the model defines STATE_HAS_NO_POINTERS, or else this. Each of the two functions
 * returns whether it succeeded. */
#ifdef STATE_HAS_SAVE_AND_LOAD
#include <stdio.h>

/* Write all that has changed since create(), and change nothing. */
static bool save(const Params *p, const State *state, FILE *file);

/* Read just that, into a state that create() has made for the same run. */
static bool load(const Params *p, State *state, FILE *file);
#endif

#endif
