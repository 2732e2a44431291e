/* How a run ended, and what that makes of its outcome, whichever back end made the run. */
#ifndef RUN_RUN_END_H
#define RUN_RUN_END_H

#include "measure/sampler.h"
#include "run/outcome.h"
#include "run/study.h"

struct run_end {
    enum stop_reason reason;
    enum backend backend;
    uint32_t tick;
    uint64_t effort; /* of one step */
    double wall_s;
};

static inline bool run_end_is_cut_short(const struct run_end *end)
{
    return end->reason == STOP_FAULT || end->reason == STOP_TIMEOUT;
}

/* Set the status of an outcome whose numbers are whole. If it is not ok, the note comes to say why. */
void run_end_judge(const struct run_end *end, const struct study *study, struct sample_flaws flaws,
                   struct outcome *outcome, struct note *note);

/* Fill in how the run went, with a copy of any note. */
void run_end_record(const struct run_end *end, const struct note *note, struct outcome *outcome);

#endif
