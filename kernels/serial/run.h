/* What a serial model's functions can ask of the run that they are in. */
#ifndef SERIAL_RUN_H
#define SERIAL_RUN_H

#include "drove/maths.h"
#include "drove/model.h"
#include "drove/philox.h"

/* A model reads `tick`, and leaves the rest to the functions below. */
typedef struct {
    uint32_t tick; /* that a step reaches, or at which an action fires */
    uint32_t stream;
    uint64_t seed;
    uint32_t names_used; /* a bit for each whose count is of this call */
    uint64_t draws[DRAW_NAMES];
    struct cancellation cancellation;
    enum halt halt;
    bool has_refused;
    char *note;
    size_t note_size;
} Run;

/* End this run alone as failed, once the function returns. The first message becomes its note. */
INLINE void run_fail(Run *run, const char *message)
{
    if (run->halt == HALT_NONE) {
        run->halt = HALT_FAILED;
        __builtin_snprintf(run->note, run->note_size, "%s", *message ? message : "the model failed this run");
    }
}

/* For a call that may last seconds. If true, return at once: the run has timed out, or the job is stopping. */
INLINE bool run_must_end(Run *run)
{
    if (run->halt == HALT_NONE && run->cancellation.is_requested &&
        run->cancellation.is_requested(run->cancellation.holder))
        run->halt = HALT_CUT_SHORT;
    return run->halt != HALT_NONE;
}

/* From an action: say that it did nothing. The run goes on and stays ok, and the first such message is its note. */
INLINE void run_refuse(Run *run, const char *message)
{
    if (run->halt == HALT_NONE && !run->has_refused)
        __builtin_snprintf(run->note, run->note_size, "an action at tick %u was refused: %s", run->tick, message);
    run->has_refused = true;
}

/* Each name's draws are numbered afresh in each call of the model. So a draw that is added under one name, in one tick
 * or in an action moves no other, and draws under different names may come in any order. */
INLINE uint64_t draw_bits(Run *run, int name)
{
    uint32_t at = (uint32_t)name % DRAW_NAMES;
    if (at != (uint32_t)name)
        run_fail(run, "a draw's name must be from 0 to 31");
    uint64_t count = run->names_used >> at & 1U ? run->draws[at] : 0;
    run->names_used |= 1U << at;
    run->draws[at] = count + 1;
    struct philox block =
        philox_draw(run->seed, (uint32_t)(count >> 32), run->tick, run->stream + (at << 24), (uint32_t)count);
    return (uint64_t)block.word[1] << 32 | block.word[0];
}

#include "drove/draws.h"

#endif
