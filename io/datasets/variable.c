#include "io/datasets/variable.h"

#include "io/inputs/data.h"
#include "io/results/crash_guard.h"
#include "io/results/h5.h"

#include <hdf5_hl.h>
#include <math.h>
#include <string.h>

#define UNREADABLE "cannot be read: it is damaged, or needs a filter that this HDF5 lacks"

enum { MOST_CODES = 16 };

struct attribute {
    double values[MOST_CODES];
    int count; /* -1 if it is there, but is not a few numbers */
};

static struct attribute attribute_of(hid_t dataset, const char *name)
{
    struct attribute found = {{0}, 0};
    if (H5Aexists(dataset, name) <= 0)
        return found;
    hid_t attribute = H5Aopen(dataset, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    bool is_read = count > 0 && count <= MOST_CODES && H5Aread(attribute, H5T_NATIVE_DOUBLE, found.values) >= 0;
    found.count = is_read ? (int)count : -1;
    h5_release(space);
    h5_release(attribute);
    return found;
}

/* A code may be written as a double beside floats. */
static bool is_among(const struct attribute *codes, double stored, bool is_float)
{
    for (int at = 0; at < codes->count; at++)
        if (stored == codes->values[at] || (is_float && (float)stored == (float)codes->values[at]))
            return true;
    return false;
}

/* netCDF fills what was never written, and records that value only in the dataset's properties. Any byte may be data.
 */
static struct attribute default_fill(hid_t dataset, hid_t type)
{
    struct attribute fill = {{0}, 0};
    H5D_fill_value_t status = H5D_FILL_VALUE_UNDEFINED;
    hid_t properties = H5Dget_create_plist(dataset);
    bool is_netcdf = H5Aexists(dataset, "DIMENSION_LIST") > 0 || H5Aexists(dataset, "_Netcdf4Dimid") > 0;
    if (is_netcdf && H5Tget_size(type) > 1 && H5Pfill_value_defined(properties, &status) >= 0 &&
        status == H5D_FILL_VALUE_USER_DEFINED && H5Pget_fill_value(properties, H5T_NATIVE_DOUBLE, fill.values) >= 0)
        fill.count = fabs(fill.values[0]) >= INT16_MAX;
    h5_release(properties);
    return fill;
}

/* Codes and valid ranges are in stored units, so they are compared before the scale is applied. */
static const char *unpack(hid_t dataset, hid_t type, struct variable *variable)
{
    struct attribute fill = attribute_of(dataset, "_FillValue"), missing = attribute_of(dataset, "missing_value");
    struct attribute scale = attribute_of(dataset, "scale_factor"), offset = attribute_of(dataset, "add_offset");
    struct attribute range = attribute_of(dataset, "valid_range");
    struct attribute least = attribute_of(dataset, "valid_min"), most = attribute_of(dataset, "valid_max");
    if (fill.count < 0 || missing.count < 0 || (unsigned)scale.count > 1 || (unsigned)offset.count > 1 ||
        (unsigned)least.count > 1 || (unsigned)most.count > 1 || (range.count && range.count != 2))
        return "has a scale_factor, add_offset, _FillValue, missing_value or valid range that is malformed";
    if (H5Aexists(dataset, "_Unsigned") > 0 && H5Tget_class(type) == H5T_INTEGER)
        return "has the attribute _Unsigned; save it with a type that has the right sign";
    fill = fill.count ? fill : default_fill(dataset, type);
    bool is_float = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
    double low = range.count ? range.values[0] : least.count ? least.values[0] : -INFINITY;
    double high = range.count ? range.values[1] : most.count ? most.values[0] : INFINITY;
    for (double *at = variable->numbers; at < variable->numbers + variable->count; at++) {
        if (is_among(&fill, *at, is_float) || is_among(&missing, *at, is_float) || *at < low || *at > high)
            *at = NAN;
        *at = scale.count ? *at * scale.values[0] : *at;
        *at = offset.count ? *at + offset.values[0] : *at;
    }
    return NULL;
}

static bool read_as(hid_t dataset, const char *member, hid_t type, void *cells)
{
    hid_t wanted = member ? H5Tcreate(H5T_COMPOUND, H5Tget_size(type)) : H5Tcopy(type);
    bool is_read = (!member || H5Tinsert(wanted, member, 0, type) >= 0) &&
                   H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells) >= 0;
    h5_release(wanted);
    return is_read;
}

static const char *read_words(hid_t dataset, const char *member, hid_t type, struct arena *arena,
                              struct variable *variable)
{
    enum { MOST_BYTES = 1 << 28 };
    size_t size = H5Tget_size(type);
    if (size > MOST_BYTES / variable->count)
        return "has too much text for labels";
    void *cells = arena_zeroed(arena, variable->count, size);
    if (!read_as(dataset, member, type, cells))
        return UNREADABLE;
    bool is_variable = H5Tis_variable_str(type) > 0;
    /* netCDF's classic model has no strings, so each label is a row of characters. */
    hsize_t lengths[H5S_MAX_RANK];
    hid_t space = H5Dget_space(dataset);
    if (size == 1 && H5Sget_simple_extent_dims(space, lengths, NULL) == 2) {
        variable->count = lengths[0];
        size = lengths[1];
    }
    h5_release(space);
    variable->words = arena_zeroed(arena, variable->count, sizeof *variable->words);
    for (size_t at = 0; at < variable->count; at++) {
        char *own = is_variable ? ((char **)cells)[at] : NULL;
        variable->words[at] = is_variable ? arena_printf(arena, "%s", own ? own : "")
                                          : arena_printf(arena, "%.*s", (int)size, (char *)cells + at * size);
        H5free_memory(own);
    }
    return NULL;
}

static const char *read_numbers(hid_t dataset, const char *member, hid_t type, struct arena *arena,
                                struct variable *variable)
{
    H5T_class_t class = H5Tget_class(type);
    if (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM)
        return "does not hold plain numbers";
    variable->numbers = arena_zeroed(arena, variable->count, sizeof *variable->numbers);
    crash_guard_allow(1 + (int)(variable->count >> 20));
    if (!read_as(dataset, member, H5T_NATIVE_DOUBLE, variable->numbers))
        return UNREADABLE;
    return member ? NULL : unpack(dataset, type, variable);
}

const char *variable_read(hid_t dataset, const char *member, struct arena *arena, struct variable *variable)
{
    hid_t space = H5Dget_space(dataset), whole = H5Dget_type(dataset);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    int index = member ? H5Tget_member_index(whole, member) : 0;
    hid_t type = !member ? H5Tcopy(whole) : index < 0 ? H5I_INVALID_HID : H5Tget_member_type(whole, (unsigned)index);
    const char *fault = index < 0                  ? "is not there"
                        : count < 0 || type < 0    ? UNREADABLE
                        : count == 0               ? "is empty"
                        : count > MAX_DATA_NUMBERS ? "has more than 40,000,000 numbers, which is the limit"
                                                   : NULL;
    *variable = (struct variable){.count = (size_t)count};
    if (!fault)
        fault = (H5Tget_class(type) == H5T_STRING ? read_words : read_numbers)(dataset, member, type, arena, variable);
    h5_release(type);
    h5_release(whole);
    h5_release(space);
    return fault;
}

struct variable variable_as_labels(hid_t dataset, struct arena *arena)
{
    struct variable labels = {0};
    char name[sizeof BARE_AXIS] = "";
    if (H5DSis_scale(dataset) > 0)
        H5DSget_scale_name(dataset, name, sizeof name);
    if (strcmp(name, BARE_AXIS) == 0 || variable_read(dataset, NULL, arena, &labels))
        labels.count = 0;
    return labels;
}

struct scale_search {
    struct arena *arena;
    struct variable found;
    char scale[256]; /* its path */
};

static herr_t take_scale(hid_t dataset, unsigned dimension, hid_t scale, void *context)
{
    (void)dataset, (void)dimension;
    struct scale_search *search = context;
    H5Iget_name(scale, search->scale, sizeof search->scale);
    search->found = variable_as_labels(scale, search->arena);
    return search->found.count > 0;
}

static struct scale_search search_scales(hid_t dataset, int dimension, struct arena *arena)
{
    struct scale_search search = {.arena = arena};
    if (H5DSget_num_scales(dataset, (unsigned)dimension) > 0)
        H5DSiterate_scales(dataset, (unsigned)dimension, NULL, take_scale, &search);
    return search;
}

static bool only_counts(const struct variable *labels)
{
    for (size_t at = 0; at < labels->count; at++)
        if (!labels->numbers || labels->numbers[at] != (double)at + (labels->numbers[0] == 1))
            return false;
    return true;
}

/* netCDF's are strings of a fixed length, and h5py's of a varying one. NULL if there is none. */
static const char *text_attribute(hid_t dataset, const char *name, struct arena *arena)
{
    const char *varying = h5_get_text(dataset, name, arena);
    if (varying || H5Aexists(dataset, name) <= 0)
        return varying;
    hid_t attribute = H5Aopen(dataset, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    bool is_fixed = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
    char *text = is_fixed ? arena_zeroed(arena, H5Aget_storage_size(attribute) + 1, 1) : NULL;
    text = text && H5Aread(attribute, type, text) >= 0 ? text : NULL;
    h5_release(type);
    h5_release(attribute);
    return text;
}

/* Those that the attribute `coordinates` lists, as xarray writes any that is not an index. Words come first. */
static struct variable auxiliary_coordinates(hid_t dataset, const char *scale, struct arena *arena)
{
    char path[256] = "";
    const char *listed = text_attribute(dataset, "coordinates", arena);
    struct variable best = {0};
    H5Iget_name(dataset, path, sizeof path);
    for (char *rest = listed && *path ? arena_printf(arena, "%s", listed) : NULL; rest && !best.words;) {
        const char *name = arena_printf(arena, "%.*s/%s", (int)(strrchr(path, '/') - path), path, strsep(&rest, " "));
        hid_t other = H5Oopen(dataset, name, H5P_DEFAULT);
        if (H5Iget_type(other) == H5I_DATASET && strcmp(search_scales(other, 0, arena).scale, scale) == 0) {
            struct variable labels = variable_as_labels(other, arena);
            best = !only_counts(&labels) && (labels.words || !best.count) ? labels : best;
        }
        h5_release(other);
    }
    return best;
}

struct variable variable_coordinates(hid_t dataset, int dimension, struct arena *arena)
{
    struct scale_search own = search_scales(dataset, dimension, arena);
    struct variable other = {0};
    if (*own.scale && only_counts(&own.found))
        other = auxiliary_coordinates(dataset, own.scale, arena);
    return other.count ? other : own.found;
}
