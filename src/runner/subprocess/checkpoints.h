/* A subprocess reads and writes its runs' checkpoints itself. It and its lane keep each other informed through their
 * shared page, since no message can be sent in the middle of a run. */
#ifndef RUNNER_SUBPROCESS_CHECKPOINTS_H
#define RUNNER_SUBPROCESS_CHECKPOINTS_H

#include "run/checkpoint_folder.h"
#include "runner/runner.h"

/* A zeroed one has no news. */
struct checkpoint_news {
    _Atomic uint32_t has_checkpoint, job_is_stopping; /* from the lane */
    /* From the subprocess. The lane clears the time of a save, and the flag of a warning, when it has taken them. */
    _Atomic uint32_t is_saving, has_warning;
    _Atomic double earlier_s, saving_s;
    struct checkpoint_tally tally;
    char warning[256];
};

/* The lane's side: before it sends a run, and then now and again until it has the reply, and once more. The second
 * returns whether a checkpoint is being written. */
void checkpoint_news_begin(struct checkpoint_news *news, struct runner *runner, uint64_t run);
bool checkpoint_news_exchange(struct checkpoint_news *news, struct runner *runner, uint64_t run);

/* The subprocess's side. Give its study a folder, unless the options have no results file. */
void checkpoint_news_open(struct checkpoint_news *news, struct study *study, struct checkpoint_options options);
/* Begin a run, from its checkpoint if it has one. */
int checkpoint_news_begin_run(struct checkpoint_news *news, struct runner *runner, uint64_t run, bool *started,
                              struct error *err);
/* Between two steps: save the run if it is time to. Returns false if the job is stopping. */
bool checkpoint_news_rest(struct checkpoint_news *news, struct stepper *stepper);

#endif
