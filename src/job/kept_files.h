/* Giving a merged or compacted results file the kept files of those that it was made from. They are gathered before
 * it gets its name, so that a full disk leaves no file that lacks them. */
#ifndef JOB_KEPT_FILES_H
#define JOB_KEPT_FILES_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>

/* Into a draft beside `out`. Warns of runs whose kept files are gone. */
int kept_files_gather(const char *const *paths, int count, const char *out, struct text *warnings, struct error *err);

/* Call it whatever `rc`, the outcome of gathering and then of writing `out`. If that is 0 the draft becomes the folder
 * of `out`, and otherwise it is removed and `rc` is returned. */
int kept_files_finish(int rc, const char *out, bool replaces, struct text *warnings, struct error *err);

#endif
