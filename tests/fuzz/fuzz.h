/* A target for each parser. libFuzzer drives them through run.sh, and the unit suite `fuzz` with seeded mutations.
 * No target opens a file, starts a program or loads code. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/parcel.h"

struct fuzz_target {
    const char *name;
    /* Whether the parser took the input. The arena is freed afterwards. */
    bool (*read)(struct bytes input, struct arena *arena);
    const struct bytes *seeds; /* inputs that it takes, ending in a blank */
};

/* clang-format off */
#define SEED(literal) {literal, sizeof(literal) - 1}
#define SEEDS(...) (const struct bytes[]){__VA_ARGS__, {0}}
/* clang-format on */

/* Each list ends in a blank. */
extern const struct fuzz_target fuzz_byte_targets[], fuzz_table_targets[], fuzz_study_targets[];

/* NULL after the last. */
const struct fuzz_target *fuzz_target_at(int index);

bool fuzz_run(const struct fuzz_target *target, struct bytes input);

/* Abort, with the input, if a promise is broken. */
#define REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *promise, const char *file, int line);

/* The input as it is, with a zero after it. */
char *fuzz_string(struct bytes input, struct arena *arena);

/* The input as a file's reader would give it, in a block of its own size, or NULL if it is not text. */
char *fuzz_text(struct bytes input, struct arena *arena);

/* Whether `rc` is 0. Anything else must blame the input, and say why in `err`, which started zeroed. */
bool fuzz_is_taken(int rc, const struct error *err);

/* Whether, as RLE, these few bytes might rightly fill a grid that takes seconds and gigabytes. */
bool fuzz_is_vast(const char *text);

#endif
