#include "io/results/h5.h"

#include "io/results/crash_guard.h"
#include "io/results/results.h"
#include "plan/value.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAUSE_SIZE = 200 };

static char latest_cause[CAUSE_SIZE];

/* The innermost entry knows the cause, and often quotes the system's message among much else. */
static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *unused)
{
    static const char marker[] = "error message = '";
    (void)unused;
    if (depth == 0 && entry->desc) {
        const char *quoted = strstr(entry->desc, marker), *cause = quoted ? quoted + strlen(marker) : entry->desc;
        snprintf(latest_cause, sizeof latest_cause, "%.*s", (int)strcspn(cause, quoted ? "'" : "\n"), cause);
    }
    return 0;
}

/* The next HDF5 call clears the stack, even a close, so the cause is kept as each failure happens. */
static herr_t on_failure(hid_t stack, void *unused)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, keep_innermost, unused);
}

/* HDF5 then keeps its failures to itself, for h5_failure() to explain. */
void results_start_library(void)
{
    /* Drove has its own lock, and HDF5's fails on file systems that have none. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    /* HDF5 would try again to close a file that it could not write, and crash: at exit, and also inside
     * MPI_Finalize() if it had started after MPI. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, on_failure, NULL);
}

void h5_describe(struct error *err, const char *verb, const char *file)
{
    error_describe(err, NOWHERE, "cannot %s %s: %s", verb, file, *latest_cause ? latest_cause : "unknown cause");
}

int h5_damage(struct error *err, const char *file)
{
    return error_at(err, NOWHERE, "%s is damaged: %s", file, *latest_cause ? latest_cause : "HDF5 cannot read it");
}

hid_t h5_open_to_read(const char *path, int *descriptor)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    int *own = NULL;
    H5Pset_fapl_sec2(access);
    /* Reading ahead could pair a new status with old data. */
    H5Pset_sieve_buf_size(access, 0);
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (file >= 0 && H5Fget_vfd_handle(file, access, (void **)&own) >= 0)
        *descriptor = fcntl(*own, F_DUPFD_CLOEXEC, 0);
    h5_release(access);
    return file;
}

uint64_t h5_end(hid_t file)
{
    haddr_t end = 0;
    hsize_t user_block = 0, size = 0;
    hid_t properties = H5Fget_create_plist(file);
    H5Pget_userblock(properties, &user_block);
    h5_release(properties);
    H5Fget_eoa(file, &end);
    /* h5jam puts a block before the file, and keeps or adds bytes after it. */
    H5Fget_filesize(file, &size);
    return user_block ? size : end;
}

bool h5_reclaim(hid_t type, hid_t space, void *cells)
{
#if H5_VERSION_GE(1, 12, 0)
    return H5Treclaim(type, space, H5P_DEFAULT, cells) >= 0;
#else
    return H5Dvlen_reclaim(type, space, H5P_DEFAULT, cells) >= 0;
#endif
}

/* Only what has a varying length lies in a heap. */
static bool read_if_in_heap(hid_t object, bool is_attribute)
{
    enum { MOST_CELLS = 1 << 16 };
    hid_t stored = is_attribute ? H5Aget_type(object) : H5Dget_type(object);
    hid_t space = is_attribute ? H5Aget_space(object) : H5Dget_space(object);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    bool well = stored >= 0 && count >= 0;
    if (well && count > 0 && count <= MOST_CELLS &&
        (H5Tis_variable_str(stored) > 0 || H5Tget_class(stored) == H5T_VLEN)) {
        hid_t type = H5Tget_native_type(stored, H5T_DIR_DEFAULT);
        void *cells = alloc_zeroed((size_t)count, H5Tget_size(type));
        well = (is_attribute ? H5Aread(object, type, cells)
                             : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells)) >= 0;
        well = well && h5_reclaim(type, space, cells);
        free(cells);
        h5_release(type);
    }
    h5_release(space);
    h5_release(stored);
    return well;
}

/* A failure is told by 1, which also ends an iteration, and leaves HDF5's own cause as the latest. */
static herr_t read_attribute(hid_t object, const char *name, const H5A_info_t *facts, void *unused)
{
    (void)facts, (void)unused;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    bool well = attribute >= 0 && read_if_in_heap(attribute, true);
    h5_release(attribute);
    return !well;
}

static herr_t read_object(hid_t group, const char *name, const H5L_info_t *link, void *unused)
{
    (void)unused;
    crash_guard_renew();
    if (link && link->type != H5L_TYPE_HARD)
        return 0;
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    bool well = object >= 0 && H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_attribute, NULL) == 0 &&
                (H5Iget_type(object) != H5I_DATASET || read_if_in_heap(object, false));
    h5_release(object);
    return !well;
}

bool h5_read_every_text(hid_t file)
{
    return read_object(file, "/", NULL, NULL) == 0 &&
           H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, read_object, NULL) == 0;
}

bool h5_is_file(const char *path)
{
#if H5_VERSION_GE(1, 12, 0)
    return H5Fis_accessible(path, H5P_DEFAULT) > 0;
#else
    return H5Fis_hdf5(path) > 0;
#endif
}

void h5_release(hid_t id)
{
    if (id > 0)
        H5Idec_ref(id);
}

hid_t h5_ordered_properties(hid_t property_class)
{
    hid_t properties = H5Pcreate(property_class);
    H5Pset_link_creation_order(properties, CREATION_ORDER);
    H5Pset_attr_creation_order(properties, CREATION_ORDER);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

hid_t h5_type(enum cell_type type, bool in_file)
{
    const hid_t types[][2] = {[CELL_U8] = {H5T_NATIVE_UINT8, H5T_STD_U8LE},
                              [CELL_I32] = {H5T_NATIVE_INT32, H5T_STD_I32LE},
                              [CELL_I64] = {H5T_NATIVE_INT64, H5T_STD_I64LE},
                              [CELL_U64] = {H5T_NATIVE_UINT64, H5T_STD_U64LE},
                              [CELL_REAL] = {H5T_NATIVE_DOUBLE, H5T_IEEE_F64LE},
                              [CELL_CHAR] = {H5T_C_S1, H5T_C_S1},
                              [CELL_STRING] = {H5T_C_S1, H5T_C_S1}};
    hid_t copy = H5Tcopy(types[type][in_file]);
    if (type == CELL_CHAR)
        H5Tset_strpad(copy, H5T_STR_NULLPAD);
    if (type == CELL_STRING) {
        H5Tset_size(copy, H5T_VARIABLE);
        H5Tset_cset(copy, H5T_CSET_UTF8);
    }
    return copy;
}

static bool set_attribute(hid_t object, const char *name, enum cell_type type, enum cell_type given, const void *data,
                          hsize_t count)
{
    hid_t stored = h5_type(type, true), held = h5_type(given, false);
    hid_t space = count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, stored, space, H5P_DEFAULT, H5P_DEFAULT);
    bool done = attribute >= 0 && H5Awrite(attribute, held, data) >= 0;
    h5_release(attribute);
    h5_release(space);
    h5_release(held);
    h5_release(stored);
    return done;
}

bool h5_set_numbers(hid_t object, const char *name, enum cell_type type, const int64_t *values, int count)
{
    return set_attribute(object, name, type, CELL_I64, values, (hsize_t)count);
}

bool h5_set_reals(hid_t object, const char *name, const double *values, int count)
{
    return set_attribute(object, name, CELL_REAL, CELL_REAL, values, (hsize_t)count);
}

bool h5_set_text(hid_t object, const char *name, const char *text)
{
    return set_attribute(object, name, CELL_STRING, CELL_STRING, &text, 0);
}

static bool get_scalar(hid_t object, const char *name, enum cell_type as, void *value)
{
    if (H5Aexists(object, name) <= 0)
        return false;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute), type = h5_type(as, false);
    bool done = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    h5_release(type);
    h5_release(space);
    h5_release(attribute);
    return done;
}

/* The CF conventions part labels with blanks, so the exact ones are kept beside them. */
bool h5_set_labels(hid_t dataset, enum cell_type type, const char *labels)
{
    struct drove_param labelled = {.type = DROVE_PARAM_CHOICE, .labels = labels};
    int count = value_label_count(&labelled);
    int64_t *values = alloc_zeroed((size_t)count, sizeof *values);
    struct text meanings = {0};
    for (int at = 0; at < count; at++)
        values[at] = at;
    for (const char *at = labels; *at; at++)
        text_add(&meanings, *at == '|' ? " " : *at == ' ' ? "_" : at, 1);
    bool well = h5_set_numbers(dataset, "flag_values", type, values, count) &&
                h5_set_text(dataset, "flag_meanings", text_string(&meanings)) &&
                h5_set_text(dataset, LABELS_ATTRIBUTE, labels);
    text_free(&meanings);
    free(values);
    return well;
}

bool h5_get_number(hid_t object, const char *name, int64_t *value)
{
    return get_scalar(object, name, CELL_I64, value);
}

const char *h5_get_text(hid_t object, const char *name, struct arena *arena)
{
    char *read = NULL;
    if (!get_scalar(object, name, CELL_STRING, &read) || !read)
        return NULL;
    const char *text = arena_printf(arena, "%s", read);
    H5free_memory(read);
    return text;
}
