/* The normal distribution, in the engine's own maths, and accurate far into its tails. */
#ifndef PLAN_NORMAL_H
#define PLAN_NORMAL_H

/* The chance that a standard normal is below z. */
double normal_below(double z);

/* The quantile at a fraction in [0, 1] of a normal that is cut off at min and max, however far they are from its mean.
 */
double normal_quantile(double mean, double sd, double min, double max, double fraction);

#endif
