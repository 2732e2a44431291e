/* Telling an existing program's real failures from an outage, such as a full disk or a licence server that is down.
 *
 * A rank holds its failed runs back, unsaved, until a run that began after them has succeeded. If too many gather, or
 * the job can get no further without them, a lane makes a check: a run whose result is thrown away. That is one that
 * has succeeded before, or else one from elsewhere in the study. If a check succeeds the failures are real, and are
 * saved. If the checks fail too the job stops, and the runs that were held stay pending. So when and where the checks
 * are made changes no result.
 *
 * A sweep can do its failed runs again later, so it makes no check for its last few. Every call is safe from any
 * thread.
 */
#ifndef CPU_OUTAGE_H
#define CPU_OUTAGE_H

#include "base/parcel.h"
#include "run/run_queue.h"
#include "runner/runner.h"

struct outage_watch;

/* NULL if the study never stops for failures. `runs_folder` may be NULL. */
struct outage_watch *outage_watch_create(const struct study *study, struct run_queue *run_queue,
                                         const char *runs_folder);
/* Once the lanes have ended. What it still holds is dropped. */
void outage_watch_destroy(struct outage_watch *watch);

/* For lanes. Times are on clock_seconds(). */
void outage_watch_note_start(struct outage_watch *watch, double now);
/* Returns true if it has taken the outcome, to deliver in its own time. */
bool outage_watch_take(struct outage_watch *watch, struct outcome *outcome, double began);
/* If this returns true, the caller must make the check. */
bool outage_watch_claim_check(struct outage_watch *watch);
/* The run is given the site and the sign of a stop that `like` has. An error is the job's. */
int outage_watch_check(struct outage_watch *watch, const struct runner *like, double timeout_s, struct error *err);

/* For the main thread, at each beat. `is_dry` says that there is a free slot and no run for it. */
void outage_watch_poll(struct outage_watch *watch, bool is_dry, uint64_t held_by_all);

/* A run that has succeeded, as bytes for another rank: its id, and then its proposal if the study is a search. The
 * first adds nothing if none is known. */
bool outage_watch_knows_good_run(struct outage_watch *watch);
void outage_watch_write_good_run(struct outage_watch *watch, struct text *bytes);
void outage_watch_learn_good_run(struct outage_watch *watch, const char *bytes);

/* Whether the job must stop. If no run has ever succeeded, that waits for those in progress on any rank. */
bool outage_watch_wants_stop(struct outage_watch *watch, bool is_any_running);
/* Add a line that says why, or nothing if this rank has seen no outage. */
void outage_watch_explain(struct outage_watch *watch, struct text *line);

#endif
