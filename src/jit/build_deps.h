/* What a user's model gains from outside its C file: the options of $DROVE_CFLAGS, and the headers, sources, objects
 * and libraries that they or $CPATH lead to. They are listed as a command's files are, so that no file mixes two
 * versions. */
#ifndef JIT_BUILD_DEPS_H
#define JIT_BUILD_DEPS_H

#include "run/depends.h"

/* Whether a model with this source may have any. */
bool build_deps_are_possible(const char *source);

/* Whether those options or variables would let the compiler find a header of this name. */
bool build_deps_lead_to(const char *header);

/* Add a line for each, but for shared libraries. `folder` holds the model as `model.c`, and Drove's headers. */
void build_deps_list(const char *compiler, const char *folder, struct text *lines);

/* Add the shared libraries that came with a model, but for the system's. `handle` has just come from dlopen(). The
 * loader chooses them anew for each job, so a bundle cannot vouch for them. */
void build_deps_list_loaded(void *handle, struct text *paths);

#endif
