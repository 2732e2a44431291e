#include "io/results/raw.h"

#include "base/number.h"
#include "io/results/h5.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int set_lock(int descriptor, short type, struct range bytes)
{
    struct flock lock = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)bytes.first, .l_len = (off_t)bytes.count};
    while (fcntl(descriptor, F_SETLKW, &lock))
        if (errno != EINTR)
            return errno;
    return 0;
}

/* Read into `to`, or if that is NULL write `from`. Returns 0 or an errno. A disk that fills takes part of a write, and
 * fails only the next. */
static int move_bytes(int descriptor, struct range bytes, char *to, const char *from)
{
    for (uint64_t done = 0; done < bytes.count;) {
        off_t offset = (off_t)(bytes.first + done);
        ssize_t moved = to ? pread(descriptor, to + done, bytes.count - done, offset)
                           : pwrite(descriptor, from + done, bytes.count - done, offset);
        if (moved > 0)
            done += (uint64_t)moved;
        else if (moved == 0)
            return EIO;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* The same under a lock. That makes an NFS client drop its cache first, and send only these bytes: it would otherwise
 * send whole pages, with stale copies of other nodes' rows. Unlocking sends them too, but reports no failure. */
static int move_locked_bytes(int descriptor, struct range bytes, char *to, const char *from)
{
    int cause = set_lock(descriptor, to ? F_RDLCK : F_WRLCK, bytes);
    if (cause)
        return cause;
    cause = move_bytes(descriptor, bytes, to, from);
    if (cause == 0 && !to && fsync(descriptor))
        cause = errno;
    int unlocking = set_lock(descriptor, F_UNLCK, bytes);
    return cause ? cause : unlocking;
}

bool raw_has_made_room(const struct raw_file *raw, int cause)
{
    return (cause == ENOSPC || cause == EDQUOT) && raw->make_room && raw->make_room(raw->context);
}

int raw_move(const struct raw_file *raw, const char *file, struct range bytes, void *to, const void *from,
             struct error *err)
{
    int cause;
    do
        cause = (raw->locks_ranges ? move_locked_bytes : move_bytes)(raw->descriptor, bytes, to, from);
    while (raw_has_made_room(raw, cause));
    return cause ? error_of_machine(err, "cannot %s %s: %s", to ? "read" : "write", file, strerror(cause)) : 0;
}

/* The cells are as the file stores them. */
static int move_cells(const struct array *array, uint64_t first, uint64_t count, void *to, const void *from,
                      struct error *err)
{
    const char *verb = to ? "read" : "write";
    if (!array->is_in_place)
        return error_of_machine(err, "cannot %s %s: %s is not contiguous", verb, array->file, array->path);
    if (array->type == CELL_STRING || first > array->cells || count > array->cells - first)
        return error_of_machine(err, "cannot %s %s: %s has the wrong type or shape", verb, array->file, array->path);
    size_t size = H5Tget_size(array->stored_type);
    struct range bytes = {array->offset + first * size, count * size};
    return raw_move(array->raw, array->file, bytes, to, from, err);
}

/* HDF5 converts in place, so this has room for the wider type. NULL if the types are the same. */
static void *conversion_buffer(const struct array *array, hid_t held, uint64_t count)
{
    if (H5Tequal(held, array->stored_type) > 0)
        return NULL;
    return alloc_resize(NULL, count, larger(H5Tget_size(held), H5Tget_size(array->stored_type)));
}

int raw_read(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, void *to, struct error *err)
{
    if (count == 0)
        return 0;
    hid_t held = h5_type(as, false);
    void *buffer = conversion_buffer(array, held, count);
    int rc = move_cells(array, first, count, buffer ? buffer : to, NULL, err);
    if (rc == 0 && buffer) {
        if (H5Tconvert(array->stored_type, held, count, buffer, NULL, H5P_DEFAULT) < 0)
            rc = h5_failure(err, "read", array->file);
        else
            memcpy(to, buffer, count * cell_size(as));
    }
    free(buffer);
    h5_release(held);
    return rc;
}

int raw_write(const struct array *array, uint64_t first, uint64_t count, enum cell_type as, const void *from,
              struct error *err)
{
    if (count == 0)
        return 0;
    hid_t held = h5_type(as, false);
    void *buffer = conversion_buffer(array, held, count);
    int rc = 0;
    if (buffer) {
        memcpy(buffer, from, count * cell_size(as));
        if (H5Tconvert(held, array->stored_type, count, buffer, NULL, H5P_DEFAULT) < 0)
            rc = h5_failure(err, "write", array->file);
    }
    if (rc == 0)
        rc = move_cells(array, first, count, NULL, buffer ? buffer : from, err);
    free(buffer);
    h5_release(held);
    return rc;
}
