#include "io/results/snapshots.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, they are not filled in advance. */
#define LARGEST_FILLED 0x1p28

static const struct field *add_listed_axis(struct layout *layout, const char *path, const double *values,
                                           uint64_t length)
{
    return layout_add(layout, (struct field){.path = path,
                                             .type = CELL_I64,
                                             .content = values ? CONTENT_VALUES : CONTENT_INDEX,
                                             .length = length,
                                             .values = values});
}

void snapshots_add_to_layout(struct layout *layout)
{
    const struct snapshots *snapshots = &layout->study->snapshots;
    if (!snapshots->tick_count)
        return;
    double *configs =
        snapshots->configs ? arena_zeroed(&layout->arena, snapshots->config_count, sizeof *configs) : NULL;
    double *ticks = arena_zeroed(&layout->arena, snapshots->tick_count, sizeof *ticks);
    for (uint64_t at = 0; configs && at < snapshots->config_count; at++)
        configs[at] = (double)snapshots->configs[at];
    for (uint32_t at = 0; at < snapshots->tick_count; at++)
        ticks[at] = snapshots->ticks[at];
    const struct field *config = add_listed_axis(layout, SNAPSHOTS_CONFIG, configs, snapshots->config_count);
    const struct field *replicate = add_listed_axis(layout, SNAPSHOTS_GROUP "replicate", NULL, snapshots->replicates);
    const struct field *tick = add_listed_axis(layout, SNAPSHOTS_TICK, ticks, snapshots->tick_count);
    const struct field *axes[FRAME_FORMS][3] = {{0}};
    const struct frame_shape *shape = snapshots->shape;
    bool is_filled =
        (double)snapshots->config_count * (double)snapshots->replicates * (double)snapshots->bytes <= LARGEST_FILLED;
    for (const struct snapshot_dataset *at = snapshots->datasets; at < snapshots->datasets + snapshots->dataset_count;
         at++) {
        enum frame_form form = at->shown.form;
        const struct field **own = axes[form];
        if (form == FRAME_CELLS && !own[0]) {
            const struct field **next = own;
            if (shape->depth)
                *next++ = add_listed_axis(layout, SNAPSHOTS_GROUP "cell_z", NULL, shape->depth);
            *next++ = add_listed_axis(layout, SNAPSHOTS_GROUP "cell_y", NULL, frame_rows_of_slice(shape));
            *next = add_listed_axis(layout, SNAPSHOTS_GROUP "cell_x", NULL, shape->width);
        } else if (form > FRAME_CELLS && !own[0]) {
            own[0] = add_listed_axis(layout, form == FRAME_AGENTS ? SNAPSHOTS_GROUP "agent" : SNAPSHOTS_GROUP "edge",
                                     NULL, at->cells);
        }
        layout_add(layout,
                   (struct field){.path = arena_printf(&layout->arena, SNAPSHOTS_GROUP "%s", at->shown.name),
                                  .about = at->shown.about,
                                  .labels = at->shown.labels,
                                  .type = cell_type_of_field(at->shown.type),
                                  .content = is_filled || form == FRAME_WORLD ? CONTENT_BLANK : CONTENT_UNFILLED,
                                  .snapshot = at,
                                  AXES(config, replicate, tick, own[0], own[1], own[2])});
    }
}

int snapshots_survey(struct results *results, struct error *err)
{
    const struct array *taken = results_find(results, SNAPSHOTS_TAKEN),
                       *config = results_find(results, SNAPSHOTS_CONFIG);
    if (!taken || !config)
        return 0;
    if (taken->axes != 3 || taken->cells == 0 || taken->lengths[0] != config->cells ||
        config->cells > results->configs || taken->lengths[1] > results->replicates)
        return error_at(err, NOWHERE, "%s is damaged: its snapshots are of runs that it does not have", results->path);
    results->snapshot_config_count = config->cells;
    results->snapshot_replicates = taken->lengths[1];
    if (config->cells == results->configs)
        return 0;
    results->snapshot_configs = arena_zeroed(&results->arena, config->cells, sizeof *results->snapshot_configs);
    return array_read(config, 0, config->cells, CELL_U64, results->snapshot_configs, err);
}

bool results_is_snapshot(const struct results *results, const struct array *array)
{
    return results_in_group(array, SNAPSHOTS_GROUP) && array->has_scales && array->axes >= 3 && array->cells &&
           array->lengths[0] == results->snapshot_config_count && array->lengths[1] == results->snapshot_replicates;
}

uint64_t snapshots_rows(const struct results *results)
{
    return results->snapshot_config_count * results->snapshot_replicates;
}

uint64_t snapshots_run_of_row(const struct results *results, uint64_t row)
{
    uint64_t place = row / results->snapshot_replicates;
    return (results->snapshot_configs ? results->snapshot_configs[place] : place) * results->replicates +
           row % results->snapshot_replicates;
}

int64_t snapshots_row_of_run(const struct results *results, uint64_t run)
{
    if (!results->snapshot_replicates || run % results->replicates >= results->snapshot_replicates)
        return -1;
    int64_t place =
        snapshots_find_config(results->snapshot_configs, results->snapshot_config_count, run / results->replicates);
    return place < 0 ? -1 : (int64_t)((uint64_t)place * results->snapshot_replicates + run % results->replicates);
}

static uint64_t row_cells(const struct results *results, const struct array *array)
{
    return array->cells / snapshots_rows(results);
}

int snapshots_write(struct results *results, const struct layout *layout, struct outcome *const *outcomes, size_t count,
                    struct error *err)
{
    int rc = 0;
    for (size_t at = 0; results->snapshot_replicates && at < count && rc == 0; at++) {
        struct outcome *outcome = outcomes[at];
        int64_t row = snapshots_row_of_run(results, outcome->run);
        if (row < 0)
            continue;
        if (!outcome->snapshots)
            outcome->snapshots = snapshots_create_block(&layout->study->snapshots);
        for (const struct field *field = layout->first; field && rc == 0; field = field->next) {
            uint64_t cells = field->snapshot ? field->snapshot->cells * layout->study->snapshots.tick_count : 0;
            if (cells)
                rc = results_write_cells(results, field->path, (uint64_t)row * cells, cells, field->type,
                                         outcome->snapshots + field->snapshot->offset, err);
        }
        results_write_behind(results);
    }
    return rc;
}

int snapshots_blank(struct results *results, struct range runs, struct error *err)
{
    int rc = 0;
    for (uint64_t run = runs.first; results->snapshot_replicates && run < runs.first + runs.count && rc == 0; run++) {
        int64_t row = snapshots_row_of_run(results, run);
        for (const struct array *array = row < 0 ? NULL : results->first; array && rc == 0; array = array->next)
            if (results_is_snapshot(results, array))
                rc = array_blank(array, (uint64_t)row * row_cells(results, array), row_cells(results, array), err);
    }
    return rc;
}

int snapshots_copy_row(struct results *from, uint64_t from_row, struct results *to, uint64_t to_row, struct error *err)
{
    int rc = 0;
    for (const struct array *target = to->first; target && rc == 0; target = target->next) {
        struct array *source = NULL;
        if (!results_is_snapshot(to, target) || (rc = results_require(from, target->path, &source, err)))
            continue;
        uint64_t cells = row_cells(to, target);
        if (memcmp(source->lengths + 2, target->lengths + 2, (MAX_AXES - 2) * sizeof *source->lengths) != 0)
            return error_at(err, NOWHERE,
                            "the snapshots in %s have no room for the larger grids, populations or networks of the new "
                            "configs; run those into a file of their own",
                            from->path);
        void *row = alloc_resize(NULL, cells, cell_size(target->type));
        rc = array_read(source, from_row * cells, cells, target->type, row, err);
        if (rc == 0)
            rc = array_write(target, to_row * cells, cells, target->type, row, err);
        free(row);
    }
    return rc;
}

int snapshots_carry(struct results *from, struct results *to, struct shard shard, struct error *err)
{
    struct range runs;
    int rc = 0;
    for (uint64_t done = 0; to->snapshot_replicates && (runs = shard_range(shard, to->runs, done, UINT64_MAX)).count;
         done += runs.count) {
        for (uint64_t run = runs.first; run < runs.first + runs.count && rc == 0; run++) {
            int64_t row = snapshots_row_of_run(to, run), from_row = -1;
            uint8_t status = STATUS_PENDING;
            if (row < 0 || (rc = array_read(to->status, run, 1, CELL_U8, &status, err)))
                continue;
            if (from && status_is_of_a_run(status))
                from_row = snapshots_row_of_run(from, run / to->replicates * from->replicates + run % to->replicates);
            rc = from_row < 0 ? 0 : snapshots_copy_row(from, (uint64_t)from_row, to, (uint64_t)row, err);
        }
    }
    return rc;
}
