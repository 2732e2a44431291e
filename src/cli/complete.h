/* `drove --complete WORD...`, which jobs/packaging/drove.bash asks at each Tab. It reads no file and compiles nothing.
 */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli/commands.h"

/* `words` are those after the program's name, up to the one being typed, and end in NULL. Prints a line for each way
 * to go on: "word TEXT", "stem TEXT" for one that more must follow, "file ENDING" (which may be empty), or "folder". */
void complete_print(const struct command_row *commands, int count, char *const *words);

#endif
