/* The commands. Each returns its exit code, and main() prints `err` if that has been given a text. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "base/names.h"
#include "cli/options.h"
#include "mpi/comm.h"

/* A row of main()'s table, which also gives help, the man page and completion. In `usage`, " | " parts a command's
 * forms, and each begins with its operands. */
struct command_row {
    const char *name, *usage, *about;
    int fewest_operands, most_operands;
    unsigned groups;
    struct {
        int (*alone)(const struct arguments *arguments, struct error *err);
        int (*on_all)(const struct comm *comm, struct arguments *arguments, struct error *err);
    } run;
    const char *examples;
};

/* Collective. */
int command_run(const struct comm *comm, struct arguments *arguments, struct error *err);
int command_devices(const struct comm *comm, struct arguments *arguments, struct error *err);

int command_plan(const struct arguments *arguments, struct error *err);
int command_models(const struct arguments *arguments, struct error *err);
int command_show(const struct arguments *arguments, struct error *err);
int command_export(const struct arguments *arguments, struct error *err);
int command_plot(const struct arguments *arguments, struct error *err);
int command_diff(const struct arguments *arguments, struct error *err);
int command_merge(const struct arguments *arguments, struct error *err);
int command_compact(const struct arguments *arguments, struct error *err);
int command_replay(const struct arguments *arguments, struct error *err);
int command_model(const struct arguments *arguments, struct error *err);
int command_load(const struct arguments *arguments, struct error *err);

#endif
