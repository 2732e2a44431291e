#include "io/results/layout.h"

#include "base/number.h"
#include "io/results/adaptive.h"
#include "io/results/differences.h"
#include "io/results/hashes.h"
#include "io/results/ledger.h"
#include "io/results/search.h"
#include "io/results/sensitivity.h"
#include "io/results/snapshots.h"
#include "io/spec/spec.h"
#include "measure/quantiles.h"
#include "model/axes.h"
#include "plan/value.h"
#include "run/outcome.h"

#include <math.h>
#include <string.h>

enum { MAX_JOBS = 64, LARGEST_KEPT_INPUT = 4 << 20, METADATA_BYTES_PER_FIELD = 1024 };

/* HDF5 may put a small dataset in space that it has used before, which would not read as zeros. */
enum { SMALLEST_SPARSE_BYTES = 1 << 14 };

#define LARGEST_FILLED_SERIES 0x1p30

const struct job_fact_field job_facts[JOB_FACTS] = {
    [JOB_VERSION] = {"version", "provenance/version", 32},   [JOB_STARTED] = {"started", "provenance/started", 24},
    [JOB_COMMAND] = {"command", "provenance/command", 1024}, [JOB_HOSTS] = {"hosts", "provenance/hosts", 512},
    [JOB_DEVICES] = {"devices", "provenance/devices", 512},
};

static const struct field *append(struct layout *layout, struct field described)
{
    struct field *field = arena_zeroed(&layout->arena, 1, sizeof *field);
    *field = described;
    if (field->length)
        field->scales[0] = field;
    double cells = 1;
    for (; field->axes < MAX_AXES && field->scales[field->axes]; field->axes++)
        cells *= (double)field->scales[field->axes]->length;
    layout->bytes += METADATA_BYTES_PER_FIELD + (field->text ? (double)strlen(field->text) : 0);
    double bytes = field->content == CONTENT_WIDTH ? 0 : cells * (double)cell_size(field->type);
    bool is_of_summary = strncmp(field->path, SUMMARY_GROUP, strlen(SUMMARY_GROUP)) == 0;
    bool is_named_axis = field->length && field->content != CONTENT_INDEX;
    field->is_by_run = field->axes > 1 && strcmp(field->scales[1]->path, "replicate") == 0;
    field->starts_as_zeros = bytes >= SMALLEST_SPARSE_BYTES;
    field->is_sparse =
        layout->shard.count > 1 && (field->is_by_run || (is_of_summary && !is_named_axis)) && field->starts_as_zeros;
    layout->bytes += !field->is_sparse ? bytes : field->is_by_run ? bytes / (double)layout->shard.count : 0;
    field->index = layout->count++;
    *(layout->last ? &layout->last->next : &layout->first) = field;
    return layout->last = field;
}

/* Each group has its own copy, since xarray looks for coordinates only in the group that it opens. */
static const struct field *provide_named_axis(struct layout *layout, const char *beside,
                                              const struct drove_named_axis *axis)
{
    const char *path = arena_printf(&layout->arena, "%.*s%s", (int)layout_group_length(beside), beside, axis->name);
    for (const struct field *field = layout->first; field; field = field->next)
        if (field->length && field->vector_axis == axis && strcmp(field->path, path) == 0)
            return field;
    double *values = arena_zeroed(&layout->arena, (size_t)axis->length, sizeof *values);
    bool are_whole = true;
    for (int at = 0; at < axis->length; at++) {
        values[at] = axis_value(axis, at);
        are_whole &= values[at] == trunc(values[at]) && fabs(values[at]) < 0x1p53;
    }
    layout->needs_format_2 = true;
    return append(layout, (struct field){.path = path,
                                         .type = axis->labels ? CELL_STRING
                                                 : are_whole  ? CELL_I64
                                                              : CELL_REAL,
                                         .content = axis->labels ? CONTENT_NAMES : CONTENT_VALUES,
                                         .length = (uint64_t)axis->length,
                                         .values = values,
                                         .names = axis_labels(axis, &layout->arena),
                                         .vector_axis = axis});
}

const struct field *layout_add(struct layout *layout, struct field described)
{
    int axes = 0;
    while (described.vector_axis && described.scales[axes])
        axes++;
    if (described.vector_axis)
        described.scales[axes] = provide_named_axis(layout, described.path, described.vector_axis);
    return append(layout, described);
}

struct field layout_reducer(const struct layout *layout, const struct reducer *reducer)
{
    if (!reducer->vector_name)
        return (struct field){.path = reducer->name};
    return (struct field){.path = reducer->vector_name,
                          .vector_axis = layout->study->measure.stats[reducer->rule.stat].axis};
}

const struct field *layout_add_axis(struct layout *layout, const char *path, enum content content, uint64_t length)
{
    return layout_add(layout, (struct field){.path = path, .type = CELL_I64, .content = content, .length = length});
}

void layout_add_number(struct layout *layout, const char *path, const char *about, uint64_t number)
{
    layout_add(
        layout,
        (struct field){.path = path, .about = about, .type = CELL_I64, .content = CONTENT_NUMBER, .number = number});
}

const char *layout_labels(struct layout *layout, const char *const *names, int count)
{
    const char *labels = names[0];
    for (int at = 1; at < count; at++)
        labels = arena_printf(&layout->arena, "%s|%s", labels, names[at]);
    return labels;
}

const struct field *layout_add_configs(struct layout *layout, const char *group)
{
    const struct plan *plan = &layout->study->plan;
    struct arena *arena = &layout->arena;
    const struct field *config =
        layout_add_axis(layout, arena_printf(arena, "%sconfig", group), CONTENT_INDEX, plan->configs);
    layout_add(layout,
               (struct field){.path = arena_printf(arena, "%sblock", group),
                              .about = plan->proposals.entries ? "0, or -1 if the search has not proposed this config"
                                                               : "The block of the spec that made this config",
                              .type = CELL_I64,
                              .content = CONTENT_COLUMN,
                              .column = -1,
                              AXES(config)});
    for (int at = 0; at < plan_column_count(plan); at++) {
        const struct column *column = &plan->columns[at];
        if (column->is_left_out)
            continue;
        layout_add(layout, (struct field){.path = arena_printf(arena, "%s%s", group, column->param.id),
                                          .about = column->param.help,
                                          .labels = value_labels(&column->param),
                                          .type = column->param.type == DROVE_PARAM_REAL ? CELL_REAL : CELL_I64,
                                          .content = CONTENT_COLUMN,
                                          .column = at,
                                          AXES(at >= plan->param_count || column_varies(column) ? config : NULL)});
    }
    return config;
}

static void add_runs(struct layout *layout, const struct field *config, const struct field *replicate)
{
    const struct {
        const char *path, *about;
        enum cell_type type;
        size_t offset;
        const char *labels;
    } columns[] = {
        {"status", "The only record of which runs are done", CELL_U8, 0, layout_labels(layout, status_names, STATUSES)},
        {"stop_reason", "Why the run ended", CELL_U8, offsetof(struct outcome, stop_reason),
         layout_labels(layout, stop_reason_names, STOP_REASONS)},
        {"ticks", "The tick at which the run ended", CELL_I64, offsetof(struct outcome, ticks), NULL},
        {"seed", "The key of the run's random numbers", CELL_U64, offsetof(struct outcome, seed), NULL},
        {"digest", "A hash of the run's final state", CELL_U64, offsetof(struct outcome, digest), NULL},
        {"execution/rank", "The rank that did the run", CELL_I32, offsetof(struct outcome, rank), NULL},
        {"execution/backend", "What stepped the run", CELL_U8, offsetof(struct outcome, backend),
         layout_labels(layout, backend_names, BACKENDS)},
        {"execution/build_ms", "Milliseconds to make tick 0", CELL_REAL, offsetof(struct outcome, build_ms), NULL},
        {"execution/wall_ms", "Milliseconds of stepping", CELL_REAL, offsetof(struct outcome, wall_ms), NULL},
    };
    for (int at = 0; at < COUNT_OF(columns); at++)
        layout_add(layout, (struct field){.path = columns[at].path,
                                          .about = columns[at].about,
                                          .labels = columns[at].labels,
                                          .type = columns[at].type,
                                          .outcome_offset = columns[at].offset,
                                          .has_coordinates = !strchr(columns[at].path, '/'),
                                          AXES(config, replicate)});
}

static size_t offset_of_number(size_t index)
{
    return offsetof(struct outcome, numbers) + index * sizeof(double);
}

static void add_measures(struct layout *layout, const struct field *config, const struct field *replicate)
{
    const struct study *study = layout->study;
    const struct measure *measure = &study->measure;
    FOR_REDUCER_DATASETS (at, measure) {
        struct field reducer = layout_reducer(layout, at);
        layout_add(layout, (struct field){.path = reducer.path,
                                          .vector_axis = reducer.vector_axis,
                                          .type = CELL_REAL,
                                          .outcome_offset = offset_of_number((size_t)(at - measure->reducers)),
                                          .has_coordinates = true,
                                          AXES(config, replicate)});
    }
    uint32_t length = measure_series_length(measure);
    layout->series_filled =
        (double)shard_runs(layout->shard, plan_runs(&study->plan)) * length * measure->stat_count * sizeof(double) <=
        LARGEST_FILLED_SERIES;
    const struct field *tick = length ? layout_add_axis(layout, "tick", CONTENT_TICKS, length) : NULL;
    for (int stat = 0; tick && stat < measure->stat_count; stat += (int)measure->stats[stat].length)
        layout_add(layout, (struct field){.path = measure->stats[stat].declared->name,
                                          .about = measure->stats[stat].declared->help,
                                          .vector_axis = measure->stats[stat].axis,
                                          .type = CELL_REAL,
                                          .content = layout->series_filled ? CONTENT_BLANK : CONTENT_UNFILLED,
                                          .outcome_offset = offset_of_number(measure_series_start(measure, stat)),
                                          .has_coordinates = true,
                                          AXES(config, replicate, tick)});
}

static void add_observed(struct layout *layout)
{
    const struct observed *observed = &layout->study->measure.observed;
    if (!observed->form)
        return;
    const struct field *tick = layout_add(layout, (struct field){.path = OBSERVED_TICK,
                                                                 .type = CELL_I64,
                                                                 .content = CONTENT_VALUES,
                                                                 .length = observed->rows,
                                                                 .values = observed->ticks});
    const char *spread_key = observed->form->spread_key;
    for (const struct observed_column *at = observed->columns; at < observed->columns + observed->column_count; at++) {
        const char *stat = layout->study->measure.stats[at->rule.stat].name;
        struct field field = {.path = arena_printf(&layout->arena, OBSERVED_GROUP "%s", stat),
                              .about = arena_printf(&layout->arena, "Observed%s, and compared by %s; NaN is a gap",
                                                    at->rule.is_change ? " change since the tick before" : "",
                                                    observed->form->name),
                              .type = CELL_REAL,
                              .content = CONTENT_VALUES,
                              .values = at->values,
                              AXES(tick)};
        layout_add(layout, field);
        if (spread_key) {
            field.path = arena_printf(&layout->arena, OBSERVED_GROUP "%s:%s", stat, spread_key);
            field.about = arena_printf(&layout->arena, "The %s of each observation", spread_key);
            field.values = at->spreads;
            layout_add(layout, field);
        }
    }
}

/* The group has the configs' values again, since xarray looks for coordinates only in the group that it opens. */
static void add_summary(struct layout *layout)
{
    const struct measure *measure = &layout->study->measure;
    const struct field *config = layout_add_configs(layout, SUMMARY_GROUP);
    FOR_REDUCER_DATASETS (at, measure) {
        struct field reducer = layout_reducer(layout, at);
        for (int part = 0; part < SUMMARY_DATASETS; part++)
            layout_add(layout, (struct field){.path = arena_printf(&layout->arena, SUMMARY_GROUP "%s:%s", reducer.path,
                                                                   summary_dataset_name(part)),
                                              .vector_axis = reducer.vector_axis,
                                              .type = part == SUMMARY_COUNT ? CELL_I64 : CELL_REAL,
                                              .has_coordinates = true,
                                              AXES(config)});
        if (reducer_is_passage(at->name))
            layout_add(layout, (struct field){.path = arena_printf(&layout->arena, SUMMARY_GROUP "%s:" SUMMARY_REACHED,
                                                                   reducer.path),
                                              .about = "The share of the runs in which the comparison ever held",
                                              .vector_axis = reducer.vector_axis,
                                              .type = CELL_REAL,
                                              .has_coordinates = true,
                                              AXES(config)});
    }
    layout_add(layout, (struct field){.path = SUMMARY_DONE, .about = "1 once the summary is whole", .type = CELL_U8});
}

/* Text that is written during a job is an array of characters, since strings of varying length have no fixed place. */
static void add_text_rows(struct layout *layout, const char *path, const struct field *rows, uint64_t width)
{
    const struct field *chars =
        layout_add_axis(layout, arena_printf(&layout->arena, "%s_chars", path), CONTENT_WIDTH, width);
    layout_add(layout, (struct field){.path = path, .type = CELL_CHAR, AXES(rows, chars)});
}

static void add_shard(struct layout *layout)
{
    const struct shard *shard = &layout->shard;
    layout_add_number(layout, SHARD_INDEX, "Which shard this is, from 0", shard->index);
    layout_add_number(layout, SHARD_COUNT, "Of how many; 1 for a whole study", shard->count);
    layout_add_number(layout, SHARD_GRAIN, "Runs that stay together in a shard", shard->grain);
}

static void add_notes(struct layout *layout)
{
    uint64_t room = smaller(plan_runs(&layout->study->plan), MAX_NOTES);
    const struct field *note = layout_add_axis(layout, "execution/note", CONTENT_INDEX, room);
    layout_add(layout,
               (struct field){.path = NOTE_COUNT, .about = "Notes made; the first ones are kept", .type = CELL_I64});
    layout_add(layout,
               (struct field){.path = NOTE_RUN, .about = "The id of the note's run", .type = CELL_I64, AXES(note)});
    layout_add(layout, (struct field){.path = NOTE_STATUS,
                                      .about = "The note stands if its run still has this status",
                                      .labels = layout_labels(layout, status_names, STATUSES),
                                      .type = CELL_U8,
                                      AXES(note)});
    add_text_rows(layout, NOTE_TEXT, note, sizeof(struct note));
}

static void add_ledger(struct layout *layout, int ranks)
{
    uint64_t length = ledger_table_length(plan_runs(&layout->study->plan), ranks);
    const struct field *row = layout_add_axis(layout, LEDGER_AXIS, CONTENT_INDEX, length);
    layout_add(layout,
               (struct field){.path = LEDGER_USED, .about = "Rows of the ledger that are in use", .type = CELL_I64});
    layout_add(layout,
               (struct field){.path = LEDGER_DROPPED, .about = "Windows that it had no room for", .type = CELL_I64});
    for (const struct ledger_column *column = ledger_columns; column < ledger_columns + LEDGER_COLUMNS; column++)
        layout_add(layout,
                   (struct field){.path = column->path, .about = column->about, .type = column->type, AXES(row)});
}

void layout_add_string(struct layout *layout, const char *path, const char *about, const char *text)
{
    layout_add(layout, (struct field){
                           .path = path, .about = about, .text = text, .type = CELL_STRING, .content = CONTENT_TEXT});
}

const struct field *layout_add_names(struct layout *layout, const char *path, const char *const *names, uint64_t count)
{
    return layout_add(
        layout,
        (struct field){.path = path, .type = CELL_STRING, .content = CONTENT_NAMES, .names = names, .length = count});
}

const struct field *layout_add_factors(struct layout *layout, const char *path, const struct block *block)
{
    const char **names = arena_zeroed(&layout->arena, (size_t)block->factor_count, sizeof *names);
    for (int at = 0; at < block->factor_count; at++)
        names[at] = block->factors[at].param->id;
    return layout_add_names(layout, path, names, (uint64_t)block->factor_count);
}

static void add_provenance(struct layout *layout)
{
    const struct study *study = layout->study;
    layout_add_string(layout, RESOLVED_SPEC, "The spec, with every default spelled out", text_string(&study->resolved));
    layout_add_string(layout, MODEL_SOURCE, "The model's C file", study->entry->source);
    for (const struct input *file = study->files; file; file = file->next)
        if (strlen(file->text) <= LARGEST_KEPT_INPUT)
            layout_add_string(layout, arena_printf(&layout->arena, "provenance/" INPUT_PREFIX "%s", file->name),
                              "An input file", file->text);
    const struct field *job = layout_add_axis(layout, "provenance/job", CONTENT_INDEX, MAX_JOBS);
    layout_add(layout, (struct field){.path = JOB_COUNT,
                                      .about = "Jobs so far; when the rows run out, the last holds the latest",
                                      .type = CELL_I64});
    for (int fact = 0; fact < JOB_FACTS; fact++)
        add_text_rows(layout, job_facts[fact].path, job, job_facts[fact].width);
}

/* For what later releases add beside the names of a model. */
#define KEPT_PREFIX "drove_"

static const char *const groups[] = {"summary",  "execution", "provenance", "sensitivity", "search",
                                     "observed", "adaptive",  "snapshots",  "compare"};

size_t layout_group_length(const char *path)
{
    size_t length = strcspn(path, "/");
    for (int at = 0; path[length] && at < COUNT_OF(groups); at++)
        if (strlen(groups[at]) == length && strncmp(path, groups[at], length) == 0)
            return length + 1;
    return 0;
}

/* Only a command's names may hold a slash, since a replay's file has the others' as they are. */
/* A model may have the name of a group that its study does not have, if the first release had none such. */
static bool is_a_group(const struct layout *layout, const char *name)
{
    if (strcmp(name, "compare") == 0)
        return layout->study->baselines.given_count > 0;
    return strcmp(name, "snapshots") == 0 ? layout->study->snapshots.tick_count > 0
                                          : names_find(NAMES_OF(groups), name) >= 0;
}

static int check_names(const struct layout *layout, struct error *err)
{
    static const char *const reserved[] = {"tick", "run"};
    const struct drove_schema *schema = &layout->study->model->schema;
    for (int at = 0; at < schema->param_count + schema->stat_count; at++) {
        const char *name =
            at < schema->param_count ? schema->params[at].id : schema->stats[at - schema->param_count].name;
        int uses = at >= schema->param_count && !layout->study->measure.series_every;
        for (const struct field *field = layout->first; field; field = field->next)
            uses += strcmp(field->path, name) == 0;
        if (uses > 1 || layout_group_length(name) ||
            (strchr(name, '/') && layout->study->model->kind != DROVE_KIND_COMMAND) ||
            names_find(NAMES_OF(reserved), name) >= 0 || is_a_group(layout, name) ||
            (at < schema->param_count && strcmp(name, "done") == 0) ||
            (at >= schema->kind_param_count && strncmp(name, KEPT_PREFIX, strlen(KEPT_PREFIX)) == 0))
            return error_at(err, NOWHERE,
                            "the model %s cannot use the name '%s': it %sbegins with " KEPT_PREFIX
                            " or is taken in results files",
                            schema->name, name, layout->study->model->kind == DROVE_KIND_COMMAND ? "" : "holds a /, ");
    }
    return 0;
}

static int check_axis_names(const struct layout *layout, struct error *err)
{
    for (const struct field *axis = layout->first; axis; axis = axis->next) {
        if (!axis->length || !axis->vector_axis)
            continue;
        const char *name = axis->vector_axis->name;
        bool is_taken = strcmp(name, "tick") == 0 || is_a_group(layout, name) ||
                        strncmp(name, KEPT_PREFIX, strlen(KEPT_PREFIX)) == 0;
        for (const struct field *field = layout->first; field; field = field->next)
            is_taken |= field != axis && strcmp(field->path, axis->path) == 0;
        if (is_taken)
            return error_at(
                err, NOWHERE,
                "the model %s cannot call an axis '%s': a parameter, a stat or a dataset of the results file "
                "has that name",
                layout->study->model->schema.name, name);
    }
    return 0;
}

int layout_build(struct layout *layout, const struct study *study, struct shard shard, int ranks, struct error *err)
{
    *layout = (struct layout){.study = study, .shard = shard};
    const struct field *config = layout_add_configs(layout, "");
    const struct field *replicate = layout_add_axis(layout, "replicate", CONTENT_INDEX, study->plan.replicates);
    add_runs(layout, config, replicate);
    add_measures(layout, config, replicate);
    snapshots_add_to_layout(layout);
    add_observed(layout);
    add_summary(layout);
    differences_lay_out(layout);
    sensitivity_lay_out(layout);
    search_lay_out(layout);
    adaptive_lay_out(layout);
    add_shard(layout);
    add_notes(layout);
    add_ledger(layout, ranks);
    add_provenance(layout);
    hashes_lay_out(layout);
    layout->bytes += (double)shard_runs(shard, plan_runs(&study->plan)) * sizeof(uint64_t); /* checksums */
    int rc = check_axis_names(layout, err);
    return rc ? rc : check_names(layout, err);
}

void layout_free(struct layout *layout)
{
    arena_free(&layout->arena);
}
