/* Adaptive replicates: when a config's mean is known well enough for it to need no more. */
#ifndef MEASURE_PRECISION_H
#define MEASURE_PRECISION_H

#include "measure/reducer.h"
#include "measure/summary.h"

#define DEFAULT_RAREST_CHANCE 0.02

/* Ends the name of a column that stands for a reducer's difference from the baseline. */
#define DIFFERENCE_ENDING ":difference"

/* A baseline's replicates follow from those of other configs, so all are open at once. */
enum { MAX_CONFIGS_TO_AIM_AT_DIFFERENCES = 1 << 15 };

struct precision {
    const struct reducer *reducer; /* or NULL if every config gets all its replicates */
    bool is_of_difference;         /* from the config's baseline, and not of its own mean */
    const char *column;            /* its name, with DIFFERENCE_ENDING if so */
    uint64_t min_replicates;       /* that have a value */
    /* Either will do, and one that is not asked for is 0. The second is a share of the mean's size. */
    double half_width, relative_half_width;
    double rarest_chance; /* of an outcome that a config must have had time to show */
};

/* The length of a column's name without that ending. */
size_t precision_reducer_length(const char *column);

/* The fewest values that any config stops at. */
uint64_t precision_fewest(const struct precision *precision);

/* These take the parts that moments_summarise_skewed() gives. */
bool precision_is_met(const struct precision *precision, const double parts[SUMMARY_PARTS]);
/* The fewest values that a config with these so far may stop at, however narrow its interval. */
double precision_floor(const struct precision *precision, const double parts[SUMMARY_PARTS]);
/* How many values it may take in all, going by those so far. Only scheduling depends on it. */
double precision_guess(const struct precision *precision, const double parts[SUMMARY_PARTS]);

#endif
