#include "io/results/carry.h"

#include "base/number.h"
#include "io/results/hashes.h"
#include "io/results/ledger.h"
#include "io/results/notes.h"
#include "io/results/search.h"
#include "io/results/snapshots.h"
#include "io/results/write.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 4 << 20 };

struct transfer {
    struct results *from, *to;
    struct array *source, *target;
    uint64_t configs;    /* of the source, that are carried */
    size_t cells, bytes; /* of one run */
    char *given, *taken;
    uint8_t *statuses;
    bool blanks_rest;
};

static uint64_t configs_carried(const struct results *from, const struct results *to)
{
    return to->configs > from->configs ? search_lasting_configs(from) : from->configs;
}

/* How many of the source's runs come before a run of the target. */
static uint64_t runs_before(const struct transfer *transfer, uint64_t run)
{
    const struct results *from = transfer->from;
    uint64_t config = run / transfer->to->replicates, replicate = run % transfer->to->replicates;
    if (config >= transfer->configs)
        return from ? transfer->configs * from->replicates : 0;
    return config * from->replicates + smaller(replicate, from->replicates);
}

/* Statuses go first, and the rest follow the copy of them, so a run that ends meanwhile is not taken in part. */
static int carry_piece(const struct transfer *transfer, struct range runs, struct error *err)
{
    bool is_status = transfer->target == transfer->to->status, has_any = false;
    uint64_t first = runs_before(transfer, runs.first), count = runs_before(transfer, runs.first + runs.count) - first;
    enum cell_type type = transfer->target->type;
    int rc = is_status ? 0 : array_read(transfer->to->status, runs.first, runs.count, CELL_U8, transfer->statuses, err);
    if (rc == 0 && count)
        rc = array_read(transfer->source, first * transfer->cells, count * transfer->cells, type, transfer->given, err);
    cells_blank(transfer->taken, type, runs.count * transfer->cells);
    uint64_t replicates = transfer->to->replicates, replicate = runs.first % replicates;
    for (uint64_t at = 0, place = 0; at < runs.count && place < count && rc == 0; at++) {
        bool is_given = replicate < transfer->from->replicates;
        if (is_given && (is_status || transfer->statuses[at] != STATUS_PENDING)) {
            memcpy(transfer->taken + at * transfer->bytes, transfer->given + place * transfer->bytes, transfer->bytes);
            has_any = true;
        }
        place += is_given;
        replicate = replicate + 1 < replicates ? replicate + 1 : 0;
    }
    if (rc || !(has_any || transfer->blanks_rest))
        return rc;
    return array_write(transfer->target, runs.first * transfer->cells, runs.count * transfer->cells, type,
                       transfer->taken, err);
}

static int carry_array(struct transfer transfer, struct shard shard, struct error *err)
{
    struct results *from = transfer.from, *to = transfer.to;
    int rc = from ? results_require(from, transfer.target->path, &transfer.source, err) : 0;
    if (rc)
        return rc;
    transfer.cells = transfer.target->cells / to->runs;
    transfer.bytes = transfer.cells * cell_size(transfer.target->type);
    if (from &&
        (transfer.source->cells != from->runs * transfer.cells || transfer.source->type != transfer.target->type))
        return error_at(err, NOWHERE, "%s is damaged: %s has the wrong shape", from->path, transfer.source->path);
    uint64_t most = smaller(larger(PIECE_BYTES / transfer.bytes, 1), larger(shard_runs(shard, to->runs), 1));
    transfer.given = alloc_resize(NULL, most, transfer.bytes);
    transfer.taken = alloc_resize(NULL, most, transfer.bytes);
    transfer.statuses = alloc_zeroed(most, 1);
    struct range runs;
    for (uint64_t done = 0; rc == 0 && (runs = shard_range(shard, to->runs, done, most)).count; done += runs.count)
        rc = carry_piece(&transfer, runs, err);
    free(transfer.given);
    free(transfer.taken);
    free(transfer.statuses);
    return rc;
}

int carry_runs(struct results *from, struct results *to, struct shard shard, bool blanks_rest, struct error *err)
{
    struct transfer transfer = {.from = from,
                                .to = to,
                                .target = to->status,
                                .configs = from ? configs_carried(from, to) : 0,
                                .blanks_rest = blanks_rest};
    int rc = carry_array(transfer, shard, err);
    for (transfer.target = to->first; transfer.target && rc == 0; transfer.target = transfer.target->next)
        if (transfer.target != to->status && results_is_by_run(to, transfer.target))
            rc = carry_array(transfer, shard, err);
    return rc ? rc : snapshots_carry(from, to, shard, err);
}

int carry_candidates(struct results *from, struct results *to, struct error *err)
{
    uint64_t configs = configs_carried(from, to);
    int rc = 0;
    for (struct array *target = results_find(to, SEARCH_ALGORITHM) ? to->first : NULL; target && rc == 0;
         target = target->next) {
        const struct array *source = results_find(from, target->path);
        bool is_of_search = results_in_group(target, "") || results_in_group(target, SEARCH_GROUP);
        if (is_of_search && !target->is_scale && source && source->axes == 1 && source->cells == from->configs &&
            target->cells == to->configs)
            rc = array_copy(source, target, configs, err);
    }
    return rc;
}

static int carry_notes(struct results *from, struct results *to, struct error *err)
{
    struct notes notes = {0};
    int rc = results_read_notes(from, &notes, err);
    struct run_note *carried = alloc_zeroed(notes.count + 1, sizeof *carried);
    uint64_t runs = configs_carried(from, to) * from->replicates;
    size_t count = 0;
    for (size_t at = 0; at < notes.count; at++) {
        uint64_t run = notes.items[at].run;
        if (run >= runs)
            continue;
        carried[count].run = run / from->replicates * to->replicates + run % from->replicates;
        carried[count].status = array_at(from->status, run).bits;
        text_fit(carried[count++].note.text, sizeof carried->note.text, notes.items[at].text);
    }
    if (rc == 0)
        rc = results_write_notes(to, carried, count, count + notes.dropped, err);
    free(carried);
    return rc;
}

static int carry_job(struct results *from, struct results *to, uint64_t job, struct error *err)
{
    struct text texts[JOB_FACTS] = {{0}};
    const char *facts[JOB_FACTS];
    int rc = 0;
    for (int fact = 0; fact < JOB_FACTS; fact++) {
        struct array *array = NULL;
        if (rc == 0)
            rc = results_require(from, job_facts[fact].path, &array, err);
        if (rc == 0)
            rc = array_read_text(array, job, &texts[fact], err);
        facts[fact] = text_string(&texts[fact]);
    }
    if (rc == 0)
        rc = results_write_job(to, facts, err);
    for (int fact = 0; fact < JOB_FACTS; fact++)
        text_free(&texts[fact]);
    return rc;
}

int carry_jobs(struct results *from, struct results *to, struct error *err)
{
    struct array *rows = NULL;
    uint64_t before = 0, jobs = 0;
    int rc = results_read_counter(to, JOB_COUNT, &before, err);
    if (rc)
        return rc;
    if ((rc = results_read_counter(from, JOB_COUNT, &jobs, err)))
        return rc;
    if ((rc = results_require(from, job_facts[0].path, &rows, err)))
        return rc;
    for (uint64_t job = 0; rc == 0 && job < smaller(jobs, rows->lengths[0]); job++)
        rc = carry_job(from, to, job, err);
    jobs += before;
    return rc ? rc : results_write_cells(to, JOB_COUNT, 0, 1, CELL_U64, &jobs, err);
}

int carry_records(struct results *from, struct results *to, struct error *err)
{
    uint64_t before = 0;
    int rc = results_read_counter(to, JOB_COUNT, &before, err);
    if (rc || (rc = carry_jobs(from, to, err)))
        return rc;
    if ((rc = ledger_table_carry(from, to, before, err)))
        return rc;
    if ((rc = hashes_carry(from, to, err)))
        return rc;
    return carry_notes(from, to, err);
}
