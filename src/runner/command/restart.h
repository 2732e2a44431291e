/* Carrying a program's own checkpoint from one job to the next: its whole folder, and what it has printed so far.
 * They go in the study's folder of checkpoints, and like all that is there they are only a cache. */
#ifndef RUNNER_COMMAND_RESTART_H
#define RUNNER_COMMAND_RESTART_H

#include "runner/command/attempt.h"

/* Whether the study's runs are signalled and saved when the job stops. */
bool restart_is_possible(const struct command *command);

/* Whether a run has a checkpoint that was made under its present values and files. If so, sets the time that it had. */
bool restart_find(const struct command *command, uint64_t run, double *earlier_s);

/* Put that checkpoint in the attempt's new folder, which is the working one. Returns false if it is damaged. */
bool restart_restore(struct attempt *attempt, uint64_t run);

/* Save an attempt whose program has been ended, in place of any earlier checkpoint. */
void restart_save(struct attempt *attempt, uint64_t run, double worked_s);

void restart_discard(const struct command *command, uint64_t run);

/* The program's table, after the rows that it wrote before it was restarted, unless it starts with those. */
const char *restart_join_table(struct attempt *attempt, const char *table);

#endif
