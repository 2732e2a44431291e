/* What the unit tests share. Each file defines one suite. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "executor/executor.h"
#include "run/study.h"

#include <CUnit/CUnit.h>
#include <string.h>

#define TEST(function)      \
    {                       \
#function, function \
    }
#define SUITE(name, ...) CU_TestInfo name##_suite[] = {__VA_ARGS__, CU_TEST_INFO_NULL}

/* Whether slow checks run in full, as under tests/run.sh --full. */
bool unit_is_full(void);

/* A sanitizer makes a cell many times slower, so it takes this many times fewer to last as long. */
#if defined(__SANITIZE_THREAD__)
enum { UNIT_SHRINKAGE = 8 };
#elif defined(__SANITIZE_ADDRESS__)
enum { UNIT_SHRINKAGE = 4 };
#else
enum { UNIT_SHRINKAGE = 1 };
#endif

/* A seeded number below `bound`. */
uint64_t unit_random(uint64_t *state, uint64_t bound);

/* Load a spec, called "spec" in messages. `initial` is the text of that input, or NULL. Returns NULL on an error. */
struct study *unit_try_study(const char *spec, const char *initial, struct error *err);

/* The same from a format, where an error ends the program. */
struct study *unit_study(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Where an error ends the program. */
struct executor *unit_executor(int workers) __attribute__((returns_nonnull));

/* The name of any task whose name does not matter. */
void unit_name(const void *state, struct text *out);

/* The state of one cell of an automaton. */
int unit_cell(struct world *world, uint32_t x, uint32_t y);

#endif
