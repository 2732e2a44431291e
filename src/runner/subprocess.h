/* A child process that does a lane's runs, so that a crash or a hang in a user's code fails only its run.
 * It is this same program, started afresh, and it serves one run after another. */
#ifndef RUNNER_SUBPROCESS_H
#define RUNNER_SUBPROCESS_H

#include "run/outcome.h"
#include "run/study.h"

/* The program's one argument, when it is to be a deputy. */
#define DEPUTY_ARGUMENT "--deputy"

struct deputy;

/* Start one, unless `*out` is still alive. It shares the calling thread's cores, and dies with that thread. */
int deputy_summon(const struct study *study, struct deputy **out, struct error *err);
void deputy_dismiss(struct deputy *deputy);

/* Have it share the calling thread's cores from now on. */
void deputy_follow(const struct deputy *deputy);

/* Have it do the run that `outcome` names, and wait. Returns whether it answered, and so filled in the outcome, whose
 * note is then in `note`. If not, it is dead, and only the outcome's stop_reason and ticks have been set. */
bool deputy_run(struct deputy *deputy, struct drove_cancellation cancellation, struct outcome *outcome,
                struct note *note);

/* The child's side. `load` deserializes a study. Returns its exit code. */
int deputy_serve(int (*load)(struct bytes serialized, struct study *study, struct error *err));

#endif
