#include "io/results/create.h"

#include "base/number.h"
#include "io/results/carry.h"
#include "io/results/checksums.h"
#include "io/results/disk.h"
#include "io/results/h5.h"
#include "io/results/vectors.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct creation {
    const struct layout *layout;
    const char *path;
    bool (*must_stop)(void);
    bool leaves_rows_unfilled;
    hid_t file;
    struct array *arrays; /* by field index */
    struct text coordinates;
    struct ranges *reserved; /* of a sparse file's bytes */
};

static hid_t dataset_properties(const struct creation *creation, const struct field *field)
{
    const double blank = NAN;
    bool is_left = field->is_sparse || (creation->leaves_rows_unfilled && field->is_by_run && field->starts_as_zeros);
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_attr_creation_order(properties, CREATION_ORDER);
    H5Pset_obj_track_times(properties, false);
    H5Pset_layout(properties, H5D_CONTIGUOUS);
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    if (field->type == CELL_REAL && field->content == CONTENT_BLANK)
        H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &blank);
    if (field->type != CELL_STRING)
        H5Pset_fill_time(properties,
                         field->content == CONTENT_BLANK && !is_left ? H5D_FILL_TIME_ALLOC : H5D_FILL_TIME_NEVER);
    return properties;
}

static bool describe(const struct creation *creation, const struct field *field, hid_t dataset)
{
    const char *name = field->path + layout_group_length(field->path);
    bool well = true;
    if (field->snapshot && field->snapshot->source >= 0 && field->type != CELL_REAL)
        well = h5_set_numbers(dataset, "_FillValue", field->type,
                              &(int64_t){(int64_t)snapshots_blank_of(field->snapshot->shown.type)}, 1);
    if (field->length)
        well = H5DSset_scale(dataset, field->content == CONTENT_WIDTH ? BARE_AXIS : name) >= 0;
    for (int axis = 0; well && !field->length && axis < field->axes; axis++)
        well = H5DSattach_scale(dataset, creation->arrays[field->scales[axis]->index].id, (unsigned)axis) >= 0;
    return well && (!field->about || h5_set_text(dataset, "description", field->about)) &&
           (!field->vector_axis || field->length || h5_set_text(dataset, VECTOR_ATTRIBUTE, field->vector_axis->name)) &&
           (!field->labels || h5_set_labels(dataset, field->type, field->labels)) &&
           (!field->has_coordinates || h5_set_text(dataset, "coordinates", text_string(&creation->coordinates))) &&
           (field->type != CELL_CHAR || h5_set_text(dataset, "_Encoding", "utf-8"));
}

static void add_stored_path(struct text *out, const char *path)
{
    size_t start = out->length + layout_group_length(path);
    text_puts(out, path);
    for (char *slash = out->chars + start; (slash = strchr(slash, '/'));)
        *slash = STORED_SLASH;
}

static bool create_dataset(struct creation *creation, const struct field *field)
{
    struct array *array = &creation->arrays[field->index];
    hsize_t lengths[MAX_AXES];
    *array = (struct array){.file = creation->path, .type = field->type, .axes = field->axes, .cells = 1};
    for (int axis = 0; axis < field->axes; axis++)
        array->cells *= array->lengths[axis] = lengths[axis] = field->scales[axis]->length;
    hid_t type = h5_type(field->type, true), space = H5Screate_simple(field->axes, lengths, NULL);
    hid_t properties = dataset_properties(creation, field), naming = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_char_encoding(naming, H5T_CSET_UTF8);
    struct text path = {0};
    add_stored_path(&path, field->path);
    array->id = H5Dcreate2(creation->file, path.chars, type, space, naming, properties, H5P_DEFAULT);
    text_free(&path);
    h5_release(naming);
    h5_release(properties);
    h5_release(space);
    h5_release(type);
    return array->id >= 0 && describe(creation, field, array->id);
}

/* The reducers that the spec asked for by name, or else each stat's final value, for `drove show` to lead with. */
static bool name_featured(const struct measure *measure, hid_t summary)
{
    struct text featured = {0};
    for (int pass = 0; pass < 2 && featured.length == 0; pass++) {
        FOR_REDUCER_DATASETS (first, measure) {
            size_t length = measure_reducer_length(measure, first), chosen = 0;
            for (const struct reducer *at = first; at < first + length; at++)
                chosen += pass ? strcmp(at->kind, "final") == 0 : at->asked_for;
            if (chosen == length)
                text_printf(&featured, "|%s", reducer_dataset_name(first));
            for (const struct reducer *at = first; chosen < length && at < first + length; at++)
                if (at->asked_for)
                    text_printf(&featured, "|%s", at->name);
        }
    }
    bool well = h5_set_text(summary, FEATURED_ATTRIBUTE, text_string(&featured) + (featured.length > 0));
    text_free(&featured);
    return well;
}

static bool describe_file(const struct creation *creation)
{
    const struct layout *layout = creation->layout;
    const int64_t format = layout->needs_format_2 ? FORMAT_OF_VECTORS : FORMAT_OF_SCALARS;
    const int64_t filled = layout->series_filled && layout->shard.count == 1;
    return h5_set_numbers(creation->file, FORMAT_ATTRIBUTE, CELL_I32, &format, 0) &&
           h5_set_text(creation->file, "model", layout->study->entry->name) &&
           h5_set_numbers(creation->file, FILLED_ATTRIBUTE, CELL_I32, &filled, 0);
}

static bool provide_group(const struct creation *creation, const struct field *field)
{
    char name[32];
    int length = (int)layout_group_length(field->path);
    snprintf(name, sizeof name, "%.*s", length ? length - 1 : 0, field->path);
    if (!length || H5Lexists(creation->file, name, H5P_DEFAULT) > 0)
        return true;
    hid_t properties = h5_ordered_properties(H5P_GROUP_CREATE);
    hid_t group = H5Gcreate2(creation->file, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    bool well = group >= 0 && (strcmp(name, "summary") != 0 || name_featured(&creation->layout->study->measure, group));
    h5_release(group);
    h5_release(properties);
    return well;
}

static int fill_axis(const struct creation *creation, const struct field *field, struct error *err)
{
    int rc = 0;
    for (uint64_t first = 0; first < field->length && rc == 0; first += ARRAY_CHUNK) {
        int64_t values[ARRAY_CHUNK];
        uint64_t count = smaller(ARRAY_CHUNK, field->length - first);
        for (uint64_t at = 0; at < count; at++)
            values[at] = field->content == CONTENT_INDEX
                             ? (int64_t)(first + at)
                             : measure_series_tick(&creation->layout->study->measure, (uint32_t)(first + at));
        rc = array_write(&creation->arrays[field->index], first, count, CELL_I64, values, err);
    }
    return rc;
}

/* Like plan_config(), for a search that has yet to choose. */
static int unproposed_config(const struct plan *plan, double *values)
{
    for (int at = 0; at < plan_column_count(plan); at++) {
        const struct column *column = &plan->columns[at];
        values[at] = !column_varies(column) ? column->low : column->param.type == DROVE_PARAM_REAL ? NAN : 0;
    }
    return -1;
}

static int fill_configs(const struct creation *creation, struct error *err)
{
    const struct plan *plan = &creation->layout->study->plan;
    double *table = alloc_zeroed((size_t)(1 + plan_column_count(plan)) * ARRAY_CHUNK, sizeof *table);
    int rc = 0;
    for (uint64_t first = 0; first < plan->configs && rc == 0; first += ARRAY_CHUNK) {
        uint64_t count = smaller(ARRAY_CHUNK, plan->configs - first);
        rc = creation->must_stop() ? EXIT_STOPPED : 0;
        for (uint64_t at = 0; at < count; at++) {
            double values[MAX_COLUMNS];
            table[at] =
                plan->proposals.entries ? unproposed_config(plan, values) : plan_config(plan, first + at, values);
            for (int column = 0; column < plan_column_count(plan); column++)
                table[(size_t)(1 + column) * ARRAY_CHUNK + at] = values[column];
        }
        for (const struct field *field = creation->layout->first; field && rc == 0; field = field->next)
            if (field->content == CONTENT_COLUMN && !field->is_sparse && (field->axes || first == 0))
                rc = array_write(&creation->arrays[field->index], first, field->axes ? count : 1, CELL_REAL,
                                 table + (size_t)(1 + field->column) * ARRAY_CHUNK, err);
    }
    free(table);
    return rc;
}

static int fill_own_runs(const struct creation *creation, const struct field *field, struct error *err)
{
    const struct array *array = &creation->arrays[field->index];
    uint64_t all = plan_runs(&creation->layout->study->plan), cells = array->cells / all;
    uint64_t offset = H5Dget_offset(array->id), bytes = cells * cell_size(array->type);
    struct range runs;
    int rc = 0;
    for (uint64_t done = 0; rc == 0 && (runs = shard_range(creation->layout->shard, all, done, all)).count;
         done += runs.count) {
        ranges_add(creation->reserved, (struct range){offset + runs.first * bytes, runs.count * bytes});
        rc = field->content == CONTENT_BLANK ? array_blank(array, runs.first * cells, runs.count * cells, err) : 0;
    }
    return rc;
}

static int populate(struct creation *creation, struct error *err)
{
    int rc = describe_file(creation) ? 0 : h5_failure(err, "write", creation->path);
    for (const struct field *field = creation->layout->first; field && rc == 0; field = field->next) {
        if (creation->must_stop())
            rc = EXIT_STOPPED;
        else if (!provide_group(creation, field) || !create_dataset(creation, field))
            rc = h5_failure(err, "write", creation->path);
        else if (!field->is_sparse && (field->content == CONTENT_INDEX || field->content == CONTENT_TICKS))
            rc = fill_axis(creation, field, err);
        else if (field->is_sparse && field->is_by_run)
            rc = fill_own_runs(creation, field, err);
        else if (field->content == CONTENT_NUMBER)
            rc = array_write(&creation->arrays[field->index], 0, 1, CELL_U64, &field->number, err);
        else if (field->content == CONTENT_VALUES)
            rc = array_write(&creation->arrays[field->index], 0, creation->arrays[field->index].cells, CELL_REAL,
                             field->values, err);
        else if (field->content == CONTENT_NAMES)
            rc = array_write(&creation->arrays[field->index], 0, field->length, CELL_STRING, field->names, err);
        else if (field->content == CONTENT_TEXT)
            rc = array_write(&creation->arrays[field->index], 0, 1, CELL_STRING, &field->text, err);
    }
    return rc ? rc : fill_configs(creation, err);
}

/* The library's oldest file format is asked for, as it is not the default from HDF5 2.0 on. The newest superblocks
 * carry an "open for writing" flag, which a kill would leave set. */
static int write_draft(struct creation creation, const char *draft, struct error *err)
{
    const struct layout *layout = creation.layout;
    const struct plan *plan = &layout->study->plan;
    const char *path = creation.path;
    unlink(draft); /* left by a job that was killed here */
    int rc = disk_check_room(path, layout->bytes, err);
    if (rc)
        return rc;
    creation.arrays = alloc_zeroed((size_t)layout->count, sizeof *creation.arrays);
    text_puts(&creation.coordinates, "block");
    /* netCDF's list has no way to quote a blank. */
    for (int at = 0; at < plan_column_count(plan); at++) {
        if (plan->columns[at].is_left_out || strchr(plan->columns[at].param.id, ' '))
            continue;
        text_puts(&creation.coordinates, " ");
        add_stored_path(&creation.coordinates, plan->columns[at].param.id);
    }
    hid_t properties = h5_ordered_properties(H5P_FILE_CREATE);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
    /* Sieving would write what lies around a shard's runs too. */
    if (layout->shard.count > 1)
        H5Pset_sieve_buf_size(access, 0);
    creation.file = H5Fcreate(draft, H5F_ACC_EXCL, properties, access);
    h5_release(access);
    rc = creation.file < 0 ? h5_failure(err, "create", path) : populate(&creation, err);
    for (int at = 0; at < layout->count; at++)
        if (creation.arrays[at].id > 0 && H5Dclose(creation.arrays[at].id) < 0 && rc == 0)
            rc = h5_failure(err, "write", path);
    if (creation.file >= 0 && H5Fclose(creation.file) < 0 && rc == 0)
        rc = h5_failure(err, "write", path);
    h5_release(properties);
    text_free(&creation.coordinates);
    free(creation.arrays);
    return rc;
}

static int check_nothing_is_lost(const struct results *from, const struct results *to, struct error *err)
{
    for (const struct array *array = from->first; array; array = array->next)
        if (!results_find(to, array->path))
            return error_at(err, NOWHERE, "%s holds %.100s, which a larger file would lose; move that to another file",
                            from->path, array->path);
    return 0;
}

static int carry_everything(struct results *from, struct results *to, struct error *err)
{
    int rc = check_nothing_is_lost(from, to, err);
    if (rc)
        return rc;
    if ((rc = carry_runs(from, to, to->shard, false, err)))
        return rc;
    if ((rc = carry_candidates(from, to, err)))
        return rc;
    return carry_records(from, to, err);
}

static int take_over(const char *path, const char *draft, struct error *err)
{
    struct results *from = NULL, *to = NULL;
    int rc = results_open_with_series(path, &from, err);
    if (rc == 0 && (rc = results_open_draft(draft, path, &to, err)) == 0)
        rc = carry_everything(from, to, err);
    rc = results_close_draft(to, rc, err);
    results_close(from);
    struct stat facts;
    if (rc == 0 && stat(path, &facts) == 0)
        chmod(draft, facts.st_mode & ACCESSPERMS);
    return rc;
}

static int fill_draft(const char *draft, const char *path, struct draft_filler filler, struct error *err)
{
    struct results *to;
    int rc = results_open_draft(draft, path, &to, err);
    return results_close_draft(to, rc ? rc : filler.fill(filler.context, to, err), err);
}

int results_create(const struct layout *layout, const char *path, enum creation_mode mode, bool (*must_stop)(void),
                   struct draft_filler filler, struct error *err)
{
    struct text draft = {0};
    struct ranges reserved = {0};
    text_printf(&draft, "%s" DRAFT_ENDING, path);
    struct creation creation = {.layout = layout, .path = path, .must_stop = must_stop, .reserved = &reserved};
    int rc = write_draft(creation, draft.chars, err);
    if (rc)
        goto done;
    if (mode == CREATE_GROWING && (rc = take_over(path, draft.chars, err)))
        goto done;
    if (filler.fill && (rc = fill_draft(draft.chars, path, filler, err)))
        goto done;
    if ((rc = checksums_append(draft.chars, path, false, err)))
        goto done;
    rc = disk_publish(draft.chars, path, mode != CREATE_NEW, layout->shard.count > 1 ? &reserved : NULL, err);
done:
    if (rc && filler.abandon)
        filler.abandon(filler.context);
    if (rc)
        unlink(draft.chars);
    ranges_free(&reserved);
    text_free(&draft);
    return rc;
}

int results_create_unfilled(const struct layout *layout, const char *draft, const char *path, bool (*must_stop)(void),
                            struct error *err)
{
    struct creation creation = {.layout = layout, .path = path, .must_stop = must_stop, .leaves_rows_unfilled = true};
    int rc = write_draft(creation, draft, err);
    if (rc == 0 && (rc = checksums_append(draft, path, false, err)) == 0)
        rc = disk_reserve(draft, path, NULL, err);
    if (rc)
        unlink(draft);
    return rc;
}
