#include "run/run_end.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Summaries pass over what is not finite, so such a run must not look ok. */
static enum status judge_distance(const struct measure *measure, uint32_t end_tick, int64_t missed_tick,
                                  const double *numbers, struct note *note)
{
    if (!measure->observed.form || isfinite(numbers[0]))
        return STATUS_OK;
    if (missed_tick < 0)
        snprintf(note->text, sizeof note->text, "the distance was too large to be finite");
    else
        snprintf(note->text, sizeof note->text, "the program printed no row for tick %u, which [observed] has%s",
                 (unsigned)missed_tick,
                 missed_tick > end_tick ? "; if its last row holds to the end, set ends_early = true" : "");
    return STATUS_NON_FINITE;
}

void run_end_judge(const struct run_end *end, const struct study *study, struct sample_flaws flaws,
                   struct outcome *outcome, struct note *note)
{
    if (end->reason == STOP_FAULT) {
        outcome->status = STATUS_FAILED;
    } else if (end->reason == STOP_TIMEOUT) {
        struct error whole;
        error_describe(&whole, NOWHERE, "timed out at tick %u of %u%s%s", end->tick, study->measure.last_tick,
                       *note->text ? ": " : "", note->text);
        text_fit(note->text, sizeof note->text, whole.text);
        outcome->status = STATUS_TIMED_OUT;
    } else if (flaws.non_finite_stat >= 0) {
        snprintf(note->text, sizeof note->text, "%.100s was not finite at tick %u",
                 study->measure.stats[flaws.non_finite_stat].name, flaws.non_finite_tick);
        outcome->status = STATUS_NON_FINITE;
    } else {
        outcome->status =
            (uint8_t)judge_distance(&study->measure, end->tick, flaws.missed_tick, outcome->numbers, note);
    }
}

void run_end_record(const struct run_end *end, const struct note *note, struct outcome *outcome)
{
    outcome->stop_reason = (uint8_t)end->reason;
    outcome->backend = (uint8_t)end->backend;
    outcome->ticks = end->tick;
    outcome->wall_ms = end->wall_s * 1e3;
    outcome->weight = (float)end->effort * ((float)end->tick + 1);
    outcome->note = note->text[0] ? strdup(note->text) : NULL;
}
