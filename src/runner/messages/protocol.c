#include "runner/messages/protocol.h"

#include "base/number.h"

#include <stdlib.h>

void message_put_study(struct text *message, const struct study *study)
{
    struct text serialized = {0};
    study_serialize(study, &serialized);
    message_put_bytes(message, bytes_of_text(&serialized));
    text_free(&serialized);
}

void message_put_site(struct text *message, const struct run_site *site)
{
    message_put_integer(message, site->has_old_runs);
    message_put_integer(message, site->keeps_every_log);
    message_put_string(message, site->runs_folder);
    message_put_string(message, site->cpus);
    message_put_string(message, site->topology);
    message_put_string(message, site->variables);
}

static const char *take_optional(struct message_reader *reader, struct arena *arena)
{
    struct bytes string = message_take_string(reader);
    return string.length ? arena_printf(arena, "%.*s", (int)string.length, string.first) : NULL;
}

struct run_site message_take_site(struct message_reader *reader, struct arena *arena)
{
    struct run_site site = {.has_old_runs = message_take_flag(reader)};
    site.keeps_every_log = message_take_flag(reader);
    site.runs_folder = take_optional(reader, arena);
    site.cpus = take_optional(reader, arena);
    site.topology = take_optional(reader, arena);
    site.variables = take_optional(reader, arena);
    return site;
}

void message_put_checkpoints(struct text *message, const struct study *study)
{
    struct checkpoint_options options =
        study->checkpoints ? study->checkpoints->options : (struct checkpoint_options){0};
    message_put_string(message, options.results);
    message_put_integer(message, options.identity);
    message_put_real(message, options.every_s);
    message_put_integer(message, options.run_bytes);
}

struct checkpoint_options message_take_checkpoints(struct message_reader *reader, struct arena *arena)
{
    struct checkpoint_options options = {.results = take_optional(reader, arena)};
    options.identity = message_take_integer(reader);
    options.every_s = message_take_real(reader);
    options.run_bytes = message_take_integer(reader);
    return options;
}

/* Those that a range of runs touches, and that no formula gives. */
static struct range proposed_configs(const struct plan *plan, struct range runs)
{
    if (!plan->proposals.entries || runs.count == 0)
        return (struct range){0};
    uint64_t first = runs.first / plan->replicates, last = (runs.first + runs.count - 1) / plan->replicates;
    return (struct range){first, last - first + 1};
}

static size_t factor_count(const struct proposals *proposals)
{
    return (proposals->entry_bytes - proposals_entry_bytes(0)) / sizeof(double);
}

void message_put_runs(struct text *message, const struct plan *plan, const struct range *ranges, size_t count)
{
    message_put_integer(message, count);
    for (size_t at = 0; at < count; at++) {
        struct range configs = proposed_configs(plan, ranges[at]);
        message_put_integer(message, ranges[at].first);
        message_put_integer(message, ranges[at].count);
        for (uint64_t config = configs.first; config < configs.first + configs.count; config++) {
            const struct proposals_entry *entry = proposals_entry(&plan->proposals, config);
            message_put_integer(message, entry->replicate_offset);
            message_put_reals(message, entry->values, factor_count(&plan->proposals));
        }
    }
}

/* A device's thread may be reading the entry for another of the config's runs, so one that is the same is left. */
static void take_proposal(struct message_reader *reader, const struct proposals *proposals, uint64_t config)
{
    struct proposals_entry *entry = alloc_zeroed(1, proposals->entry_bytes);
    entry->config = config;
    entry->replicate_offset = message_take_integer(reader);
    message_take_reals(reader, entry->values, factor_count(proposals));
    if (!reader->is_damaged && memcmp(proposals_entry(proposals, config), (void *)entry, proposals->entry_bytes) != 0)
        proposals_enter(proposals, entry, proposals->entry_bytes);
    free(entry);
}

void message_take_runs(struct message_reader *reader, const struct plan *plan, struct ranges *runs)
{
    uint64_t all = plan_runs(plan);
    for (uint64_t left = message_take_integer(reader); left && !reader->is_damaged; left--) {
        struct range range = {.first = message_take_up_to(reader, all)};
        range.count = message_take_up_to(reader, all - range.first);
        struct range configs = proposed_configs(plan, range);
        for (uint64_t at = 0; at < configs.count && !reader->is_damaged; at++)
            take_proposal(reader, &plan->proposals, configs.first + at);
        if (!reader->is_damaged)
            ranges_add(runs, range);
    }
}

void message_put_outcome(struct text *message, const struct study *study, const struct outcome *outcome)
{
    const struct measure *measure = &study->measure;
    message_put_integer(message, outcome->run);
    message_put_integer(message, outcome->seed);
    message_put_integer(message, outcome->digest);
    message_put_integer(message, (uint64_t)outcome->ticks);
    message_put_integer(message, outcome->status);
    message_put_integer(message, outcome->stop_reason);
    message_put_integer(message, outcome->backend);
    message_put_real(message, outcome->build_ms);
    message_put_real(message, outcome->wall_ms);
    message_put_real(message, outcome->weight);
    message_put_string(message, outcome->note);
    message_put_reals(message, outcome->numbers, measure_number_count(measure));
    message_put_bytes(message, outcome->snapshots ? (struct bytes){outcome->snapshots, study->snapshots.bytes}
                                                  : bytes_of_string(""));
}

struct outcome *message_take_outcome(struct message_reader *reader, const struct study *study)
{
    const struct measure *measure = &study->measure;
    struct outcome *outcome = alloc_zeroed(1, outcome_size(measure));
    outcome->run = message_take_integer(reader);
    outcome->seed = message_take_integer(reader);
    outcome->digest = message_take_integer(reader);
    outcome->ticks = (int64_t)message_take_up_to(reader, UINT32_MAX);
    outcome->status = (uint8_t)message_take_up_to(reader, STATUSES - 1);
    outcome->stop_reason = (uint8_t)message_take_up_to(reader, STOP_REASONS - 1);
    outcome->backend = (uint8_t)message_take_up_to(reader, BACKENDS - 1);
    outcome->build_ms = message_take_real(reader);
    outcome->wall_ms = message_take_real(reader);
    outcome->weight = (float)message_take_real(reader);
    struct bytes note = message_take_string(reader);
    outcome->note = note.length ? strndup(note.first, note.length) : NULL;
    message_take_reals(reader, outcome->numbers, measure_number_count(measure));
    struct bytes snapshots = message_take_bytes(reader);
    reader->is_damaged |= snapshots.length && snapshots.length != study->snapshots.bytes;
    if (snapshots.length)
        outcome->snapshots = memcpy(alloc_resize(NULL, snapshots.length, 1), snapshots.first, snapshots.length);
    reader->is_damaged |= !status_is_of_a_run(outcome->status);
    if (!reader->is_damaged)
        return outcome;
    outcome_destroy(outcome);
    return NULL;
}

void message_take_error(struct message_reader *reader, struct error *err)
{
    struct bytes string = message_take_string(reader);
    *err = (struct error){{0}};
    memcpy(err->text, string.first, smaller(string.length, sizeof err->text - 1));
}
