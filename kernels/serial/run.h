/* What a serial model's functions can ask of the run that they are in. */
#ifndef DROVE_SERIAL_RUN_H
#define DROVE_SERIAL_RUN_H

#include "common/model.h"
#include "common/philox.h"
#include "drove/maths.h"

/* A model reads `tick`, and leaves the rest to the functions below. */
typedef struct {
    uint32_t tick; /* that a step reaches, or at which an action fires */
    uint32_t stream;
    uint64_t seed;
    uint32_t names_used; /* a bit for each whose count is of this call */
    uint64_t draws[DROVE_DRAW_NAMES];
    struct drove_cancellation cancellation;
    enum drove_halt halt;
    bool has_refused;
    char *note;
    size_t note_size;
} Run;

/* End this run alone as failed, once the function returns. The first message becomes its note. */
DROVE_INLINE void run_fail(Run *run, const char *message)
{
    if (run->halt == DROVE_HALT_NONE) {
        run->halt = DROVE_HALT_FAILED;
        __builtin_snprintf(run->note, run->note_size, "%s", *message ? message : "the model failed this run");
    }
}

/* For a call that may last seconds. If true, return at once: the run has timed out, or the job is stopping. */
DROVE_INLINE bool run_must_end(Run *run)
{
    if (run->halt == DROVE_HALT_NONE && run->cancellation.is_requested &&
        run->cancellation.is_requested(run->cancellation.context))
        run->halt = DROVE_HALT_CUT_SHORT;
    return run->halt != DROVE_HALT_NONE;
}

/* From an action: say that it did nothing. The run goes on and stays ok, and the first such message is its note. */
DROVE_INLINE void run_refuse(Run *run, const char *message)
{
    if (run->halt == DROVE_HALT_NONE && !run->has_refused)
        __builtin_snprintf(run->note, run->note_size, "an action at tick %u was refused: %s", run->tick, message);
    run->has_refused = true;
}

/* Each name's draws are numbered afresh in each call of the model. So a draw that is added under one name, in one tick
 * or in an action moves no other, and draws under different names may come in any order. */
DROVE_INLINE uint64_t draw_bits(Run *run, int name)
{
    uint32_t at = (uint32_t)name % DROVE_DRAW_NAMES;
    if (at != (uint32_t)name)
        run_fail(run, "a draw's name must be from 0 to 31");
    uint64_t count = run->names_used >> at & 1U ? run->draws[at] : 0;
    run->names_used |= 1U << at;
    run->draws[at] = count + 1;
    struct drove_philox block =
        drove_philox_draw(run->seed, (uint32_t)(count >> 32), run->tick, run->stream + (at << 24), (uint32_t)count);
    return (uint64_t)block.word[1] << 32 | block.word[0];
}

#include "drove/draws.h"

#endif
