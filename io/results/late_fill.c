#include "io/results/late_fill.h"

#include "base/clock.h"
#include "base/number.h"
#include "io/results/disk.h"

#include <math.h>
#include <stdlib.h>

#define SMALLEST_BYTES 0x1p24
#define LARGEST_BYTES 0x1p31
enum { PIECE_BYTES = 4 << 20 };

/* The fill waits for a job that is on course to end within the first time. Leases take the second to reach full size.
 */
#define PATIENCE_S 5.0
#define WARM_UP_S 0.1

/* The other columns are blank as zeros. */
static bool needs_nan(const struct field *field)
{
    return field->is_by_run && field->content == CONTENT_BLANK && field->type == CELL_REAL;
}

static uint64_t bytes_of_a_run(const struct layout *layout)
{
    uint64_t bytes = 0;
    for (const struct field *field = layout->first; field; field = field->next) {
        uint64_t cells = needs_nan(field);
        for (int axis = 2; axis < field->axes; axis++)
            cells *= field->scales[axis]->length;
        bytes += cells * sizeof(double);
    }
    return bytes;
}

bool late_fill_suits(const struct layout *layout)
{
    double bytes = (double)bytes_of_a_run(layout) * (double)plan_runs(&layout->study->plan);
    return layout->shard.count == 1 && bytes >= SMALLEST_BYTES && bytes <= LARGEST_BYTES;
}

struct late_fill late_fill_begin(const struct layout *layout, bool replaces)
{
    return (struct late_fill){true, replaces, plan_runs(&layout->study->plan), clock_seconds()};
}

bool late_fill_is_due(const struct late_fill *fill, const struct results *results, uint64_t done, double save_every_s)
{
    return fill->is_under_way && clock_seconds() - fill->began - WARM_UP_S >
                                     fmin(PATIENCE_S, save_every_s / 2) * (double)done / (double)results->runs;
}

static int fill_runs(struct results *results, const struct layout *layout, struct range runs, struct error *err)
{
    int rc = 0;
    for (const struct field *field = layout->first; field && rc == 0; field = field->next) {
        struct array *array;
        if (!needs_nan(field) || (rc = results_require(results, field->path, &array, err)))
            continue;
        uint64_t cells = array->cells / results->runs;
        rc = array_blank(array, runs.first * cells, runs.count * cells, err);
    }
    results_write_behind(results);
    return rc;
}

static int fill_pending(struct results *results, const struct layout *layout, struct range runs, struct error *err)
{
    uint8_t *statuses = alloc_resize(NULL, runs.count, 1);
    int rc = array_read(results->status, runs.first, runs.count, CELL_U8, statuses, err);
    for (uint64_t at = 0, first = 0; at <= runs.count && rc == 0; at++) {
        if (at < runs.count && statuses[at] == STATUS_PENDING)
            continue;
        if (at > first)
            rc = fill_runs(results, layout, (struct range){runs.first + first, at - first}, err);
        first = at + 1;
    }
    free(statuses);
    return rc;
}

int late_fill_advance(struct late_fill *fill, struct results *results, const struct layout *layout, double seconds,
                      struct error *err)
{
    if (!fill->is_under_way)
        return 0;
    uint64_t most = PIECE_BYTES / larger(bytes_of_a_run(layout), 1) + 1, unfilled = fill->unfilled;
    int rc = 0;
    for (double until = clock_seconds() + seconds; unfilled && rc == 0 && clock_seconds() < until;) {
        uint64_t count = smaller(most, unfilled);
        unfilled -= count;
        rc = fill_pending(results, layout, (struct range){unfilled, count}, err);
    }
    /* Left in this node's cache, the NaN could later land on a row that another node has committed. */
    if (rc || (rc = results_flush(results, err)))
        return rc;
    fill->unfilled = unfilled;
    if (unfilled || (rc = disk_rename(results->name, results->path, fill->replaces, err)))
        return rc;
    results->name = results->path;
    fill->is_under_way = false;
    return 0;
}
