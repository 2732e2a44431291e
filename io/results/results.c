#include "io/results/results.h"

#include "base/number.h"
#include "io/results/adaptive.h"
#include "io/results/checksums.h"
#include "io/results/crash_guard.h"
#include "io/results/disk.h"
#include "io/results/h5.h"
#include "io/results/layout.h"
#include "io/results/snapshots.h"
#include "io/results/vectors.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5_hl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct array *)a)->path, ((const struct array *)b)->path);
}

struct walk {
    struct results *results;
    const char *group;
};

static enum cell_type type_of(hid_t dataset)
{
    hid_t type = H5Dget_type(dataset);
    H5T_class_t family = H5Tget_class(type);
    enum cell_type found = CELL_REAL;
    if (family == H5T_STRING)
        found = H5Tis_variable_str(type) > 0 ? CELL_STRING : CELL_CHAR;
    else if (family == H5T_INTEGER && H5Tget_size(type) == 8)
        found = H5Tget_sign(type) == H5T_SGN_NONE ? CELL_U64 : CELL_I64;
    else if (family == H5T_INTEGER)
        found = H5Tget_size(type) == 1 ? CELL_U8 : CELL_I32;
    h5_release(type);
    return found;
}

/* Takes over the dataset's id. */
static void add_array(const struct walk *walk, hid_t dataset, const char *name)
{
    struct results *results = walk->results;
    hsize_t lengths[H5S_MAX_RANK];
    hid_t space = H5Dget_space(dataset);
    int axes = H5Sget_simple_extent_dims(space, lengths, NULL);
    h5_release(space);
    if (axes < 0 || axes > MAX_AXES) { /* something that a user added */
        h5_release(dataset);
        return;
    }
    struct array *array = arena_zeroed(&results->arena, 1, sizeof *array);
    *array = (struct array){.id = dataset, .file = results->path, .type = type_of(dataset), .axes = axes, .cells = 1};
    char *path = arena_printf(&results->arena, "%s%s", walk->group, name);
    for (char *slash = path + strlen(walk->group); (slash = strchr(slash, STORED_SLASH));)
        *slash = '/';
    array->path = path;
    array->name = array->path + strlen(walk->group);
    for (int axis = 0; axis < axes; axis++)
        array->cells *= array->lengths[axis] = lengths[axis];
    array->has_scales = H5Aexists(dataset, "DIMENSION_LIST") > 0;
    array->is_vector = axes > 1 && array->cells && H5Aexists(dataset, VECTOR_ATTRIBUTE) > 0;
    array->offset = H5Dget_offset(dataset);
    array->is_in_place = array->offset != HADDR_UNDEF;
    *(results->last ? &results->last->next : &results->first) = array;
    results->last = array;
    if (!tsearch(array, &results->by_path, by_path))
        alloc_out_of_memory();
    results->array_count++;
}

static herr_t walk_group(hid_t group, struct walk *walk);

static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    const struct walk *walk = context;
    crash_guard_renew();
    if (link->type != H5L_TYPE_HARD)
        return 0;
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0)
        return -1;
    if (H5Iget_type(object) == H5I_DATASET) {
        add_array(walk, object, name);
        return 0;
    }
    herr_t result = 0;
    if (H5Iget_type(object) == H5I_GROUP && !*walk->group) {
        struct results *results = walk->results;
        struct walk inner = {results, arena_printf(&results->arena, "%s/", name)};
        result = walk_group(object, &inner);
    }
    h5_release(object);
    return result;
}

static herr_t pass_link(hid_t group, const char *name, const H5L_info_t *link, void *unused)
{
    (void)group, (void)name, (void)link, (void)unused;
    return 0;
}

/* A copy made by another tool may have lost the order of creation. */
static herr_t walk_group(hid_t group, struct walk *walk)
{
    /* HDF5 1.10 frees wild pointers if it meets a damaged link while it sorts them, so they are read unsorted first. */
    if (H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, pass_link, NULL) < 0)
        return -1;
    unsigned order = 0;
    hid_t properties = H5Gget_create_plist(group);
    H5Pget_link_creation_order(properties, &order);
    h5_release(properties);
    return H5Literate(group, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL, visit, walk);
}

static int survey(struct results *results, struct error *err)
{
    int64_t format;
    if (H5Aexists(results->file, FORMAT_ATTRIBUTE) < 0)
        return h5_damage(err, results->path);
    if (!h5_get_number(results->file, FORMAT_ATTRIBUTE, &format) || format < 1)
        return error_at(err, NOWHERE, "%s is %s", results->path,
                        H5Aexists(results->file, "replicate") > 0
                            ? "a replay, which only 'drove plot' reads"
                            : "an HDF5 file, but not one of Drove's results files");
    if (format > RESULTS_FORMAT)
        return error_at(err, NOWHERE, "%s has format %lld, and this Drove reads up to %d; use a newer one",
                        results->path, (long long)format, RESULTS_FORMAT);
    results->format = (int)format;
    results->end = h5_end(results->file);
    struct walk walk = {results, ""};
    hid_t root = H5Gopen2(results->file, "/", H5P_DEFAULT);
    herr_t walked = walk_group(root, &walk);
    h5_release(root);
    results->status = results_find(results, "status");
    if (walked < 0 || !results->status || results->status->axes != 2 || results->status->cells == 0)
        return error_at(err, NOWHERE, "%s is damaged: its list of datasets cannot be read, or lacks status",
                        results->path);
    results->configs = results->status->lengths[0];
    results->replicates = results->status->lengths[1];
    results->runs = results->status->cells;
    struct shard *shard = &results->shard;
    int rc = results_read_counter(results, SHARD_INDEX, &shard->index, err);
    if (rc)
        return rc;
    if ((rc = results_read_counter(results, SHARD_GRAIN, &shard->grain, err)))
        return rc;
    if ((rc = results_read_counter(results, SHARD_COUNT, &shard->count, err)))
        return rc;
    if (shard->index >= shard->count || shard->count > MAX_SHARDS ||
        (shard->grain != 1 && shard->grain != results->replicates))
        return error_at(err, NOWHERE, "%s is damaged: it names no possible shard", results->path);
    return snapshots_survey(results, err);
}

/* These lie in HDF5's heaps, which are not touched until they have been checked. */
static int read_labels(struct results *results, struct error *err)
{
    const char *model = h5_get_text(results->file, "model", &results->arena);
    results->model = model ? model : "unknown";
    hid_t summary = H5Gopen2(results->file, SUMMARY_GROUP, H5P_DEFAULT);
    results->featured = h5_get_text(summary, FEATURED_ATTRIBUTE, &results->arena);
    h5_release(summary);
    for (struct array *array = results->first; array; array = array->next) {
        array->is_scale = H5DSis_scale(array->id) > 0;
        array->labels = h5_get_text(array->id, LABELS_ATTRIBUTE, &results->arena);
    }
    return vectors_read_labels(results, err);
}

static struct results *begin_opening(const char *path)
{
    struct results *results = alloc_zeroed(1, sizeof *results);
    results->path = arena_printf(&results->arena, "%s", path);
    results->raw.descriptor = -1;
    return results;
}

static int open_to_read(struct results *results, struct error *err)
{
    const char *path = results->path;
    struct stat facts;
    if (stat(path, &facts) || access(path, R_OK))
        return error_at(err, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode) || !h5_is_file(path))
        return error_at(err, NOWHERE, "%s is %snot a results file: it is not in HDF5's format", path,
                        S_ISREG(facts.st_mode) ? "damaged, or " : "");
    results->file = h5_open_to_read(path, &results->raw.descriptor);
    return results->file < 0 ? h5_damage(err, path) : 0;
}

/* With no checksums, reading every text is the nearest check. A spec is never empty, and has a line to its end. */
static int check_texts(struct results *results, struct error *err)
{
    const char *spec = "";
    if (!h5_read_every_text(results->file))
        return h5_damage(err, results->path);
    int rc = results_keep_string(results, RESOLVED_SPEC, &spec, err);
    if (rc == 0 && (!*spec || spec[strlen(spec) - 1] != '\n'))
        return error_at(err, NOWHERE, "%s is damaged: its spec is cut short", results->path);
    return rc;
}

static int check_structure(struct results *results, struct error *err)
{
    int rc = survey(results, err);
    crash_guard_end(rc != 0); /* a large table of configs takes a while */
    if (rc || (rc = checksums_check_fixed(results, err)))
        return rc;
    crash_guard_begin(results->path);
    if (!results->has_trailer && (rc = check_texts(results, err)))
        return rc;
    return read_labels(results, err);
}

int results_open_quickly(const char *path, struct results **out, struct error *err)
{
    *out = begin_opening(path);
    crash_guard_begin(path);
    int rc = open_to_read(*out, err);
    if (rc == 0)
        rc = check_structure(*out, err);
    crash_guard_end(rc != 0);
    return rc;
}

int results_open(const char *path, struct results **out, struct error *err)
{
    int rc = results_open_quickly(path, out, err);
    return rc ? rc : checksums_check_data(*out, false, err);
}

int results_open_with_series(const char *path, struct results **out, struct error *err)
{
    int rc = results_open_quickly(path, out, err);
    return rc ? rc : checksums_check_data(*out, true, err);
}

int results_vet(const char *path, struct error *err)
{
    struct results *results = begin_opening(path);
    crash_guard_begin(path);
    int rc = open_to_read(results, err);
    bool has_runs = rc == 0 && H5Aexists(results->file, FORMAT_ATTRIBUTE) != 0;
    if (has_runs)
        rc = check_structure(results, err);
    else if (rc == 0 && !h5_read_every_text(results->file))
        rc = h5_damage(err, path);
    crash_guard_end(rc != 0);
    if (rc == 0)
        rc = checksums_check_data(results, true, err);
    results_close(results);
    return rc;
}

int results_open_draft(const char *draft, const char *path, struct results **out, struct error *err)
{
    struct results *results = *out = begin_opening(path);
    results->file = H5Fopen(draft, H5F_ACC_RDWR, H5P_DEFAULT);
    int rc = results->file < 0 ? h5_failure(err, "write", path) : survey(results, err);
    return rc ? rc : read_labels(results, err);
}

int results_close_draft(struct results *results, int rc, struct error *err)
{
    for (struct array *array = results ? results->first : NULL; array; array = array->next) {
        rc = H5Dclose(array->id) < 0 && rc == 0 ? h5_failure(err, "write", results->path) : rc;
        array->id = H5I_INVALID_HID;
    }
    if (results && results->file > 0) {
        rc = H5Fclose(results->file) < 0 && rc == 0 ? h5_failure(err, "write", results->path) : rc;
        results->file = 0;
    }
    results_close(results);
    return rc;
}

/* HDF5 then holds no cache that another rank's write could make stale, and no lock. */
static void switch_to_raw(struct results *results)
{
    for (struct array *array = results->first; array; array = array->next) {
        array->raw = &results->raw;
        array->stored_type = H5Tcopy(array->id);
        h5_release(array->id);
        array->id = H5I_INVALID_HID;
    }
    H5Fclose(results->file);
    results->file = 0;
}

static int open_raw(struct results *results, const char *name, struct error *err)
{
    struct stat facts;
    int rc = disk_open(name, &results->raw.descriptor, err);
    if (rc)
        return rc;
    results->file = H5Fopen(name, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (results->file < 0)
        return h5_failure(err, "open", results->path);
    if (survey(results, err) || vectors_read_labels(results, err))
        return EXIT_MACHINE;
    results->has_trailer = fstat(results->raw.descriptor, &facts) == 0 && (uint64_t)facts.st_size > results->end;
    switch_to_raw(results);
    return 0;
}

int results_open_for_job(const char *name, const char *path, int ranks, struct results **out, struct error *err)
{
    struct results *results = *out = begin_opening(path);
    results->raw.locks_ranges = ranks > 1 && disk_is_nfs(path);
    results->is_remote = disk_is_remote(path);
    results->name = arena_printf(&results->arena, "%s", name);
    return open_raw(results, name, err);
}

int results_open_raw_draft(const char *draft, const char *path, struct results **out, struct error *err)
{
    return open_raw(*out = begin_opening(path), draft, err);
}

int results_flush(struct results *results, struct error *err)
{
    int cause = fsync(results->raw.descriptor) ? errno : 0;
    /* What a flush has lost cannot be flushed again, so the room is for the next job. */
    while (raw_has_made_room(&results->raw, cause))
        continue;
    return cause ? error_of_machine(err, "cannot write %s: %s", results->path, strerror(cause)) : 0;
}

/* A cluster's file systems write behind by themselves. A failure here shows at the flush. */
void results_write_behind(struct results *results)
{
    if (results->raw.descriptor >= 0 && !results->is_remote)
        sync_file_range(results->raw.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static void leave_to_arena(void *array)
{
    (void)array;
}

void results_close(struct results *results)
{
    if (!results)
        return;
    /* A damaged heap may have had HDF5 write past a buffer, which shows only when that is freed. */
    bool is_guarded = results->file > 0 && !results->has_trailer && results->raw.descriptor >= 0;
    if (is_guarded)
        crash_guard_begin(results->path);
    for (struct array *array = results->first; array; array = array->next) {
        h5_release(array->id);
        h5_release(array->stored_type);
        free(array->chunk);
    }
    if (results->file > 0)
        H5Fclose(results->file);
    if (results->raw.descriptor >= 0)
        close(results->raw.descriptor);
    tdestroy(results->by_path, leave_to_arena);
    arena_free(&results->arena);
    free(results);
    if (is_guarded)
        crash_guard_end(false);
}

struct array *results_find(const struct results *results, const char *path)
{
    struct array *const *found = tfind(&(struct array){.path = path}, &results->by_path, by_path);
    return found ? *found : vectors_find_element(results, path);
}

int results_require(const struct results *results, const char *path, struct array **array, struct error *err)
{
    *array = results_find(results, path);
    return *array ? 0 : error_at(err, NOWHERE, "%s is damaged: it has no dataset %s", results->path, path);
}

int results_write_cells(struct results *results, const char *path, uint64_t first, uint64_t count, enum cell_type as,
                        const void *from, struct error *err)
{
    struct array *array;
    int rc = results_require(results, path, &array, err);
    return rc ? rc : array_write(array, first, count, as, from, err);
}

int results_read_counter(struct results *results, const char *path, uint64_t *value, struct error *err)
{
    struct array *array;
    int rc = results_require(results, path, &array, err);
    return rc ? rc : array_read(array, 0, 1, CELL_U64, value, err);
}

bool results_in_group(const struct array *array, const char *group)
{
    size_t length = strlen(group);
    return array->name == array->path + length && strncmp(array->path, group, length) == 0;
}

bool results_is_by_run(const struct results *results, const struct array *array)
{
    return (results_in_group(array, "") || results_in_group(array, "execution/")) && array->has_scales &&
           array->axes > 1 && array->type < CELL_CHAR && array->lengths[0] == results->configs &&
           array->lengths[1] == results->replicates && array->cells > 0;
}

bool results_is_reducer(const struct results *results, const struct array *array)
{
    struct text mean = {0};
    text_printf(&mean, SUMMARY_GROUP "%s:mean", (array->whole ? array->whole : array)->name);
    bool is_reducer = results_in_group(array, "") && array_rank(array) == 2 && results_is_by_run(results, array) &&
                      results_find(results, mean.chars);
    text_free(&mean);
    return is_reducer;
}

int results_read_string(struct results *results, const char *path, struct text *text, struct error *err)
{
    struct array *array;
    int rc = results_require(results, path, &array, err);
    return rc ? rc : array_read_text(array, 0, text, err);
}

int results_keep_string(struct results *results, const char *path, const char **kept, struct error *err)
{
    struct text text = {0};
    int rc = results_read_string(results, path, &text, err);
    *kept = arena_printf(&results->arena, "%s", text_string(&text));
    text_free(&text);
    return rc;
}

void results_refresh(struct results *results)
{
    for (struct array *array = results->first; array; array = array->next)
        array->chunk_first = UINT64_MAX;
}

int results_check(const struct results *results, struct error *err)
{
    for (const struct array *array = results->first; array; array = array->next)
        if (array->unreadable)
            return error_at(err, NOWHERE, "%s is damaged: %s cannot be read", results->path, array->path);
    return 0;
}

int results_count_statuses(const struct results *results, uint64_t counts[STATUSES], struct error *err)
{
    memset(counts, 0, STATUSES * sizeof *counts);
    struct range runs;
    for (uint64_t done = 0; (runs = shard_range(results->shard, results->runs, done, UINT64_MAX)).count;
         done += runs.count) {
        for (uint64_t run = runs.first; run < runs.first + runs.count; run++) {
            uint64_t status = array_at(results->status, run).bits;
            if (status >= STATUSES)
                return error_at(err, NOWHERE, "%s is damaged: run %llu has no valid status", results->path,
                                (unsigned long long)run);
            counts[status]++;
        }
    }
    return results_check(results, err);
}

bool results_summary_is_done(const struct results *results)
{
    struct array *done = results_find(results, SUMMARY_DONE);
    return done && array_at(done, 0).integer == 1;
}

bool results_are_finished(const struct results *results, const uint64_t counts[STATUSES])
{
    return counts[STATUS_PENDING] == 0 &&
           (results->shard.count > 1 ? adaptive_is_settled(results) : results_summary_is_done(results));
}
