/* Shared beginnings. Runs with one seed whose configs differ only in their actions are the same run until the first
 * action that differs. So a run leaves a copy of itself in memory just before each action that varies, and later runs
 * of this process start from the latest copy that they agree with. No bit of a result changes. */
#ifndef RUN_BEGINNINGS_H
#define RUN_BEGINNINGS_H

#include "run/stepper.h"

/* NULL if the study's runs cannot share. It holds at most `spare_bytes`, and is safe from any thread. If each of so
 * many `lanes` has a subprocess, it holds nothing itself, and each of those may hold the share that the third call
 * gives. */
struct beginnings *beginnings_create(const struct study *study, uint64_t spare_bytes, int lanes);
void beginnings_destroy(struct beginnings *beginnings);
uint64_t beginnings_share_bytes(const struct beginnings *beginnings);

/* The rest are for a stepper whose study has them. */

/* Load a copy into the run that the stepper has opened. After a failure to load, the run must be opened again. */
enum beginning { BEGINNING_NONE, BEGINNING_LOADED, BEGINNING_FAILED };
enum beginning beginnings_load(struct stepper *stepper);

/* The first tick from `earliest` on after which other runs may part from this one, or UINT64_MAX. */
uint64_t beginnings_next_tick(const struct stepper *stepper, uint64_t earliest);

/* Keep a copy of a run that rests at such a tick, if that is likely to pay. */
void beginnings_offer(struct stepper *stepper);

#endif
