/* One run's checkpoint on disk: a header, some contents, and a checksum of both. It is written under another name,
 * flushed, and renamed, so that a kill leaves either it or the one before. */
#ifndef RUN_CHECKPOINT_FILE_H
#define RUN_CHECKPOINT_FILE_H

#include "run/checkpoint_folder.h"

#include <stdio.h>

/* `write` gives NULL, or why it cannot. `worked_s` is the time that the run has had. A failure gives a warning. */
bool checkpoint_file_write(struct checkpoint_folder *folder, uint64_t run, double worked_s,
                           const char *(*write)(void *context, FILE *stream), void *context);

/* `read` is called only if the file is whole, and was written by this build of Drove under the run's present key. It
 * must take all the contents. A file that is there but of no use gives a warning. */
bool checkpoint_file_read(struct checkpoint_folder *folder, uint64_t run, double *worked_s,
                          bool (*read)(void *context, FILE *stream), void *context);

/* The same for a shared beginning, which has one of a few places, and a key that says what it is. These give no
 * warning. `run` is the one that writes it. */
struct beginning_place {
    uint64_t index, key;
};

void checkpoint_file_write_beginning(const struct checkpoint_folder *folder, struct beginning_place place, uint64_t run,
                                     const char *(*write)(void *context, FILE *stream), void *context);
bool checkpoint_file_read_beginning(const struct checkpoint_folder *folder, struct beginning_place place,
                                    bool (*read)(void *context, FILE *stream), void *context);

#endif
