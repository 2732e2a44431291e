/* The subprocess's side of the subprocess runner. */
#ifndef RUNNER_SUBPROCESS_CHILD_H
#define RUNNER_SUBPROCESS_CHILD_H

#include "run/study.h"

/* The program's one argument, when it is to be such a process. */
#define RUN_SUBPROCESS_ARGUMENT "--run-subprocess"

/* Do runs until the lane has no more. `load` makes a study of what study_serialize() gave. Returns the exit code. */
int run_subprocess_main(int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err));

#endif
