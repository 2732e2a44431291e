/* The group sensitivity/ of a results file. It describes the analysed block, so its indices come from the file alone.
 */
#ifndef IO_RESULTS_SENSITIVITY_H
#define IO_RESULTS_SENSITIVITY_H

#include "io/results/layout.h"
#include "io/results/results.h"
#include "sensitivity/analysis.h"

#include <math.h>

#define SENSITIVITY_GROUP "sensitivity/"
#define SENSITIVITY_FACTOR SENSITIVITY_GROUP "factor"
#define SENSITIVITY_ROW SENSITIVITY_GROUP "row"
#define SENSITIVITY_DESIGN SENSITIVITY_GROUP "design"
#define SENSITIVITY_FIRST_CONFIG SENSITIVITY_GROUP "first_config"
#define SENSITIVITY_SEED SENSITIVITY_GROUP "design_seed"
#define SENSITIVITY_GRID_LEVELS SENSITIVITY_GROUP "levels"
#define SENSITIVITY_FACTOR_LEVELS SENSITIVITY_GROUP "factor_levels"
#define SENSITIVITY_OTHER_FACTOR SENSITIVITY_GROUP "other_factor"
#define SENSITIVITY_TICK SENSITIVITY_GROUP "tick"
#define SECOND_ORDER "S2"

/* What follows a reducer's name and a colon, besides the indices. */
#define SENSITIVITY_ROWS "rows"
#define SENSITIVITY_LEFT_OUT "left_out"

/* What follows an index's name, by enum index_part. */
extern const char *const index_part_endings[INDEX_PARTS];

static inline int index_part_count(const struct analysis_method *method)
{
    return method->has_intervals ? INDEX_PARTS : 1;
}

/* Adds nothing unless the study has an analysed block. */
void sensitivity_lay_out(struct layout *layout);

/* A file's analysed block. It lasts as long as the results are open. */
struct sensitivity {
    struct results *results;
    struct analysis analysis; /* of kind ANALYSIS_NONE if there is no such block */
    const struct analysis_method *method;
    uint64_t first_config, row_length;
};

int sensitivity_open(struct results *results, struct sensitivity *sensitivity, struct error *err);

/* One of a reducer's datasets. */
int sensitivity_require(const struct sensitivity *sensitivity, const char *reducer, const char *name,
                        const char *ending, struct array **array, struct error *err);

/* Whether a run keeps its row out of a reducer's indices. */
bool sensitivity_run_is_lacking(uint64_t status, double value);

/* Fill the tables of every `shares`th reducer, from number `share` on. Every run must be committed. Not collective. */
int results_write_sensitivity(struct results *results, int share, int shares, struct error *err);

/* The part of that for one series, if the block has over_time. */
int sensitivity_write_over_time(const struct sensitivity *sensitivity, const struct array *series, struct error *err);

/* Processors differ in the NaN that they make, and one zero is enough. */
static inline double sensitivity_as_stored(double value)
{
    return isnan(value) ? NAN : value + 0.0;
}

/* The rest read a file whose summary is done. What they give lasts as long as the results are open. */
int sensitivity_read_factors(const struct sensitivity *sensitivity, const char ***names, struct error *err);
int sensitivity_read_findings(const struct sensitivity *sensitivity, const char *reducer, struct finding **findings,
                              struct error *err);

struct interaction {
    int factor, other;
    double parts[INDEX_PARTS];
};

/* Of each pair of factors, once. Returns how many, which is 0 unless the block has second_order. */
size_t sensitivity_read_interactions(const struct sensitivity *sensitivity, const char *reducer,
                                     struct interaction **pairs);

struct lacking_run {
    uint64_t row, run, config, replicate;
    const char *cause; /* its status, or no_value for an ok run whose reducer is not a finite number */
};

/* Visit, in order, each run that has kept a row out of a reducer's indices. */
int sensitivity_visit_lacking(const struct sensitivity *sensitivity, const char *reducer,
                              void (*visit)(void *context, const struct lacking_run *run), void *context,
                              struct error *err);

/* Add where a cell of one of the group's datasets lies: " at factor x1" or " at row 3". */
void sensitivity_describe_cell(const struct results *results, const struct array *array, uint64_t index,
                               struct text *out);

#endif
