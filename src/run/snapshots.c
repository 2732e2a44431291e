#include "run/snapshots.h"

#include "base/number.h"
#include "run/frames.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int64_t snapshots_find_config(const uint64_t *configs, uint64_t count, uint64_t config)
{
    if (!configs)
        return config < count ? (int64_t)config : -1;
    const uint64_t *found = bsearch(&config, configs, count, sizeof *configs, number_order_counts);
    return found ? found - configs : -1;
}

bool snapshots_are_of_run(const struct study *study, uint64_t run)
{
    const struct snapshots *snapshots = &study->snapshots;
    return snapshots->tick_count && run % study->plan.replicates < snapshots->replicates &&
           snapshots_find_config(snapshots->configs, snapshots->config_count, run / study->plan.replicates) >= 0;
}

static size_t size_of(const struct snapshot_dataset *dataset)
{
    return dataset->shown.type == DROVE_FIELD_BYTE ? 1 : dataset->shown.type == DROVE_FIELD_INT ? 4 : 8;
}

void snapshots_lay_out(struct snapshots *snapshots)
{
    const struct frame_shape *shape = snapshots->shape;
    const uint64_t cells[FRAME_FORMS] = {[FRAME_WORLD] = 1,
                                         [FRAME_CELLS] = shape->width * shape->height,
                                         [FRAME_AGENTS] = shape->agents,
                                         [FRAME_EDGES] = shape->edges};
    for (struct snapshot_dataset *at = snapshots->datasets; at < snapshots->datasets + snapshots->dataset_count; at++) {
        at->cells = cells[at->shown.form];
        at->offset = snapshots->bytes;
        snapshots->bytes = saturating_sum(at->offset, round_up(at->cells * size_of(at) * snapshots->tick_count, 8));
    }
}

static void put(const struct snapshot_dataset *dataset, char *block, uint64_t cell, double value)
{
    void *row = block + dataset->offset;
    if (dataset->shown.type == DROVE_FIELD_BYTE)
        ((uint8_t *)row)[cell] = (uint8_t)value;
    else if (dataset->shown.type == DROVE_FIELD_INT)
        ((int32_t *)row)[cell] = (int32_t)value;
    else
        ((double *)row)[cell] = isnan(value) ? NAN : value;
}

double snapshots_blank_of(enum drove_field_type type)
{
    return type == DROVE_FIELD_BYTE ? UINT8_MAX : type == DROVE_FIELD_INT ? -INT32_MAX : (double)NAN;
}

char *snapshots_create_block(const struct snapshots *snapshots)
{
    char *block = alloc_zeroed(snapshots->bytes, 1);
    for (const struct snapshot_dataset *at = snapshots->datasets; at < snapshots->datasets + snapshots->dataset_count;
         at++) {
        double blank = snapshots_blank_of(at->shown.type);
        for (uint64_t cell = 0; at->source >= 0 && cell < at->cells * snapshots->tick_count; cell++)
            put(at, block, cell, blank);
    }
    return block;
}

struct taking {
    const struct snapshots *snapshots;
    const struct frame_shape *shape; /* of this run */
    char *block;
    uint32_t index;
};

/* A grid that is smaller than the study's largest lies in the corner of its room. */
static uint64_t place_of_row(const struct taking *taking, uint64_t row)
{
    const struct frame_shape *room = taking->snapshots->shape;
    uint64_t rows = frame_rows_of_slice(taking->shape);
    return (row / rows * frame_rows_of_slice(room) + row % rows) * room->width;
}

static int take_field(void *context, int source, uint64_t count, enum drove_field_type as, const void *numbers,
                      struct error *err)
{
    (void)err;
    const struct taking *taking = context;
    const struct snapshots *snapshots = taking->snapshots;
    for (const struct snapshot_dataset *at = snapshots->datasets; at < snapshots->datasets + snapshots->dataset_count;
         at++) {
        uint64_t width = at->shown.form == FRAME_CELLS ? taking->shape->width : count;
        for (uint64_t first = 0, row = 0; at->source == source && first < count; first += width, row++) {
            uint64_t start = taking->index * at->cells + (row ? place_of_row(taking, row) : 0);
            for (uint64_t x = 0; x < width; x++)
                put(at, taking->block, start + x,
                    as == DROVE_FIELD_BYTE ? ((const uint8_t *)numbers)[first + x]
                                           : ((const double *)numbers)[first + x]);
        }
    }
    return 0;
}

static void take_number(struct taking *taking, int source, double number)
{
    take_field(taking, source, 1, DROVE_FIELD_DOUBLE, &number, NULL);
}

static bool keeps(const struct snapshots *snapshots, enum frame_form form)
{
    for (int at = 0; at < snapshots->dataset_count; at++)
        if (snapshots->datasets[at].shown.form == form)
            return true;
    return false;
}

void snapshots_take(struct stepper *stepper, uint32_t index)
{
    const struct snapshots *snapshots = &stepper->study->snapshots;
    const struct frame_shape *room = snapshots->shape;
    struct outcome *outcome = stepper->recorder.outcome;
    struct frame_shape *shape = alloc_zeroed(1, sizeof *shape);
    outcome->snapshots = outcome->snapshots ? outcome->snapshots : snapshots_create_block(snapshots);
    struct taking taking = {snapshots, shape, outcome->snapshots, index};
    *shape = *room;
    shape->agents = shape->edges = 0;
    frames_measure(stepper, shape);
    take_number(&taking, SNAPSHOT_AGENT_COUNT, (double)shape->agents);
    take_number(&taking, SNAPSHOT_EDGE_COUNT, (double)shape->edges);
    take_number(&taking, SNAPSHOT_X_COUNT, (double)shape->width);
    take_number(&taking, SNAPSHOT_Y_COUNT, (double)frame_rows_of_slice(shape));
    take_number(&taking, SNAPSHOT_Z_COUNT, (double)shape->depth);
    bool lacks_agents = shape->agents > room->agents && keeps(snapshots, FRAME_AGENTS);
    if (lacks_agents || (shape->edges > room->edges && keeps(snapshots, FRAME_EDGES))) {
        const char *what = lacks_agents ? "agents" : "edges";
        snprintf(stepper->recorder.snapshot_note.text, sizeof(struct note),
                 "the snapshot at tick %u is blank, since it has room for %" PRIu64 " of the %" PRIu64
                 " %s; raise max_%s in snapshots",
                 snapshots->ticks[index], lacks_agents ? room->agents : room->edges,
                 lacks_agents ? shape->agents : shape->edges, what, what);
    } else {
        /* A count of 0 would change the list of fields. */
        shape->agents = room->agents ? larger(shape->agents, 1) : 0;
        shape->edges = room->edges ? larger(shape->edges, 1) : 0;
        frames_read(stepper, shape, (struct frame_sink){take_field, &taking}, NULL);
        take_number(&taking, SNAPSHOT_TAKEN, 1);
    }
    free(shape);
}
