/* Pattern Space Exploration: finds what a model can do, by breeding from the configs whose outputs are rare. */
#include "base/number.h"
#include "search/pattern_grid.h"
#include "search/variation.h"

#include <math.h>
#include <stdlib.h>

enum { INITIAL_SAMPLES, MUTATION_SCALE };

static const struct drove_param settings[] = {
    {"initial_samples", DROVE_PARAM_INTEGER, 64, 0, MAX_EVALUATIONS, "Random configs before any is bred", NULL},
    {"mutation_scale", DROVE_PARAM_REAL, 0.1, 1e-30, 1e6,
     "The deviation of the longest step, as a fraction of the range", NULL},
};

enum { TOURNAMENT_SIZE = 8, VISITS_PER_HIT = 4 };

/* A cell that has been hit. */
struct niche {
    uint32_t cell, latest; /* config */
    uint32_t visits;       /* by configs that landed there or were bred from there */
};

/* The archive's grid has a rim of cells, for outputs that have outgrown it. */
struct archive {
    struct variation *variation;
    struct pattern_grid grid;
    uint32_t *niche_of_cell; /* plus 1, or 0 */
    struct niche *niches;
    uint32_t niche_count;
    uint64_t binned; /* configs that had been told when the grid was made */
    bool is_outgrown;
    /* For want of any niche. */
    uint64_t nearest;
    double least_miss;
};

static void *create(const struct history *history)
{
    struct archive *archive = alloc_zeroed(1, sizeof *archive);
    archive->variation = variation_create(history->options->space);
    pattern_grid_init(&archive->grid, history);
    size_t cells = (archive->grid.cells[X] + 2) * (archive->grid.cells[Y] + 2);
    archive->niche_of_cell = alloc_zeroed(cells, sizeof *archive->niche_of_cell);
    archive->niches = alloc_zeroed(cells, sizeof *archive->niches);
    archive->least_miss = INFINITY;
    return archive;
}

static void destroy(void *state)
{
    struct archive *archive = state;
    variation_destroy(archive->variation);
    pattern_grid_free(&archive->grid);
    free(archive->niche_of_cell);
    free(archive->niches);
    free(archive);
}

static void file(struct archive *archive, const struct history *history, uint64_t config)
{
    double miss = pattern_miss(history, config);
    if (miss <= archive->least_miss) {
        archive->least_miss = miss;
        archive->nearest = config;
    }
    if (miss > 0)
        return;
    uint64_t cell = 0;
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t place = pattern_grid_place(&archive->grid, &history->candidates[config], axis);
        archive->is_outgrown |= place == 0 || place > archive->grid.cells[axis];
        cell = cell * (archive->grid.cells[axis] + 2) + place;
    }
    if (!archive->niche_of_cell[cell]) {
        archive->niches[archive->niche_count++] = (struct niche){.cell = (uint32_t)cell};
        archive->niche_of_cell[cell] = archive->niche_count;
    }
    struct niche *niche = &archive->niches[archive->niche_of_cell[cell] - 1];
    niche->latest = (uint32_t)config;
    niche->visits += VISITS_PER_HIT;
}

static void rebin(struct archive *archive, const struct history *history)
{
    while (archive->niche_count)
        archive->niche_of_cell[archive->niches[--archive->niche_count].cell] = 0;
    pattern_grid_free(&archive->grid);
    pattern_grid_init(&archive->grid, history);
    archive->is_outgrown = false;
    for (archive->binned = 0; archive->binned < history->told; archive->binned++)
        file(archive, history, archive->binned);
}

static void tell(void *state, const struct history *history)
{
    file(state, history, history->told - 1);
}

static struct niche *rare_niche(struct archive *archive, struct rng *rng)
{
    struct niche *rarest = NULL;
    for (int round = 0; round < TOURNAMENT_SIZE; round++) {
        struct niche *niche = &archive->niches[rng_below(rng, (int)archive->niche_count)];
        if (!rarest || niche->visits < rarest->visits)
            rarest = niche;
    }
    return rarest;
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct archive *archive = state;
    const double *setting = history->options->settings;
    struct rng *rng = &proposal->rng;
    /* Only once the history has grown by an eighth, so that a config is binned about nine times at most. */
    if (archive->is_outgrown && history->told - archive->binned > archive->binned / 8)
        rebin(archive, history);
    /* Some stay random, to find regions that no path of small steps leads to. More do while few cells are known. */
    double random_share = 0.05 + 0.5 / (1 + archive->niche_count);
    if ((double)history->asked < setting[INITIAL_SAMPLES] || isinf(archive->least_miss) ||
        rng_uniform(rng) < random_share) {
        variation_draw(archive->variation, proposal);
        return OFFER_MADE;
    }
    uint64_t parent = archive->nearest;
    if (archive->niche_count) {
        /* Breeding counts as a visit, or a cell that was reached by a fluke would stay rare and take every child. */
        struct niche *niche = rare_niche(archive, rng);
        niche->visits++;
        parent = niche->latest;
    }
    variation_copy(archive->variation, proposal, history->candidates[parent].point);
    /* Rare outputs often come from thin regions, of a width that is not known. */
    double step = variation_step_between(rng, setting[MUTATION_SCALE] / 10, setting[MUTATION_SCALE]);
    variation_mutate(archive->variation, proposal, step, 0.5, true);
    return OFFER_MADE;
}

enum { X_CELL, Y_CELL, X_VALUE, Y_VALUE, X_LOW, Y_LOW, X_HIGH, Y_HIGH, HITS, OCCUPANT, CELLS_FILLED, TABLES };

static int describe(const struct search_options *options, struct search_table *tables)
{
    const struct search_table all[TABLES] = {
        [X_CELL] = {"x_cell", "Cells along x_axis", options->outputs[OUTPUT_X].cells, {NULL}, true},
        [Y_CELL] = {"y_cell", "Cells along y_axis", options->outputs[OUTPUT_Y].cells, {NULL}, true},
        [X_VALUE] = {"x", "The config's output on x_axis", 0, {"config"}, false},
        [Y_VALUE] = {"y", "The config's output on y_axis", 0, {"config"}, false},
        [X_LOW] = {"x_low", "Where the cell begins", 0, {"x_cell"}, false},
        [Y_LOW] = {"y_low", "Where the cell begins", 0, {"y_cell"}, false},
        [X_HIGH] = {"x_high", "Where the cell ends; only the last includes it", 0, {"x_cell"}, false},
        [Y_HIGH] = {"y_high", "Where the cell ends; only the last includes it", 0, {"y_cell"}, false},
        [HITS] = {"hits", "Configs that landed in the cell", 0, {"x_cell", "y_cell"}, true},
        [OCCUPANT] = {"occupant", "The first config that landed in the cell", 0, {"x_cell", "y_cell"}, true},
        [CELLS_FILLED] = {"cells_filled", "Cells hit by this config and those before it", 0, {"config"}, true},
    };
    for (int at = 0; at < TABLES; at++)
        tables[at] = all[at];
    return TABLES;
}

static void fill_counts(const struct pattern_grid *grid, const struct history *history, int table, double *cells)
{
    uint64_t size = grid->cells[X] * grid->cells[Y], filled = 0;
    uint32_t *hits = alloc_zeroed(size, sizeof *hits);
    for (uint64_t config = 0; config < history->told; config++) {
        if (pattern_miss(history, config) == 0) {
            const struct candidate *candidate = &history->candidates[config];
            uint64_t cell = (pattern_grid_place(grid, candidate, X) - 1) * grid->cells[Y] +
                            pattern_grid_place(grid, candidate, Y) - 1;
            filled += !hits[cell];
            if (!hits[cell]++ && table == OCCUPANT)
                cells[cell] = (double)config;
        }
        if (table == CELLS_FILLED)
            cells[config] = (double)filled;
    }
    for (uint64_t cell = 0; cell < size && table == HITS; cell++)
        cells[cell] = hits[cell];
    free(hits);
}

/* On a grid of its own, since the archive's may lag behind the outputs. */
static void fill(void *state, const struct history *history, int table, double *cells)
{
    (void)state;
    int axis = table == Y_VALUE || table == Y_LOW || table == Y_HIGH ? Y : X;
    if (table == X_VALUE || table == Y_VALUE) {
        for (uint64_t config = 0; config < history->told; config++)
            if (isfinite(history->candidates[config].outputs[OUTPUT_X + axis]))
                cells[config] = history->candidates[config].outputs[OUTPUT_X + axis];
        return;
    }
    struct pattern_grid grid;
    pattern_grid_init(&grid, history);
    if (table >= HITS)
        fill_counts(&grid, history, table, cells);
    else
        for (uint64_t at = 0; at < grid.cells[axis]; at++)
            cells[at] = grid.edges[axis][at + (table >= X_HIGH)];
    pattern_grid_free(&grid);
}

const struct method pse_method = {.name = "pse",
                                  .settings = settings,
                                  .setting_count = COUNT_OF(settings),
                                  .batch_size = 32,
                                  .lookahead = 1,
                                  .has_axes = true,
                                  .create = create,
                                  .destroy = destroy,
                                  .propose = propose,
                                  .tell = tell,
                                  .describe = describe,
                                  .fill = fill};
