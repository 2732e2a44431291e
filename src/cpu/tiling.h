/* One run, stepped in tiles. Each is a task that waits for its neighbours alone; or, if all meet, a team steps them.
 * The task that cut the run is its owner: it is woken as ticks complete, takes their samples in order, and says how far
 * the tiles may go. All these calls are its own. */
#ifndef CPU_TILING_H
#define CPU_TILING_H

#include "executor/task.h"
#include "run/stepper.h"

/* Tiles go at most this many ticks past the stepper's cursor, and never past a sample that could stop the run. */
enum { TILING_LEAD = 8 };

struct tiling;

/* How many tiles a run should be in, or 1 to keep it whole. A tick costs `tick_s` of one core's time, and `runs` share
 * `workers`. The answer stays at `present` unless it would change much; that is 0 for a loop that is done once. */
int tiling_choose(int present, int most, double tick_s, int workers, int runs);

/* Cut a run that rests with its tick complete into 2 or more tiles. They do not move until the horizon is extended. */
struct tiling *tiling_cut(struct executor *executor, int workers, struct stepper *stepper, int count);

/* Move the stepper's cursor over the ticks that every tile has completed. Returns why the run ended, or STOP_NONE.
 * If the cursor moved, `tick_s` becomes what its latest tick cost all the tiles together. */
enum stop_reason tiling_catch_up(struct tiling *tiling, double *tick_s);

/* Move the horizon, the tick that no tile may pass, ahead of the cursor. The longer a tick lasts on the clock, the
 * fewer ticks ahead they may go. */
void tiling_extend_horizon(struct tiling *tiling, double tick_wall_s);

/* Whether every tile is at the cursor and may go no further. That comes about once the horizon stays where it is. */
bool tiling_is_paused(const struct tiling *tiling);

/* End the tiles' tasks. Returns false until they have ended, and the caller is then woken to ask again. */
bool tiling_end_tasks(struct tiling *tiling);

/* Once those tasks have ended, or once the executor has stopped. If the tiles were paused, the stepper's world is whole
 * again. */
void tiling_destroy(struct tiling *tiling);

#endif
