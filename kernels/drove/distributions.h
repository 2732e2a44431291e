/* Further distributions, on the terms of draws.h. A sequential model always has these. One of another kind includes
 * this file after its kind's header. */
#ifndef DROVE_DISTRIBUTIONS_H
#define DROVE_DISTRIBUTIONS_H

#ifndef DROVE_DRAWS_H
#error "include drove/distributions.h after the header of the model's kind; an automaton makes no draws"
#endif

DROVE_INLINE bool drove_draws_is_shape(double shape)
{
    return shape >= 1e-300 && shape <= 1e300;
}

/* With a scale of 1, by Marsaglia and Tsang's method. A shape below 1 is taken as one more. */
DROVE_INLINE double drove_draws_raised_gamma(Run *run, int name, double shape)
{
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3, c = 1 / square_root(9 * d);
    for (;;) {
        double x = draw_normal(run, name), root = 1 + c * x, v = root * root * root, u = draw_uniform(run, name);
        if (v > 0 && (u < 1 - 0.0331 * (x * x) * (x * x) || natural_log(u) < x * x / 2 + d * (1 - v + natural_log(v))))
            return d * v;
    }
}

/* The logarithm of the factor that brings such a draw down to its true shape. The factor itself may underflow. */
DROVE_INLINE double drove_draws_log_lowering(Run *run, int name, double shape)
{
    return shape < 1 ? natural_log(draw_uniform(run, name)) / shape : 0;
}

/* Its mean is shape * scale. */
DROVE_INLINE double draw_gamma(Run *run, int name, double shape, double scale)
{
    if (!(drove_draws_is_shape(shape) && scale >= 0 && scale < DROVE_MATHS_INFINITY)) {
        run_fail(run, "draw_gamma needs a finite shape above 0, and a finite scale of at least 0");
        return 0;
    }
    double raised = drove_draws_raised_gamma(run, name, shape);
    return (shape < 1 ? raised * natural_exp(drove_draws_log_lowering(run, name, shape)) : raised) * scale;
}

/* Its mean is a / (a + b). */
DROVE_INLINE double draw_beta(Run *run, int name, double a, double b)
{
    if (!(drove_draws_is_shape(a) && drove_draws_is_shape(b))) {
        run_fail(run, "draw_beta needs two finite shapes above 0");
        return 0;
    }
    double x = drove_draws_raised_gamma(run, name, a), y = drove_draws_raised_gamma(run, name, b);
    double log_x = drove_draws_log_lowering(run, name, a), log_y = drove_draws_log_lowering(run, name, b);
    if (log_x < log_y)
        x *= natural_exp(log_x - log_y);
    if (log_y < log_x)
        y *= natural_exp(log_y - log_x);
    return x / (x + y);
}

/* Its logarithm is normal, with the mean mu and the standard deviation sigma. */
DROVE_INLINE double draw_lognormal(Run *run, int name, double mu, double sigma)
{
    if (!(absolute(mu) < DROVE_MATHS_INFINITY && sigma >= 0 && sigma < DROVE_MATHS_INFINITY)) {
        run_fail(run, "draw_lognormal needs a finite mu, and a finite sigma of at least 0");
        return 0;
    }
    return natural_exp(mu + sigma * draw_normal(run, name));
}

/* A total of weights becomes NaN, and stays so, at one that is impossible. */
DROVE_INLINE double drove_draws_add_weight(double total, double weight)
{
    return weight >= 0 ? total + weight : DROVE_MATHS_NAN;
}

/* A uniform point above 0, and not above the total. So the weight that reaches it is never one of 0. */
DROVE_INLINE double drove_draws_point_in(Run *run, int name, double total)
{
    if (!(total > 0 && total < DROVE_MATHS_INFINITY)) {
        run_fail(run, "draw_weighted needs finite weights of at least 0, and one above 0");
        return 0;
    }
    double point = draw_uniform(run, name) * total;
    return point > 0 ? point : total;
}

/* An index from 0 to count - 1, with chances in proportion to the weights. It is a macro because the weights may be of
 * any type and, on a device, in any address space, and OpenCL C 1.2 has no pointer that reaches them all. */
#define draw_weighted(run, name, weights, count)                                               \
    __extension__({                                                                            \
        __typeof__(&(weights)[0]) drove_weights = (weights);                                   \
        int drove_count = (count), drove_taken = 0;                                            \
        double drove_total = 0;                                                                \
        for (int drove_at = 0; drove_at < drove_count; drove_at++)                             \
            drove_total = drove_draws_add_weight(drove_total, drove_weights[drove_at]);        \
        double drove_point = drove_draws_point_in(run, DROVE_CHECKED_NAME(name), drove_total); \
        for (drove_total = 0; drove_total < drove_point && drove_taken < drove_count;)         \
            drove_total += drove_weights[drove_taken++];                                       \
        drove_taken > 0 ? drove_taken - 1 : 0;                                                 \
    })

#ifndef __OPENCL_VERSION__
#define draw_gamma(...) DROVE_CHECKED_DRAW(draw_gamma, __VA_ARGS__)
#define draw_beta(...) DROVE_CHECKED_DRAW(draw_beta, __VA_ARGS__)
#define draw_lognormal(...) DROVE_CHECKED_DRAW(draw_lognormal, __VA_ARGS__)
#endif

#endif
