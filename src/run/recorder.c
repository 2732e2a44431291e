#include "run/recorder.h"

#include "run/run_end.h"

#include <stdlib.h>

void recorder_init(struct recorder *recorder, const struct study *study)
{
    recorder->study = study;
    recorder->config = UINT64_MAX;
    recorder->outcome = NULL;
    sampler_init(&recorder->sampler, &study->measure);
}

void recorder_free(struct recorder *recorder)
{
    outcome_destroy(recorder->outcome);
    sampler_free(&recorder->sampler);
}

int recorder_begin(struct recorder *recorder, uint64_t run, struct error *err)
{
    const struct study *study = recorder->study;
    uint64_t config = run / study->plan.replicates;
    if (config != recorder->config)
        plan_config(&study->plan, config, recorder->values);
    recorder->config = config;
    recorder->replicate = plan_replicate(&study->plan, run);
    recorder->note.text[0] = recorder->snapshot_note.text[0] = 0;
    if (recorder->outcome)
        free(recorder->outcome->snapshots);
    if (!recorder->outcome && !(recorder->outcome = malloc(outcome_size(&study->measure))))
        return study_out_of_memory(study, err);
    *recorder->outcome = (struct outcome){.run = run, .seed = plan_seed(&study->plan, config, recorder->replicate)};
    sampler_begin(&recorder->sampler, recorder->outcome->numbers);
    return 0;
}

uint64_t recorder_effort(const struct recorder *recorder)
{
    const struct study *study = recorder->study;
    return kind_of(study->model)->effort(study->model, study->inputs, recorder->values);
}

struct outcome *recorder_end(struct recorder *recorder, enum stop_reason reason, uint32_t tick, double wall_s)
{
    struct run_end end = {reason, BACKEND_CPU, tick, recorder_effort(recorder), wall_s};
    struct outcome *outcome = recorder->outcome;
    recorder->outcome = NULL;
    sampler_end(&recorder->sampler, run_end_is_cut_short(&end));
    run_end_judge(&end, recorder->study, recorder->sampler.flaws, outcome, &recorder->note);
    run_end_record(&end, *recorder->note.text ? &recorder->note : &recorder->snapshot_note, outcome);
    return outcome;
}
