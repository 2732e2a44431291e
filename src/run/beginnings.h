/* Shared beginnings. Runs with one seed whose configs differ only in their actions are the same run until the first
 * action that differs. So a run leaves a copy of itself in memory just before each action that varies, and later runs
 * of this process start from the latest copy that they agree with. The first copy of a long run also goes in the folder
 * of checkpoints, for other ranks. No bit of a result changes. */
#ifndef RUN_BEGINNINGS_H
#define RUN_BEGINNINGS_H

#include "run/checkpoint.h"

/* NULL if the study's runs cannot share. It holds at most `spare_bytes`, and is safe from any thread. If each of so
 * many `lanes` has a subprocess, it holds nothing itself, and each of those may hold the share that the third call
 * gives. */
struct beginnings *beginnings_create(const struct study *study, uint64_t spare_bytes, int lanes);
void beginnings_destroy(struct beginnings *beginnings);
uint64_t beginnings_share_bytes(const struct beginnings *beginnings);

/* Before any run, in a job with several ranks and so many lanes in all. Accepts NULL. */
void beginnings_use_folder(struct beginnings *beginnings, uint64_t all_lanes);

/* The rest are for a stepper whose study has them. */

/* Load a copy into the run that the stepper has opened. If it is refused, the run must be opened again. */
enum checkpoint_load beginnings_load(struct stepper *stepper);

/* The first tick from `earliest` on after which other runs may part from this one, or UINT64_MAX. */
uint64_t beginnings_next_tick(const struct stepper *stepper, uint64_t earliest);

/* Keep a copy of a run that rests at such a tick, if that is likely to pay. */
void beginnings_offer(struct stepper *stepper);

#endif
