/* What CENSUS_MEASURES adds to a model's Sums and Census. Each entry is one more number that a tally rule may give:
 *
 *   HISTOGRAM(stat, axis)         counted into that STAT_BY
 *   EXTREMES(name)                census->name is its minimum and maximum
 *   DISTRIBUTION(name)            census->name is a Distribution
 *   CLUSTERS(name, neighbours)    census->name is the Clusters of the cells that give anything but 0
 *   REGIONS(name, neighbours)     likewise, of those that give equal numbers
 *
 * In a network the last two are of the nodes, and take only a name. */
#ifndef DROVE_PHASED_MEASURE_TYPES_H
#define DROVE_PHASED_MEASURE_TYPES_H

#include "common/clusters.h"
#include "common/distribution.h"
#include "common/histogram.h"

#ifndef SUMS
#define SUMS SUM(drove_never_empty)
#endif

/* Both are NaN if no number was given, or one is NaN. */
typedef struct {
    double minimum, maximum;
} Extremes;

/* Each use of the list defines DROVE_MEASURE, and most paste the sort onto a macro of their own. */
#define HISTOGRAM(stat, axis) DROVE_MEASURE(HISTOGRAM, stat, axis)
#define EXTREMES(name) DROVE_MEASURE(EXTREMES, name, 0)
#define DISTRIBUTION(name) DROVE_MEASURE(DISTRIBUTION, name, 0)
#ifdef DROVE_HAS_LINKS
#define CLUSTERS(name) DROVE_MEASURE(CLUSTERS, name, 0)
#define REGIONS(name) DROVE_MEASURE(REGIONS, name, 0)
#elif defined(DROVE_CELL_FIELDS)
#define CLUSTERS(name, neighbours) DROVE_MEASURE(CLUSTERS, name, neighbours)
#define REGIONS(name, neighbours) DROVE_MEASURE(REGIONS, name, neighbours)
#else
#define CLUSTERS(name, neighbours) _Pragma("GCC error \"CLUSTERS are of cells, so agents need LAYERS\"")
#define REGIONS(name, neighbours) _Pragma("GCC error \"REGIONS are of cells, so agents need LAYERS\"")
#endif

/* A histogram has a count for each bin, and one for the values that have none. A plane has a value for each item. */
#define DROVE_COUNTS_OF_HISTOGRAM(name, axis) \
    DROVE_FIRST_COUNT_OF_##name, DROVE_LAST_COUNT_OF_##name = DROVE_FIRST_COUNT_OF_##name + LENGTH(axis),
#define DROVE_COUNTS_OF_EXTREMES(name, unused)
#define DROVE_COUNTS_OF_DISTRIBUTION(name, unused)
#define DROVE_COUNTS_OF_CLUSTERS(name, neighbours)
#define DROVE_COUNTS_OF_REGIONS(name, neighbours)
#define DROVE_MEASURE(sort, name, detail) DROVE_COUNTS_OF_##sort(name, detail)
enum { CENSUS_MEASURES DROVE_MEASURE_COUNTS };
#undef DROVE_MEASURE

#define DROVE_RANGE_OF_HISTOGRAM(name)
#define DROVE_RANGE_OF_EXTREMES(name) DROVE_RANGE_FOR_##name,
#define DROVE_RANGE_OF_DISTRIBUTION(name)
#define DROVE_RANGE_OF_CLUSTERS(name)
#define DROVE_RANGE_OF_REGIONS(name)
#define DROVE_MEASURE(sort, name, detail) DROVE_RANGE_OF_##sort(name)
enum { CENSUS_MEASURES DROVE_MEASURE_RANGES };
#undef DROVE_MEASURE

#define DROVE_PLANE_OF_HISTOGRAM(name)
#define DROVE_PLANE_OF_EXTREMES(name)
#define DROVE_PLANE_OF_DISTRIBUTION(name) DROVE_PLANE_FOR_##name,
#define DROVE_PLANE_OF_CLUSTERS(name) DROVE_PLANE_FOR_##name,
#define DROVE_PLANE_OF_REGIONS(name) DROVE_PLANE_FOR_##name,
#define DROVE_MEASURE(sort, name, detail) DROVE_PLANE_OF_##sort(name)
enum { CENSUS_MEASURES DROVE_MEASURE_PLANES };
#undef DROVE_MEASURE

#define DROVE_MEASURE(sort, name, detail) +1 /* NOLINT(bugprone-macro-parentheses): one term of a sum */
enum { DROVE_MEASURE_ENTRIES = 0 CENSUS_MEASURES };
#undef DROVE_MEASURE

/* For types.h. */
#define DROVE_CENSUS_OF_HISTOGRAM(name)
#define DROVE_CENSUS_OF_EXTREMES(name) Extremes name;
#define DROVE_CENSUS_OF_DISTRIBUTION(name) Distribution name;
#define DROVE_CENSUS_OF_CLUSTERS(name) Clusters name;
#define DROVE_CENSUS_OF_REGIONS(name) Clusters name;

#endif
