/* A job's reads and writes, which go straight to a dataset's bytes with pread() and pwrite(). The datasets are
 * contiguous and never move, so HDF5 is asked only where each starts, and to convert numbers. */
#ifndef IO_RESULTS_RAW_H
#define IO_RESULTS_RAW_H

#include "base/ranges.h"
#include "io/results/array.h"

struct raw_file {
    int descriptor;    /* or -1 */
    bool locks_ranges; /* each read and write, which keeps the caches of NFS clients coherent */
    /* Asked when the disk is full, if it is set. Returns whether it has freed some space. */
    bool (*make_room)(void *context);
    void *context;
};

/* Read some bytes into `to`, or if that is NULL write `from`. `file` is for messages. */
int raw_move(const struct raw_file *raw, const char *file, struct range bytes, void *to, const void *from,
             struct error *err);

/* Whether an errno says that the disk is full, and some room has been made. */
bool raw_has_made_room(const struct raw_file *raw, int cause);

/* array_read() and array_write() for an array that has a `raw` file. They take no variable-length string. */
int raw_read(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, void *to, struct error *err);
int raw_write(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, const void *from,
              struct error *err);

#endif
