#include "job/checkpoints.h"

#include "base/hash.h"
#include "base/number.h"
#include "io/results/disk.h"
#include "io/results/write.h"
#include "model/rule.h"
#include "run/beginnings.h"
#include "run/checkpoint_folder.h"

#include <stdlib.h>
#include <unistd.h>

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* It leaves out the lines that only say which runs there are, so that a study can grow. The first line has a hash of
 * the model's text, with its comments. */
static uint64_t hash_of_spec(const char *resolved)
{
    uint64_t hash = 0;
    for (const char *line = strchrnul(resolved, '\n'), *end; *line; line = end) {
        end = strchrnul(line + 1, '\n');
        if (starts_with(line, "\n[[block]]") || starts_with(line, "\n[search]"))
            break;
        if (!starts_with(line, "\nreplicates = "))
            hash = hash_bytes(hash, line, (size_t)(end - line));
    }
    return hash;
}

/* Rank 0's, since it alone knows what a model was built with. */
static uint64_t identity_of(const struct study *study)
{
    uint64_t hash = hash_of_spec(text_string(&study->resolved));
    if (study->entry->source)
        hash = drove_hash_mix(hash) + rule_hash(study->entry->source);
    hash = hash_bytes(hash, study->build_deps.chars, study->build_deps.length);
    for (int at = 0; study->depends && at < study->depends->count; at++)
        if (study->depends->items[at].role != ROLE_OUTPUT)
            hash = drove_hash_mix(hash) + study->depends->items[at].hash;
    return hash;
}

/* Rank 0's. */
static int sweep(const struct job *job, struct results *results, bool keeps_pending, struct text *kept,
                 struct error *err)
{
    const struct checkpoint_folder *folder = job->study->checkpoints;
    struct ranges pending = {0};
    if (access(folder->path.chars, F_OK) != 0)
        return 0;
    int rc = keeps_pending ? results_find_runs(results, 1U << STATUS_PENDING, &pending, err) : 0;
    if (rc == 0)
        checkpoint_folder_sweep(folder, &pending, kept);
    if (kept->length)
        qsort(kept->chars, kept->length / sizeof(uint64_t), sizeof(uint64_t), number_order_counts);
    ranges_free(&pending);
    return rc;
}

int job_open_checkpoints(struct job *job, struct results *results, struct error *err)
{
    struct study *study = job->study;
    struct text kept = {0};
    /* A model may change the working folder. */
    char *absolute = realpath(results->name, NULL);
    if (absolute && job->target.draft)
        absolute[strlen(absolute) - strlen(DRAFT_ENDING)] = 0;
    struct checkpoint_options options = {.results = absolute ? absolute : job->target.path.chars,
                                         .identity = job->comm->rank ? 0 : identity_of(study),
                                         .every_s = job->options.save_every_s,
                                         .run_bytes = study_run_memory(study),
                                         .warn = job->listener->warn_of_rank};
    comm_broadcast(&options.identity, sizeof options.identity);
    study->checkpoints = checkpoint_folder_create(&study->plan, &options);
    free(absolute);
    /* A copy that is being made takes more than its final size. */
    study->beginnings =
        beginnings_create(study, workers_spare_memory(job->workers) / 4, workers_capacity(job->workers).engines);
    if (job->comm->size > 1)
        beginnings_use_folder(study->beginnings, comm_sum((uint64_t)workers_capacity(job->workers).engines));
    results->raw.make_room = checkpoint_folder_make_room;
    results->raw.context = study->checkpoints;
    int rc = job->comm->rank ? 0 : sweep(job, results, job->target.resumes, &kept, err);
    comm_broadcast_text(job->comm, &kept);
    for (size_t at = 0; at < kept.length / sizeof(uint64_t); at++)
        checkpoint_folder_add(study->checkpoints, ((const uint64_t *)kept.chars)[at]);
    text_free(&kept);
    return comm_agree(job->comm, rc, err);
}

void job_remove_checkpoints(const struct job *job)
{
    struct checkpoint_folder *folder =
        checkpoint_folder_create(&job->study->plan, &(struct checkpoint_options){.results = job->target.path.chars});
    checkpoint_folder_sweep(folder, NULL, NULL);
    checkpoint_folder_destroy(folder);
}

/* Rank 0's. If the statuses cannot be read, the next job sweeps. */
static uint64_t count_saved_runs(const struct job *job, struct results *results)
{
    struct text kept = {0};
    struct error unused;
    uint64_t count = 0;
    sweep(job, results, true, &kept, &unused);
    const uint64_t *runs = (const uint64_t *)kept.chars;
    for (size_t at = 0; at < kept.length / sizeof *runs; at++)
        count += at == 0 || runs[at] != runs[at - 1];
    text_free(&kept);
    return count;
}

void job_close_checkpoints(struct job *job, struct results *results, int ending)
{
    const struct checkpoint_folder *folder = job->study->checkpoints;
    bool has_dropped_a_run = comm_sum(atomic_load(&folder->has_dropped_a_run)) > 0;
    job->checkpoints_written = comm_sum(atomic_load(&folder->tally.written));
    job->checkpoint_us = comm_sum(atomic_load(&folder->tally.microseconds));
    struct text line = {0};
    if (job->comm->rank != 0)
        return;
    if (ending == EXIT_STOPPED)
        job->checkpoints = count_saved_runs(job, results);
    if (ending == 0)
        checkpoint_folder_sweep(folder, NULL, NULL);
    if (ending == 0 || !has_dropped_a_run)
        return;
    text_printf(&line, "the runs in progress will start again from tick 0, since %s cannot be saved%s\n",
                job->study->entry->name,
                job->study->bundle.length ? "; define STATE_HAS_NO_POINTERS, or STATE_HAS_SAVE_AND_LOAD" : "");
    job->listener->warn(&line);
    text_free(&line);
}
