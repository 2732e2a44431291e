/* Snapshots as CSV, with a row for each agent, cell or edge. */
#include "io/results/csv_writer.h"
#include "io/results/snapshots.h"

static enum frame_form form_of(const struct array *array)
{
    if (array->axes != 4)
        return array->axes == 3 ? FRAME_WORLD : FRAME_CELLS;
    return strncmp(array->name, "edge.", strlen("edge.")) == 0 ? FRAME_EDGES : FRAME_AGENTS;
}

static void add_columns(struct csv_writer *writer, enum frame_form form)
{
    for (struct array *array = writer->results->first; array; array = array->next)
        if (results_is_snapshot(writer->results, array) && form_of(array) == form)
            writer->columns[writer->count++] = array;
}

/* How much of the room along each of a dataset's own axes a snapshot uses. */
static void find_extents(struct results *results, const struct array *array, uint64_t snapshot, uint64_t *extents)
{
    enum frame_form form = form_of(array);
    for (int axis = 3; axis < array->axes; axis++) {
        char path[32], letter[] = {(char)('x' + array->axes - 1 - axis), 0};
        snprintf(path, sizeof path, SNAPSHOTS_GROUP "%s_count",
                 form == FRAME_CELLS   ? letter
                 : form == FRAME_EDGES ? "edge"
                                       : "agent");
        struct array *counts = results_find(results, path);
        extents[axis] = counts ? array_at(counts, snapshot).bits : UINT64_MAX;
    }
}

/* `snapshot` counts over all runs and ticks. */
static void write_snapshot(struct csv_writer *writer, uint64_t snapshot, struct array *ticks)
{
    struct results *results = writer->results;
    const struct array *first = writer->columns[0];
    uint64_t cells = first->cells / snapshots_rows(results) / ticks->cells;
    uint64_t run = snapshots_run_of_row(results, snapshot / ticks->cells), extents[MAX_AXES] = {0},
             place[MAX_AXES] = {0};
    find_extents(results, first, snapshot, extents);
    for (uint64_t at = 0; at < cells && !ferror(writer->out); at++) {
        bool is_used = true;
        uint64_t rest = at;
        for (int axis = first->axes - 1; axis >= 3; rest /= first->lengths[axis--])
            is_used &= (place[axis] = rest % first->lengths[axis]) < extents[axis];
        if (!is_used)
            continue;
        csv_writer_begin_run(writer, run);
        csv_writer_add_cell(writer, ticks, snapshot % ticks->cells);
        for (int axis = 3; axis < first->axes; axis++)
            csv_writer_add_count(writer, place[axis]);
        for (int column = 0; column < writer->count; column++)
            csv_writer_add_cell(writer, writer->columns[column], snapshot * cells + at);
        csv_writer_end_line(writer);
    }
}

static int export_form(struct csv_writer *writer, enum frame_form form, struct error *err)
{
    static const char *const axes[FRAME_FORMS] = {"", "", ",cell_y,cell_x", ",agent", ",edge"};
    struct results *results = writer->results;
    struct array *taken = results_find(results, SNAPSHOTS_TAKEN), *ticks = results_find(results, SNAPSHOTS_TICK);
    if (!taken || !ticks || !ticks->cells)
        return error_at(err, NOWHERE, "%s has no snapshots; ask for them under [measure]", results->path);
    add_columns(writer, form);
    if (writer->count == 0)
        return error_at(err, NOWHERE, "the snapshots in %s have no fields of %s", results->path,
                        form == FRAME_CELLS ? "cells" : "edges");
    csv_writer_headings(writer, arena_printf(&results->arena, "run,config,replicate,tick%s%s",
                                             writer->columns[0]->axes == MAX_AXES ? ",cell_z" : "", axes[form]));
    for (uint64_t snapshot = 0; snapshot < taken->cells; snapshot++) {
        uint64_t run = snapshots_run_of_row(results, snapshot / ticks->cells);
        if (status_is_of_a_run(array_at(results->status, run).bits) && array_at(taken, snapshot).bits == 1)
            write_snapshot(writer, snapshot, ticks);
    }
    return 0;
}

int export_snapshots(struct csv_writer *writer, struct error *err)
{
    static const enum frame_form forms[] = {FRAME_AGENTS, FRAME_CELLS, FRAME_EDGES, FRAME_WORLD};
    enum frame_form form = FRAME_WORLD;
    for (int at = 0; at < COUNT_OF(forms) && writer->count == 0; at++)
        add_columns(writer, form = forms[at]);
    writer->count = 0;
    return export_form(writer, form, err);
}

int export_snapshot_cells(struct csv_writer *writer, struct error *err)
{
    return export_form(writer, FRAME_CELLS, err);
}

int export_snapshot_edges(struct csv_writer *writer, struct error *err)
{
    return export_form(writer, FRAME_EDGES, err);
}
