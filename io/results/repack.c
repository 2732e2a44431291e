#include "io/results/repack.h"

#include "base/number.h"
#include "io/results/h5.h"

#include <hdf5_hl.h>
#include <stdlib.h>
#include <string.h>

/* Two chunks fit the cache that HDF5 gives a dataset by default. */
enum { CHUNK_BYTES = 1 << 19, DEFLATE_LEVEL = 5, DEEPEST_GROUP = 32 };

struct repack {
    hid_t file; /* the new one */
    enum storage storage;
    struct text stranger; /* the name of something that cannot be copied */
};

struct level {
    struct repack *repack;
    hid_t group; /* in the new file */
    int depth;
};

static bool has_heap_cells(hid_t type)
{
    return H5Tis_variable_str(type) > 0 || H5Tdetect_class(type, H5T_VLEN) > 0 || H5Tget_class(type) == H5T_COMPOUND;
}

/* These two lists hold addresses in the old file, and are made again as scales are attached. */
static herr_t copy_attribute(hid_t from, const char *name, const H5A_info_t *facts, void *to)
{
    if (strcmp(name, "DIMENSION_LIST") == 0 || strcmp(name, "REFERENCE_LIST") == 0)
        return 0;
    hid_t source = H5Aopen(from, name, H5P_DEFAULT), stored = H5Aget_type(source), space = H5Aget_space(source);
    hid_t type = H5Tcopy(stored), naming = H5Pcreate(H5P_ATTRIBUTE_CREATE);
    H5Pset_char_encoding(naming, facts->cset);
    hid_t target = H5Acreate2(*(hid_t *)to, name, type, space, naming, H5P_DEFAULT);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    void *cells = alloc_zeroed(count > 0 ? (size_t)count : 1, larger(H5Tget_size(type), 1));
    bool well = target >= 0 && H5Tdetect_class(type, H5T_REFERENCE) == 0 && H5Aread(source, type, cells) >= 0;
    well = well && H5Awrite(target, type, cells) >= 0 && h5_reclaim(type, space, cells);
    free(cells);
    const hid_t ids[] = {target, naming, type, space, stored, source};
    for (int at = 0; at < COUNT_OF(ids); at++)
        h5_release(ids[at]);
    return well ? 0 : -1;
}

static bool copy_attributes(hid_t from, hid_t properties, hid_t to)
{
    unsigned order = 0;
    H5Pget_attr_creation_order(properties, &order);
    return H5Aiterate2(from, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL, copy_attribute, &to) >= 0;
}

/* Whole rows as far as they fit, so that a chunk's cells are consecutive, as readers go through them. */
static void choose_chunk(int axes, const hsize_t *lengths, size_t cell_bytes, hsize_t *chunk)
{
    uint64_t room = larger(CHUNK_BYTES / cell_bytes, 1);
    for (int axis = axes - 1; axis >= 0; axis--) {
        uint64_t pieces = (lengths[axis] + room - 1) / room;
        chunk[axis] = (lengths[axis] + pieces - 1) / pieces;
        room = larger(room / lengths[axis], 1);
    }
}

static bool copy_cells(hid_t from, hid_t to, hid_t type, hid_t space, const hsize_t *lengths, const hsize_t *chunk)
{
    int axes = H5Sget_simple_extent_ndims(space);
    hsize_t start[H5S_MAX_RANK] = {0}, extent[H5S_MAX_RANK];
    void *cells = alloc_zeroed(larger(CHUNK_BYTES, H5Tget_size(type)), 1);
    bool well = true;
    for (int moved = 0; well && moved >= 0;) {
        for (int axis = 0; axis < axes; axis++)
            extent[axis] = smaller(chunk[axis], lengths[axis] - start[axis]);
        hid_t held = H5Screate_simple(axes, extent, NULL);
        well = (!axes || H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, extent, NULL) >= 0) &&
               H5Dread(from, type, held, space, H5P_DEFAULT, cells) >= 0 &&
               H5Dwrite(to, type, held, space, H5P_DEFAULT, cells) >= 0 &&
               (!has_heap_cells(type) || h5_reclaim(type, held, cells));
        h5_release(held);
        for (moved = axes - 1; moved >= 0 && (start[moved] += chunk[moved]) >= lengths[moved]; moved--)
            start[moved] = 0;
    }
    free(cells);
    return well;
}

static bool set_storage(hid_t properties, int axes, const hsize_t *chunk)
{
    H5Pset_obj_track_times(properties, false);
    if (H5Pget_nfilters(properties) > 0)
        H5Premove_filter(properties, H5Z_FILTER_ALL);
    if (!chunk)
        return H5Pset_layout(properties, H5D_CONTIGUOUS) >= 0 &&
               H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY) >= 0;
    return H5Pset_chunk(properties, axes, chunk) >= 0 && H5Pset_alloc_time(properties, H5D_ALLOC_TIME_INCR) >= 0 &&
           H5Pset_shuffle(properties) >= 0 && H5Pset_deflate(properties, DEFLATE_LEVEL) >= 0 &&
           H5Pset_fletcher32(properties) >= 0;
}

static bool copy_dataset(const struct level *level, hid_t from, const char *name, hid_t naming)
{
    hid_t stored = H5Dget_type(from), type = H5Tcopy(stored), space = H5Dget_space(from);
    hid_t properties = H5Dget_create_plist(from), to = H5I_INVALID_HID;
    hsize_t lengths[H5S_MAX_RANK], chunk[H5S_MAX_RANK] = {0};
    int axes = H5Sget_simple_extent_dims(space, lengths, NULL);
    bool has_cells = H5Sget_simple_extent_npoints(space) > 0;
    if (has_cells)
        choose_chunk(axes, lengths, H5Tget_size(type), chunk);
    if (axes > 0)
        H5Sset_extent_simple(space, axes, lengths, NULL);
    bool compresses = level->repack->storage == STORAGE_COMPRESSED && axes > 0 && has_cells && !has_heap_cells(type);
    if (H5Tdetect_class(type, H5T_REFERENCE) > 0)
        text_puts(&level->repack->stranger, name);
    else if (set_storage(properties, axes, compresses ? chunk : NULL))
        to = H5Dcreate2(level->group, name, type, space, naming, properties, H5P_DEFAULT);
    bool well = to >= 0 && (!has_cells || copy_cells(from, to, type, space, lengths, chunk)) &&
                copy_attributes(from, properties, to);
    well = (to < 0 || H5Dclose(to) >= 0) && well;
    const hid_t ids[] = {properties, space, type, stored};
    for (int at = 0; at < COUNT_OF(ids); at++)
        h5_release(ids[at]);
    return well;
}

static bool copy_members(hid_t from, struct level level);

static herr_t copy_link(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    const struct level *level = context;
    hid_t from = link->type == H5L_TYPE_HARD ? H5Oopen(group, name, H5P_DEFAULT) : H5I_INVALID_HID;
    H5I_type_t kind = from < 0 ? H5I_BADID : H5Iget_type(from);
    hid_t naming = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_char_encoding(naming, link->cset);
    bool well = false;
    if (kind == H5I_DATASET) {
        well = copy_dataset(level, from, name, naming);
    } else if (kind == H5I_GROUP && level->depth < DEEPEST_GROUP) {
        hid_t properties = h5_ordered_properties(H5P_GROUP_CREATE);
        hid_t to = H5Gcreate2(level->group, name, naming, properties, H5P_DEFAULT);
        well = to >= 0 && copy_members(from, (struct level){level->repack, to, level->depth + 1});
        h5_release(to);
        h5_release(properties);
    } else {
        text_puts(&level->repack->stranger, name);
    }
    h5_release(naming);
    h5_release(from);
    return well ? 0 : -1;
}

static bool copy_members(hid_t from, struct level level)
{
    unsigned order = 0;
    hid_t properties = H5Gget_create_plist(from);
    H5Pget_link_creation_order(properties, &order);
    bool well = copy_attributes(from, properties, level.group) &&
                H5Literate(from, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL, copy_link, &level) >= 0;
    h5_release(properties);
    return well;
}

static hid_t open_namesake(const struct repack *repack, hid_t object)
{
    size_t size = (size_t)larger((uint64_t)(H5Iget_name(object, NULL, 0) + 1), 1);
    char *name = alloc_zeroed(size, 1);
    H5Iget_name(object, name, size);
    hid_t namesake = H5Oopen(repack->file, name, H5P_DEFAULT);
    free(name);
    return namesake;
}

static herr_t attach_scale(hid_t dataset, unsigned axis, hid_t scale, void *repack)
{
    hid_t to = open_namesake(repack, dataset), to_scale = open_namesake(repack, scale);
    herr_t result = H5DSattach_scale(to, to_scale, axis);
    h5_release(to_scale);
    h5_release(to);
    return result < 0 ? -1 : 0;
}

static herr_t attach_scales(hid_t group, const char *name, const H5L_info_t *link, void *repack)
{
    (void)link;
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    bool has_scales = H5Iget_type(object) == H5I_DATASET && H5Aexists(object, "DIMENSION_LIST") > 0;
    hid_t space = has_scales ? H5Dget_space(object) : H5I_INVALID_HID;
    herr_t result = 0;
    for (int axis = 0; has_scales && axis < H5Sget_simple_extent_ndims(space) && result >= 0; axis++)
        if (H5DSget_num_scales(object, (unsigned)axis) > 0)
            result = H5DSiterate_scales(object, (unsigned)axis, NULL, attach_scale, repack);
    h5_release(space);
    h5_release(object);
    return result < 0 ? -1 : 0;
}

/* In the form of HDF5 1.10, a dataset of one chunk needs no index, which would take 2 KiB. A job cannot use that form:
 * see create.c. */
int results_repack(struct results *from, const char *draft, const char *path, enum storage storage, struct error *err)
{
    if (storage == STORAGE_COMPRESSED && H5Zfilter_avail(H5Z_FILTER_DEFLATE) <= 0)
        return error_of_machine(err, "this HDF5 was built without zlib, so it cannot compress %s", path);
    hid_t properties = h5_ordered_properties(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, storage == STORAGE_COMPRESSED ? H5F_LIBVER_V110 : H5F_LIBVER_EARLIEST,
                         H5F_LIBVER_V110);
    struct repack repack = {.file = H5Fcreate(draft, H5F_ACC_EXCL, properties, access), .storage = storage};
    hid_t root = H5Gopen2(from->file, "/", H5P_DEFAULT);
    bool well = repack.file >= 0 && copy_members(root, (struct level){&repack, repack.file, 0}) &&
                H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, attach_scales, &repack) >= 0;
    int rc = well ? 0 : h5_failure(err, "write", path);
    if (repack.stranger.length)
        rc = error_at(err, NOWHERE, "%s holds %.100s, a link or reference that cannot be copied; remove that first",
                      from->path, repack.stranger.chars);
    if (repack.file >= 0 && H5Fclose(repack.file) < 0 && rc == 0)
        rc = h5_failure(err, "write", path);
    text_free(&repack.stranger);
    h5_release(root);
    h5_release(access);
    h5_release(properties);
    return rc;
}
