/* The options of `run` and `plan` that never change a result. Each rank reads its own. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "cli/options.h"
#include "mpi/coordinator/policy.h"
#include "plan/shard.h"
#include "workers/workers.h"

struct settings {
    const char *out;                          /* or NULL */
    const struct option_given *trace, *watch; /* or NULL */
    enum policy policy;
    struct shard shard;
    bool resume, retry_failed, overwrite, quiet;
    bool has_time; /* no option, but what a command's first runs have shown */
    double save_every_s, time_limit_s;
    struct workers_options options;
    bool concurrent_given; /* so that --concurrent auto can overrule a spec's number */
};

/* What --backend takes, in the order of enum workers_backend. */
struct names settings_backend_names(void);

/* For one of `ranks` ranks, or with 0 of those for no job in particular. */
int settings_read(struct settings *settings, const struct arguments *arguments, int rank, int ranks, struct error *err);

/* The index of the reducer that --watch names, or -1 without that option. A stat alone means its final value. */
int settings_find_watched(const struct settings *settings, const struct measure *measure, int *reducer,
                          struct error *err);

/* Take from the spec what the options left unsaid, and refuse those that the study cannot have. */
int settings_fit(struct settings *settings, const struct study *study, struct error *err);

#endif
