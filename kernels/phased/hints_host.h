/* A rule that the model's declarations leave no place for would be ignored, so it is an error that says what is
 * missing. A kind's header includes this last. */
#ifndef DROVE_PHASED_HINTS_HOST_H
#define DROVE_PHASED_HINTS_HOST_H

#ifdef TICK_STAGES
#include "phased/stage_checks_host.h"
#endif

#ifndef SUMS
#define measure(...)                                                                               \
    _Pragma("GCC error \"measure needs SUMS; without them, each stat is the sum of its tallies\"") \
        drove_no_rule(__VA_ARGS__)
#endif

#if defined(DROVE_HAS_POSITIONS) && !defined(SENSES)
#define sense(...) _Pragma("GCC error \"sense needs SENSES\"") drove_no_rule(__VA_ARGS__)
#endif

#if defined(DROVE_HAS_POSITIONS) && !defined(CLAIMS)
#define claim(...) _Pragma("GCC error \"claim needs #define CLAIMS\"") drove_no_rule(__VA_ARGS__)
#endif

#if defined(DROVE_HAS_POSITIONS) && !defined(LAYERS)
#define update_cell(...) _Pragma("GCC error \"update_cell needs LAYERS\"") drove_no_rule(__VA_ARGS__)
#endif

#if defined(DROVE_HAS_POSITIONS) && !defined(MAX_AGENTS)
#define newborn(...) _Pragma("GCC error \"newborn needs MAX_AGENTS\"") drove_no_rule(__VA_ARGS__)
#define die(...) _Pragma("GCC error \"die needs MAX_AGENTS\"") 0
#define give_birth(...) _Pragma("GCC error \"give_birth needs MAX_AGENTS\"") 0
#endif

#endif
