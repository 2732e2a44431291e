/* A user's model as one string of bytes: its name, its source and its libraries. This is what rank 0 broadcasts, and
 * what `drove model build` saves. */
#ifndef JIT_BUNDLE_H
#define JIT_BUNDLE_H

#include "jit/compile.h"
#include "run/study.h"

#define BUNDLE_ENDING ".bundle"

/* The parts, in a parcel. Those up to the source keep their places in every version. A hash of them all follows. */
enum { BUNDLE_MARK, BUNDLE_INTERFACE, BUNDLE_NAME, BUNDLE_SOURCE, BUNDLE_LIBRARIES };
enum { BUNDLE_BUILD_DEPS = BUNDLE_LIBRARIES + ISA_LEVELS, BUNDLE_PARTS };

/* False if it is damaged, or is no bundle. Parts that are missing come out empty. */
bool bundle_unpack(const struct text *bundle, struct bytes parts[BUNDLE_PARTS]);

/* Whether a model is given by a path, and not by a built-in's name. */
bool bundle_is_path(const char *model);

/* From `how`, whose name and source must be set. */
int bundle_compile(const struct compilation *how, struct text *bundle, struct error *err);

/* From the C file or bundle at `how`'s path. A bundle from another version of Drove is compiled again. */
int bundle_from_file(struct compilation how, struct text *bundle, struct error *err);

/* Load the study's bundle, and make it the study's model. */
int bundle_open(struct study *study, enum isa isa, struct place place, struct error *err);

#endif
