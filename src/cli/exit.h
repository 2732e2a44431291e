/* How the process ends. */
#ifndef CLI_EXIT_H
#define CLI_EXIT_H

/* From now on, an exit(0) by anyone else, which can only be a model, is an error. */
void exit_guard(void);

_Noreturn void exit_with(int code);

#endif
