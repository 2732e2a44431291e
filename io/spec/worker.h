/* A model that a worker runs: `model = "sim.py:simulate"` and its like, and the [worker] table. */
#ifndef IO_SPEC_WORKER_H
#define IO_SPEC_WORKER_H

#include "io/spec/command_keys.h"
#include "io/spec/worker_name.h"
#include "runner/worker/worker.h"

/* Make it the model of a study that has its folder. If the source allows, the worker is started, and what the spec does
 * not say of its parameters and stats is found out. A resolved spec says it all. */
int worker_read(const struct spec_source *source, struct study *study, struct error *err);

/* Once the plan is finished. */
int worker_check_plan(const struct study *study, struct error *err);

/* The keys that a worker has in place of a command's argv. */
void worker_write_program(const struct command *command, struct text *out);

/* The parts of worker_read() that have files of their own. */

/* The values that a spec gives to one parameter. */
struct given_values {
    const char *name;
    const char *first, *last; /* NULL if there are none */
    struct node *words;       /* a list of the different ones, up to one more than a choice may have */
    bool has_text, has_number, has_real;
    enum spelling derived;   /* what sort of number [derive] gives it, or 0 */
    const struct node *span; /* a range that a design or a search samples, or NULL */
};

/* Fill zeroed values, each of which has its name. */
void worker_find_values(const struct spec_source *source, struct arena *arena, struct given_values *given, int count);
void worker_add_value(struct given_values *given, const char *text, enum spelling spelling, struct arena *arena);

/* Add `params` to `table`: those that it declares and those of the greeting, each in full. */
int worker_complete_params(const struct spec_source *source, const struct node *greeting, struct study *study,
                           struct node *table, struct error *err);

/* Add `stats` to `table`, from a trial run. */
int worker_find_stats(const struct spec_source *source, struct worker_process *process, struct study *study,
                      struct node *table, struct error *err);

/* Describe an attempt that failed while the spec was being read, and show the end of what the worker printed. */
int worker_refuse(const struct attempt *attempt, const char *what, struct place place, struct error *err);

#endif
