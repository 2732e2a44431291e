#include "io/results/h5.h"

#include "io/results/results.h"
#include "plan/value.h"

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
    struct param labelled = {.type = PARAM_CHOICE, .labels = labels};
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
