/* Making an outcome whole, whichever back end made the run. */
#ifndef RUN_ENDING_H
#define RUN_ENDING_H

#include "measure/sampler.h"
#include "run/outcome.h"
#include "run/study.h"

struct ending {
    enum stop_reason reason;
    enum backend backend;
    uint32_t tick;
    uint64_t effort; /* of one step */
    double wall_s;
};

static inline bool ending_is_cut_short(const struct ending *ending)
{
    return ending->reason == STOP_FAULT || ending->reason == STOP_TIMEOUT;
}

/* Set the status of an outcome whose numbers are whole. If it is not ok, the note comes to say why. */
void ending_judge(const struct ending *ending, const struct study *study, struct sample_flaws flaws,
                  struct outcome *outcome, struct note *note);

/* Fill in how the run went, with a copy of any note. */
void ending_record(const struct ending *ending, const struct note *note, struct outcome *outcome);

#endif
