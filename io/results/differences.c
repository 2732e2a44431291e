#include "io/results/differences.h"

#include "base/number.h"
#include "io/results/adaptive.h"
#include "io/results/vectors.h"

#include <math.h>
#include <stdlib.h>

void differences_lay_out(struct layout *layout)
{
    const struct study *study = layout->study;
    if (!study->baselines.given_count)
        return;
    const struct field *config = layout_add_configs(layout, COMPARE_GROUP);
    layout_add(layout, (struct field){.path = COMPARE_BASELINE,
                                      .about = "The config that this one is compared with, or -1",
                                      .type = CELL_I64,
                                      .content = CONTENT_VALUES,
                                      .values = study->baselines.of_config,
                                      .has_coordinates = true,
                                      AXES(config)});
    layout_add_number(layout, COMPARE_IS_PAIRED,
                      "1 if runs are paired by their common seeds, and 0 for Welch's interval",
                      !study->plan.independent_seeds);
    FOR_REDUCER_DATASETS (at, &study->measure) {
        struct field reducer = layout_reducer(layout, at);
        for (int part = 0; part < DIFFERENCE_PARTS; part++)
            layout_add(layout, (struct field){.path = arena_printf(&layout->arena, COMPARE_GROUP "%s:%s", reducer.path,
                                                                   difference_part_names[part]),
                                              .vector_axis = reducer.vector_axis,
                                              .type = part == DIFFERENCE_COUNT ? CELL_I64 : CELL_REAL,
                                              .has_coordinates = true,
                                              AXES(config)});
    }
}

bool differences_find(struct results *results, const struct array *reducer, struct array *parts[DIFFERENCE_PARTS])
{
    const struct array *whole = reducer->whole ? reducer->whole : reducer;
    for (int part = 0; part < DIFFERENCE_PARTS; part++) {
        struct array *found = results_find(
            results, arena_printf(&results->arena, COMPARE_GROUP "%s:%s", whole->name, difference_part_names[part]));
        if (!found || array_elements(found) != array_elements(whole) || found->lengths[0] != results->configs)
            return false;
        parts[part] = vector_element(found, reducer->element);
    }
    return true;
}

struct comparing {
    struct results *results;
    struct array *column, *baselines;
    struct array *parts[DIFFERENCE_PARTS];
    bool is_paired, is_adaptive;
};

/* A config's own runs are read in pieces, which leaves the arrays' buffers to its baseline's. */
static int add_runs(const struct comparing *work, struct range configs, struct difference *differences,
                    struct error *err)
{
    struct results *results = work->results;
    uint64_t replicates = results->replicates, end = (configs.first + configs.count) * replicates;
    int rc = 0;
    for (uint64_t first = configs.first * replicates; first < end && rc == 0; first += ARRAY_CHUNK) {
        uint64_t count = smaller(ARRAY_CHUNK, end - first);
        uint8_t statuses[ARRAY_CHUNK];
        double values[ARRAY_CHUNK];
        if ((rc = array_read(results->status, first, count, CELL_U8, statuses, err)) == 0)
            rc = array_read(work->column, first, count, CELL_REAL, values, err);
        for (uint64_t at = 0; at < count && rc == 0; at++) {
            uint64_t config = (first + at) / replicates, baseline = array_at(work->baselines, config).bits;
            uint64_t other = baseline * replicates + (first + at) % replicates;
            if (baseline < results->configs)
                difference_add(&differences[config - configs.first], status_has_values(statuses[at]) ? values[at] : NAN,
                               status_has_values(array_at(results->status, other).bits)
                                   ? array_real_at(work->column, other)
                                   : NAN);
        }
    }
    return rc;
}

static int write_piece(const struct comparing *work, struct range configs, struct error *err)
{
    struct difference *differences = alloc_zeroed(configs.count, sizeof *differences);
    double *table = alloc_zeroed(configs.count, DIFFERENCE_PARTS * sizeof *table), parts[DIFFERENCE_PARTS];
    int rc = add_runs(work, configs, differences, err);
    for (uint64_t at = 0; at < configs.count; at++) {
        bool is_baseline = array_at(work->baselines, configs.first + at).bits == configs.first + at;
        difference_summarise(&differences[at], work->is_paired || is_baseline, work->is_adaptive, parts);
        for (size_t part = 0; part < DIFFERENCE_PARTS; part++)
            table[part * configs.count + at] = parts[part];
    }
    for (size_t part = 0; part < DIFFERENCE_PARTS && rc == 0; part++)
        rc = array_write(work->parts[part], configs.first, configs.count, CELL_REAL, table + part * configs.count, err);
    free(differences);
    free(table);
    return rc;
}

int differences_write(struct results *results, struct range configs, struct error *err)
{
    struct comparing work = {.results = results,
                             .baselines = results_find(results, COMPARE_BASELINE),
                             .is_adaptive = results_find(results, ADAPTIVE_SETTLED)};
    uint64_t is_paired = 0;
    size_t count;
    if (!work.baselines)
        return 0;
    results_refresh(results);
    int rc = results_read_counter(results, COMPARE_IS_PAIRED, &is_paired, err);
    work.is_paired = is_paired;
    for (struct array **next = vectors_list_elements(results, &count); rc == 0 && (work.column = *next); next++) {
        if (!results_is_reducer(results, work.column) || !differences_find(results, work.column, work.parts))
            continue;
        for (uint64_t done = 0; done < configs.count && rc == 0; done += ARRAY_CHUNK)
            rc = write_piece(&work, (struct range){configs.first + done, smaller(ARRAY_CHUNK, configs.count - done)},
                             err);
    }
    return rc ? rc : results_check(results, err);
}
