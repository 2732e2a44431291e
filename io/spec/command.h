/* The [command] table of a spec. */
#ifndef IO_SPEC_COMMAND_H
#define IO_SPEC_COMMAND_H

#include "base/tree.h"
#include "runner/command/command.h"

/* Make the spec's [command] table the study's model. */
int command_read(const struct node *root, struct study *study, struct error *err);
void command_write(const struct study *study, struct text *out);

/* Whether the spec says nothing of ticks, so that its program may have no time in it. */
bool command_may_lack_time(const struct node *root, const struct study *study);

/* Whether its program and its launcher are there, if those are the same for every run. */
int command_check_programs(const struct node *table, const struct command *command, struct error *err);

/* Once the plan is finished: whether each parameter that it varies reaches the program. */
int command_check_plan(struct study *study, struct error *err);

#endif
