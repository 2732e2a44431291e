/* `drove model check SPEC.toml`: one run of an existing program, with all that shows whether the spec is right. */
#ifndef MODEL_TOOLS_CHECK_PROGRAM_H
#define MODEL_TOOLS_CHECK_PROGRAM_H

#include "io/spec/spec.h"

/* `say` gets whole lines, as they become known. The run's folder is left under $TMPDIR, to be looked at.
 * Returns EXIT_SOME_RUNS if the run is not ok. The process must have one thread. */
int program_check(const struct spec_source *source, void (*say)(const char *lines), struct error *err);

#endif
