/* C turns a real number into an int without a word, so a draw whose arguments were swapped would compile. These macros
 * refuse it, and add no code. A device needs none of them, since the host compiles every model first. */
#ifndef DROVE_COMMON_DRAW_NAMES_HOST_H
#define DROVE_COMMON_DRAW_NAMES_HOST_H

/* src/jit/mistakes.c looks for the message. */
#define DROVE_CHECK_NAME(run, name, ...)                                                    \
    (void)sizeof(struct {                                                                   \
        _Static_assert(_Generic(name, float : 0, double : 0, long double : 0, default : 1), \
                       "the name of a draw must be an integer");                            \
        char drove_never_empty;                                                             \
    })
#define DROVE_CHECKED_NAME(name) (DROVE_CHECK_NAME(0, name, 0), (name))

/* The zeros leave it to the function to say that arguments are missing. */
#define DROVE_CHECKED_DRAW(function, ...) (DROVE_CHECK_NAME(__VA_ARGS__, 0, 0), function(__VA_ARGS__))

#define draw_bits(...) DROVE_CHECKED_DRAW(draw_bits, __VA_ARGS__)
#define draw_uniform(...) DROVE_CHECKED_DRAW(draw_uniform, __VA_ARGS__)
#define draw_integer(...) DROVE_CHECKED_DRAW(draw_integer, __VA_ARGS__)
#define draw_bernoulli(...) DROVE_CHECKED_DRAW(draw_bernoulli, __VA_ARGS__)
#define draw_normal(...) DROVE_CHECKED_DRAW(draw_normal, __VA_ARGS__)
#define draw_exponential(...) DROVE_CHECKED_DRAW(draw_exponential, __VA_ARGS__)
#define draw_poisson(...) DROVE_CHECKED_DRAW(draw_poisson, __VA_ARGS__)
#define draw_binomial(...) DROVE_CHECKED_DRAW(draw_binomial, __VA_ARGS__)
#ifdef DROVE_PHASED_RUN_H
#define draw_place(...) DROVE_CHECKED_DRAW(draw_place, __VA_ARGS__)
#endif

#endif
