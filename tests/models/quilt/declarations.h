/* The models of this folder give every entry of CENSUS_MEASURES, of a state that a replay shows. */
#define ABOUT "Measures its random state"
#define PARAMS REAL(stray, 0, 0, 3, "Added to each colour")
#define NAMED_AXES \
    NUMERIC_AXIS(band, 300, -1, 0.01) NUMERIC_AXIS(order, 6, 0, 1) NUMERIC_AXIS(item, 10, 0, 1) AXIS(hue, 3, "a|b|c")
#define STATS                                                                                       \
    STAT_BY(bands, "Bands", band, "")                                                               \
    STAT_BY(hues, "Hues", hue, "")                                                                  \
    STAT_BY(order, "Order", order, "Count, minimum, maximum, two quantiles and a Gini coefficient") \
    STAT_BY(clusters, "Clusters", item, "") STAT(total, "Total", "")
#define SUMS SUM(total)
#define CENSUS_MEASURES \
    HISTOGRAM(bands, band) EXTREMES(range) DISTRIBUTION(all) HISTOGRAM(hues, hue) DISTRIBUTION(rich) PATCHES
