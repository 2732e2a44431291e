/* `drove compact`. The copy is written under another name and read back before it takes the file's place, so a kill at
 * any point leaves one whole file or the other. */
#ifndef JOB_COMPACT_H
#define JOB_COMPACT_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

struct compaction {
    const char *path;
    const char *out; /* or NULL, to replace the file itself */
    bool replaces;   /* a file that is at `out` */
    /* These are filled in. */
    uint64_t bytes_before, bytes_after; /* on the disk */
    bool was_compact;
    struct text warnings;
};

int compact_results(struct compaction *compaction, struct error *err);

#endif
