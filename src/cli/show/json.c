#include "cli/show/show.h"

#include "base/number.h"
#include "cli/json.h"

void show_add_cell(struct json *json, struct array *array, uint64_t index)
{
    struct text label = {0};
    if (array->labels) {
        array_write_cell(array, index, &label);
        json_string(json, array->name, text_string(&label));
    } else {
        json_number(json, array->name, array_real_at(array, index));
    }
    text_free(&label);
}

static void add_notes(struct json *json, const struct view *view)
{
    const struct notes *notes = &view->overview.notes;
    uint64_t replicates = view->results->replicates;
    json_number(json, "note_count", (double)(notes->count + notes->dropped));
    json_open(json, "notes", '[');
    for (const struct kept_note *note = notes->items; note < notes->items + smaller(notes->count, view->rows); note++) {
        uint64_t config = note->run / replicates;
        json_open(json, NULL, '{');
        json_number(json, "run", (double)note->run);
        json_number(json, "config", (double)config);
        json_number(json, "replicate", (double)(note->run % replicates));
        show_add_cell(json, view->results->status, note->run);
        json_string(json, "note", note->text);
        struct arena arena = {0};
        const char *logs = show_logs_of(view->results, note->run, &arena);
        if (logs)
            json_string(json, "logs", logs);
        arena_free(&arena);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_summary(struct json *json, const struct view *view)
{
    const struct overview *overview = &view->overview;
    uint64_t listed = overview->has_summary ? smaller(view->results->configs, view->rows) : 0;
    json_open(json, "summary", '[');
    for (uint64_t config = 0; config < listed; config++) {
        json_open(json, NULL, '{');
        json_number(json, "config", (double)config);
        for (int at = 0; at < overview->varied_count; at++)
            show_add_cell(json, overview->varied[at], config);
        for (const struct summarised *at = view->reducers; at < view->reducers + view->reducer_count; at++) {
            for (int part = 0; part < SUMMARY_PARTS; part++)
                show_add_cell(json, at->parts[part], config);
            for (int part = 0; part < QUANTILES && at->quantiles[part]; part++)
                show_add_cell(json, at->quantiles[part], config);
            if (at->reached)
                show_add_cell(json, at->reached, config);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_adaptive(struct json *json, const struct adaptive_account *account)
{
    json_open(json, "adaptive", '{');
    json_string(json, "column", account->column);
    json_number(json, "configs_met", (double)account->configs_met);
    json_number(json, "fewest_replicates", (double)account->fewest);
    json_number(json, "most_replicates", (double)account->most);
    json_close(json, '}');
}

static void add_ranks_and_jobs(struct json *json, const struct overview *overview)
{
    uint64_t done = 0;
    for (int rank = 0; rank < overview->rank_count; rank++)
        done += overview->ranks[rank].runs;
    json_open(json, "ranks", '[');
    for (int rank = 0; rank < overview->rank_count; rank++) {
        json_open(json, NULL, '{');
        json_number(json, "rank", rank);
        json_number(json, "runs", (double)overview->ranks[rank].runs);
        json_number(json, "opencl_runs", (double)overview->ranks[rank].device_runs);
        json_number(json, "busy_s", overview->ranks[rank].busy_s);
        json_number(json, "share", (double)overview->ranks[rank].runs / (double)done);
        json_number(json, "runs_per_s", (double)overview->ranks[rank].mass / overview->ranks[rank].wall_s);
        json_number(json, "wall_s", overview->ranks[rank].wall_s);
        json_number(json, "idle_s", overview->ranks[rank].idle_s);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "commits", (double)overview->cost.commits);
    json_number(json, "commit_s", overview->cost.commit_s);
    json_number(json, "commit_overhead", overview->cost.commit_s / overview->cost.wall_s);
    json_number(json, "windows_dropped", (double)overview->cost.dropped);
    json_number(json, "job_count", (double)overview->job_total);
    json_open(json, "jobs", '[');
    for (int job = 0; job < overview->job_count; job++) {
        json_open(json, NULL, '{');
        for (int fact = 0; fact < JOB_FACTS; fact++)
            json_string(json, job_facts[fact].name, overview->jobs[job].facts[fact]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void show_as_json(const struct view *view)
{
    const struct results *results = view->results;
    const struct overview *overview = &view->overview;
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_string(&json, "file", results->path);
    json_number(&json, "format", results->format);
    json_string(&json, "model", results->model);
    json_number(&json, "configs", (double)results->configs);
    json_number(&json, "replicates", (double)results->replicates);
    uint64_t runs = shard_runs(results->shard, results->runs);
    json_number(&json, "shard_index", (double)results->shard.index);
    json_number(&json, "shard_count", (double)results->shard.count);
    json_number(&json, "runs", (double)runs);
    json_number(&json, "done", (double)(runs - overview->statuses[STATUS_PENDING]));
    json_number(&json, "pending", (double)overview->statuses[STATUS_PENDING]);
    json_bool(&json, "finished", overview->is_finished);
    json_open(&json, "status", '{');
    for (int status = 0; status < STATUSES; status++)
        json_number(&json, status_names[status], (double)overview->statuses[status]);
    json_close(&json, '}');
    add_notes(&json, view);
    add_summary(&json, view);
    show_differences_as_json(view, &json);
    show_sensitivity_as_json(view, &json);
    if (overview->answer.algorithm)
        show_search_as_json(&json, view);
    if (overview->adaptive.column)
        add_adaptive(&json, &overview->adaptive);
    add_ranks_and_jobs(&json, overview);
    json_close(&json, '}');
    json_print(&json);
}
