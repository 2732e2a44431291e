/* Sensitivity indices from the outputs of a block's configs. Nothing here knows of files, models or ranks, and memory
 * does not grow with the number of configs. docs/reference/sensitivity-indices.md states the estimators. */
#ifndef SENSITIVITY_ANALYSIS_H
#define SENSITIVITY_ANALYSIS_H

#include "plan/design.h"

/* All that the estimators need to know of a block. Its configs form rows, which are used or left out whole. */
struct analysis {
    enum analysis_kind kind;
    int factor_count; /* of which a group is one */
    uint64_t rows, seed;
    uint64_t grid_levels;   /* of morris */
    const uint64_t *levels; /* each factor's probing_levels() */
    bool second_order, skips_intervals;
};

/* Configs in a row: a base sample of saltelli, a trajectory of morris, a star of radial, or one config of oat. */
uint64_t analysis_row_length(const struct analysis *analysis);

enum { MAX_INDICES = 3 };

struct analysis_method {
    const char *name;
    const char *rows_noun;
    bool has_intervals;
    int index_count, ranked_by;
    struct {
        const char *name, *about;
    } indices[MAX_INDICES];
};

/* By enum analysis_kind. */
extern const struct analysis_method analysis_methods[ANALYSIS_KINDS];

/* Each method's indices, in order. */
enum { SALTELLI_FIRST, SALTELLI_TOTAL };
enum { MORRIS_MU, MORRIS_MU_STAR, MORRIS_SIGMA };
enum { OAT_SWING, OAT_LOW, OAT_HIGH };

enum index_part { INDEX_VALUE, INDEX_LOW, INDEX_HIGH, INDEX_PARTS };

/* What is found of one factor. What the rows cannot tell is NaN. */
struct finding {
    double indices[MAX_INDICES][INDEX_PARTS];
    uint64_t rows;               /* that the indices rest on */
    double (*with)[INDEX_PARTS]; /* its second-order index with each factor, if the caller gives room for those */
};

/* `read` gives the finite outputs of a row's configs, or returns false if the row is left out. It is called for every
 * row in order, and then perhaps for every row again. */
struct row_source {
    bool (*read)(void *context, uint64_t row, double *outputs);
    void *context;
};

/* Fill a finding for each factor. Not for two threads at once. */
void analysis_find(const struct analysis *analysis, struct row_source source, struct finding *findings);

#endif
