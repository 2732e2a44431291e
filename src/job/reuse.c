#include "job/reuse.h"

#include "base/files.h"
#include "base/number.h"
#include "io/results/carry.h"
#include "io/results/notes.h"
#include "io/results/run_index.h"
#include "io/results/search.h"
#include "io/results/take.h"
#include "io/results/write.h"
#include "io/spec/diff.h"
#include "job/same_model.h"
#include "job/spot_check.h"
#include "job/stop.h"
#include "runner/command/command.h"
#include "runner/command/runs_folder.h"

#include <stdlib.h>
#include <unistd.h>

/* A refusal must come quickly. */
enum { MOST_RUNS_COUNTED = 100000000 };

/* One file's turn. */
struct turn {
    struct reuse *reuse;
    const struct study *study;
    struct results *from;
    struct results *to; /* which says what is pending, or NULL if all is */
    bool writes;        /* or else only counts */
    bool by_config, is_checked;
    const char *from_folder; /* of a command's kept files */
    struct taking taking;
    struct run_index *index;
    struct run_pair *pairs;
    struct notes notes;
    uint64_t taken, moved; /* the second are those that have another id */
    uint64_t unfinished, without_reducers, without_snapshots, without_files;
    struct error why_refused; /* empty unless it is */
};

static bool refuses(const struct turn *turn)
{
    return *turn->why_refused.text;
}

static void check_command(struct turn *turn, const struct command *command)
{
    char *real = realpath(turn->from->path, NULL);
    turn->from_folder = runs_folder_of(real ? real : turn->from->path, &turn->from->arena);
    free(real);
    turn->by_config = command_sees_config(command);
    if (command->keep_count && access(turn->from_folder, F_OK) != 0)
        error_describe(&turn->why_refused, NOWHERE, "the files that its runs kept are not in %s", turn->from_folder);
}

/* Fails only if the file cannot be read. */
static int check_study(struct turn *turn, struct error *err)
{
    const struct study *study = turn->study;
    const struct command *command = command_of(study);
    const char *kept;
    int rc = results_keep_string(turn->from, RESOLVED_SPEC, &kept, err);
    if (rc)
        return rc;
    struct spec_diff diff = spec_diff_of_runs(kept, text_string(&study->resolved), "this study");
    if (diff.relation == SPEC_OTHER) {
        error_describe(&turn->why_refused, NOWHERE, "%s", diff.change);
        return 0;
    }
    if ((rc = same_model_for_reuse(turn->from, study, &turn->why_refused, err)) || refuses(turn))
        return rc;
    if (command)
        check_command(turn, command);
    if (!refuses(turn))
        taking_init(&turn->taking, turn->from, turn->reuse->layout,
                    (struct taken_program){command != NULL, command && command->ends_early}, &turn->why_refused);
    return results_check(turn->from, err);
}

/* A run that failed or timed out might not do so again. But a search's course rests on the failures that it met. */
static int index_runs(struct turn *turn, struct error *err)
{
    struct results *from = turn->from;
    int rc = run_index_create(from, turn->study, turn->by_config, &turn->index, err);
    if (rc)
        return rc;
    bool keeps = command_of(turn->study) && command_of(turn->study)->keep_count;
    struct range runs;
    for (uint64_t done = 0; (runs = shard_range(from->shard, from->runs, done, UINT64_MAX)).count; done += runs.count) {
        for (uint64_t run = runs.first; run < runs.first + runs.count; run++) {
            uint64_t status = array_at(from->status, run).bits;
            if (!status_has_values(status) && !(status == STATUS_FAILED && turn->study->search.method))
                turn->unfinished += status_is_of_a_run(status);
            else if (keeps && status != STATUS_FAILED && !runs_folder_has_run(turn->from_folder, run, from->replicates))
                turn->without_files++;
            else if (taking_has_reducers(&turn->taking, run))
                run_index_add(turn->index, run);
            else
                turn->without_reducers++;
        }
    }
    run_index_close(turn->index);
    turn->pairs = alloc_zeroed(taking_most_runs(&turn->taking), sizeof *turn->pairs);
    return results_read_notes(from, &turn->notes, err);
}

/* Once, on the quickest of the first runs that are found. */
static int check_digest(struct turn *turn, size_t count, struct error *err)
{
    struct array *times = results_find(turn->from, "execution/wall_ms");
    const struct run_pair *best = NULL;
    double least = 0;
    for (const struct run_pair *pair = turn->pairs; pair < turn->pairs + smaller(count, ARRAY_CHUNK); pair++) {
        double time = array_real_at(times, pair->from);
        if (status_has_values(array_at(turn->from->status, pair->from).bits) && (!best || time < least))
            best = pair, least = time;
    }
    turn->is_checked = best != NULL;
    return best ? spot_check_pair(turn->from, best->from, turn->study, best->to, &turn->why_refused,
                                  &turn->reuse->warnings, err)
                : 0;
}

static int copy_notes(struct turn *turn, size_t count, struct error *err)
{
    struct text notes = {0};
    const struct kept_note *kept = turn->notes.items, *end = kept + turn->notes.count;
    uint64_t made = 0;
    for (const struct run_pair *pair = turn->pairs; pair < turn->pairs + count && kept < end; pair++) {
        while (kept < end && kept->run < pair->from)
            kept++;
        if (kept == end || kept->run != pair->from || made++ >= MAX_NOTES)
            continue;
        struct run_note note = {.run = pair->to, .status = array_at(turn->from->status, pair->from).bits};
        text_fit(note.note.text, sizeof note.note.text, kept->text);
        text_add(&notes, (const char *)&note, sizeof note);
    }
    int rc = made ? results_write_notes(turn->to, (const void *)notes.chars, smaller(made, MAX_NOTES), made, err) : 0;
    text_free(&notes);
    return rc;
}

static int copy_runs(struct turn *turn, struct range span, size_t count, struct error *err)
{
    const struct command *command = command_of(turn->study);
    int rc = taking_copy(&turn->taking, turn->to, span, turn->pairs, count, err);
    for (const struct run_pair *pair = turn->pairs; pair < turn->pairs + count && rc == 0; pair++) {
        uint64_t status = array_at(turn->from->status, pair->from).bits;
        turn->reuse->taken[status]++;
        if (command && (command->keep_count || status != STATUS_OK))
            rc = runs_folder_copy_run(turn->from_folder, pair->from, turn->from->replicates, turn->reuse->runs_folder,
                                      pair->to, turn->to->replicates, err);
    }
    results_refresh(turn->to);
    return rc ? rc : copy_notes(turn, count, err);
}

static int take_span(struct turn *turn, struct range span, struct error *err)
{
    size_t count = 0;
    for (uint64_t run = span.first; run < span.first + span.count; run++) {
        if (turn->to && array_at(turn->to->status, run).bits != STATUS_PENDING)
            continue;
        struct run_pair pair = {run_index_find(turn->index, run), run};
        if (pair.from == NO_RUN)
            continue;
        if (taking_has_snapshots(&turn->taking, pair))
            turn->pairs[count++] = pair;
        else
            turn->without_snapshots++;
        turn->moved += pair.from != run;
    }
    int rc = turn->writes && !turn->is_checked ? check_digest(turn, count, err) : 0;
    if (rc || count == 0 || refuses(turn))
        return rc;
    turn->taken += count;
    uint64_t first = turn->pairs[0].to;
    return turn->writes ? copy_runs(turn, (struct range){first, turn->pairs[count - 1].to - first + 1}, count, err) : 0;
}

static int take_runs(struct turn *turn, struct range runs, struct error *err)
{
    uint64_t most = taking_most_runs(&turn->taking);
    int rc = 0;
    for (uint64_t done = 0; done < runs.count && rc == 0 && !refuses(turn); done += most)
        rc = turn->writes && stop_is_asked()
                 ? EXIT_STOPPED
                 : take_span(turn, (struct range){runs.first + done, smaller(most, runs.count - done)}, err);
    return rc;
}

static int take_sweep(struct turn *turn, struct error *err)
{
    const struct layout *layout = turn->reuse->layout;
    struct range runs;
    int rc = 0;
    for (uint64_t done = 0;
         rc == 0 && (runs = shard_range(layout->shard, plan_runs(&layout->study->plan), done, UINT64_MAX)).count;
         done += runs.count)
        rc = take_runs(turn, runs, err);
    return rc;
}

/* As a file that another version began may have. Its runs must keep their values, for the job to refuse it by. */
static bool has_other_candidate(const struct turn *turn, uint64_t config)
{
    const struct plan *plan = &turn->study->plan;
    bool has_runs = false;
    for (uint64_t run = config * plan->replicates; run < (config + 1) * plan->replicates; run++)
        has_runs |= status_is_of_a_run(array_at(turn->to->status, run).bits);
    struct proposals_entry *kept = has_runs ? alloc_zeroed(1, plan->proposals.entry_bytes) : NULL;
    bool is_other = kept && (search_read_entry(turn->to, plan, config, kept, &(struct error){{0}}) ||
                             memcmp(kept, proposals_entry(&plan->proposals, config), plan->proposals.entry_bytes) != 0);
    free(kept);
    return is_other;
}

static int take_candidates(struct turn *turn, const struct search *search, struct range configs, struct error *err)
{
    const struct plan *plan = &turn->study->plan;
    for (uint64_t config = configs.first; config < configs.first + configs.count; config++) {
        search_fill_entry(search, plan, config, proposals_entry(&plan->proposals, config));
        if (turn->to && has_other_candidate(turn, config)) {
            error_describe(&turn->why_refused, NOWHERE, "the search in %s went another way", turn->to->path);
            return 0;
        }
    }
    int rc = turn->writes ? search_write_candidates(turn->to, turn->reuse->layout, search, configs, err) : 0;
    return rc ? rc
              : take_runs(turn, (struct range){configs.first * plan->replicates, configs.count * plan->replicates},
                          err);
}

/* The file that has every outcome of a batch under the study's ids, or NULL. */
static struct results *holder_of(const struct turn *turn, struct range runs)
{
    if (!turn->to)
        return turn->moved == 0 && turn->taken >= runs.first + runs.count &&
                       turn->from->replicates == turn->study->plan.replicates
                   ? turn->from
                   : NULL;
    for (uint64_t run = runs.first; run < runs.first + runs.count; run++)
        if (!status_is_of_a_run(array_at(turn->to->status, run).bits))
            return NULL;
    return turn->to;
}

/* A search's configs follow from its outcomes, so it is run here for as long as whole batches can be taken. The job
 * then carries on as if it had been stopped there. */
static int take_search(struct turn *turn, struct error *err)
{
    uint64_t replicates = turn->study->plan.replicates, released = 0;
    struct search *search = search_create(&turn->study->search);
    int rc = 0;
    while (rc == 0 && !refuses(turn)) {
        struct range fresh = {released, search_asked(search) - released}, awaited = search_awaited(search);
        struct range runs = {awaited.first * replicates, awaited.count * replicates};
        released += fresh.count;
        if (fresh.count && (rc = take_candidates(turn, search, fresh, err)))
            break;
        struct results *holder = runs.count && !refuses(turn) ? holder_of(turn, runs) : NULL;
        if (!holder)
            break;
        rc = search_tell_from(holder, search, runs, err);
    }
    search_destroy(search);
    return rc;
}

static int take(struct turn *turn, struct error *err)
{
    int rc = check_study(turn, err);
    if (rc || refuses(turn) || (rc = index_runs(turn, err)))
        return rc;
    rc = turn->study->search.method ? take_search(turn, err) : take_sweep(turn, err);
    return rc ? rc : results_check(turn->from, err);
}

static struct turn turn_of(struct reuse *reuse, struct results *to, bool writes)
{
    return (struct turn){.reuse = reuse, .study = reuse->layout->study, .to = to, .writes = writes};
}

static void turn_free(struct turn *turn)
{
    taking_free(&turn->taking);
    run_index_destroy(turn->index);
    free(turn->pairs);
}

/* Whoever reuses a file in place does not mean to lose all of it. */
static int note_refusal(const struct turn *turn, struct reuse_source *source, struct error *err)
{
    source->is_refused = refuses(turn);
    if (source->is_refused && turn->reuse->replaced && file_is_same(source->path, turn->reuse->replaced))
        return error_at(err, NOWHERE,
                        "no run of %.200s can be reused: %.500s. So it is left as it is; choose another --out, or "
                        "leave out --reuse to replace it",
                        source->path, turn->why_refused.text);
    if (source->is_refused)
        text_printf(&turn->reuse->warnings, "no run of %s can be reused: %s\n", source->path, turn->why_refused.text);
    return 0;
}

static void note_count(const struct turn *turn, uint64_t count, const char *why)
{
    if (count)
        text_printf(&turn->reuse->warnings, "%s run%s of %s cannot be reused, %s\n", number_as_count(count).text,
                    text_plural(count), turn->from->path, why);
}

static void note_what_is_left(const struct turn *turn)
{
    note_count(turn, turn->unfinished, "having failed or timed out");
    note_count(turn, turn->without_files, "since the kept files are gone");
    note_count(turn, turn->without_reducers, "since their series do not settle the new reducers");
    note_count(turn, turn->without_snapshots, "since it lacks the snapshots that this study takes of them");
    bool moves_runs = turn->by_config || turn->study->plan.independent_seeds;
    if (moves_runs && turn->taken + turn->without_snapshots < run_index_count(turn->index))
        text_printf(&turn->reuse->warnings,
                    "runs of %s are reused only in configs that have kept their ids, since %s\n", turn->from->path,
                    turn->by_config ? "the program is given that id" : "the seeds are independent");
}

static bool has_time(struct results *from)
{
    struct array *ticks = results_find(from, "ticks");
    for (uint64_t run = 0; run < from->runs; run++)
        if (status_has_values(array_at(from->status, run).bits) && array_at(ticks, run).integer > 0)
            return true;
    return false;
}

int reuse_survey(struct reuse *reuse, const char *const *paths, int count, struct error *err)
{
    reuse->sources = arena_zeroed(&reuse->arena, (size_t)count + 1, sizeof *reuse->sources);
    int rc = 0;
    for (; reuse->count < count && rc == 0; reuse->count++) {
        struct turn turn = turn_of(reuse, NULL, false);
        struct reuse_source *source = &reuse->sources[reuse->count];
        source->path = paths[reuse->count];
        if ((rc = results_open_quickly(source->path, &turn.from, err)) == 0 && (rc = check_study(&turn, err)) == 0) {
            rc = note_refusal(&turn, source, err);
            reuse->has_seen_time |= !source->is_refused && turn.study->expects_no_time && has_time(turn.from);
        }
        turn_free(&turn);
        results_close(turn.from);
    }
    return rc;
}

int reuse_offers_more(struct reuse *reuse, struct results *results, bool *offers, struct error *err)
{
    int rc = 0;
    *offers = false;
    for (int at = 0; at < reuse->count && rc == 0 && !*offers; at++) {
        struct turn turn = turn_of(reuse, results, false);
        if (!reuse->sources[at].is_refused &&
            (rc = results_open_quickly(reuse->sources[at].path, &turn.from, err)) == 0)
            rc = take(&turn, err);
        *offers = turn.taken > 0;
        turn_free(&turn);
        results_close(turn.from);
    }
    return rc;
}

/* One file is open at a time, as there may be thousands of shards. */
int reuse_fill(void *context, struct results *draft, struct error *err)
{
    struct reuse *reuse = context;
    int rc = 0, outputs = -1;
    results_refresh(draft);
    for (struct reuse_source *source = reuse->sources; source < reuse->sources + reuse->count && rc == 0; source++) {
        struct turn turn = turn_of(reuse, draft, true);
        if (!source->is_refused && (rc = results_open_with_series(source->path, &turn.from, err)) == 0 &&
            (rc = take(&turn, err)) == 0 && (rc = note_refusal(&turn, source, err)) == 0) {
            if (!source->is_refused)
                note_what_is_left(&turn);
            source->taken = turn.taken;
            rc = turn.taken ? carry_jobs(turn.from, draft, err) : 0;
        }
        turn_free(&turn);
        results_close(turn.from);
    }
    /* From its first moment the file has runs, so it must say what they were made with. */
    return rc ? rc : same_model_record_files(draft, reuse->layout->study, &outputs, err);
}

void reuse_free(struct reuse *reuse)
{
    text_free(&reuse->warnings);
    arena_free(&reuse->arena);
}

uint64_t reuse_count(const struct layout *layout, struct results *from)
{
    struct reuse reuse = {.layout = layout};
    struct turn turn = turn_of(&reuse, NULL, false);
    struct error unused;
    turn.from = from;
    if (shard_runs(layout->shard, plan_runs(&layout->study->plan)) <= MOST_RUNS_COUNTED)
        take(&turn, &unused);
    turn_free(&turn);
    reuse_free(&reuse);
    return turn.taken;
}
