#include "io/datasets/dataset.h"

#include "base/number.h"
#include "io/datasets/variable.h"
#include "io/inputs/data.h"
#include "io/results/crash_guard.h"
#include "io/results/h5.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What was read: one variable that has every column, or one for each. */
struct reading {
    const struct dataset_request *request;
    const char *name;
    struct arena arena;
    struct error *err;
    struct variable *variables, labels[2];
    size_t rows, columns;
};

static int refuse(const struct reading *reading, const char *column, const char *fault)
{
    return error_at(reading->err, reading->request->place, "in %.300s, %.200s%s%.100s %s", reading->request->path,
                    column && strcmp(reading->name, "/") == 0 ? "" : reading->name, column ? "/" : "",
                    column ? column : "", fault);
}

static int check_numbers(struct reading *reading, const char *column, const struct variable *variable,
                         const char *fault)
{
    if (fault || !variable->numbers)
        return refuse(reading, column, fault ? fault : "holds text, and not numbers");
    for (size_t at = 0; at < variable->count; at++) {
        if (isinf(variable->numbers[at]))
            return refuse(reading, column, arena_printf(&reading->arena, "is infinite at element %zu", at));
        if (isnan(variable->numbers[at]) && !reading->request->may_have_gaps)
            return refuse(reading, column,
                          arena_printf(&reading->arena,
                                       "has no value at element %zu; give such elements one with the key nodata", at));
    }
    return 0;
}

/* Without coordinates, a dataset that has the axis's name stands for them. */
static void find_labels_by_name(struct reading *reading, hid_t group, int side)
{
    const char *axis = reading->request->axes[side];
    if (!axis || reading->labels[side].count || H5Lexists(group, axis, H5P_DEFAULT) <= 0)
        return;
    hid_t dataset = H5Oopen(group, axis, H5P_DEFAULT);
    if (H5Iget_type(dataset) == H5I_DATASET)
        reading->labels[side] = variable_as_labels(dataset, &reading->arena);
    h5_release(dataset);
}

/* Of more than two dimensions, those of one element are left out, as a single time often is. */
static int read_array(struct reading *reading, hid_t dataset)
{
    hsize_t lengths[H5S_MAX_RANK];
    hid_t space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_dims(space, lengths, NULL), kept = 0;
    size_t sides[2] = {1, 1};
    const char *shape = "";
    h5_release(space);
    for (int at = 0; at < rank; at++) {
        shape = arena_printf(&reading->arena, "%s%s%llu", shape, at ? " by " : "", (unsigned long long)lengths[at]);
        if ((rank > 2 && lengths[at] == 1) || kept++ >= 2)
            continue;
        sides[kept - 1] = lengths[at];
        reading->labels[kept - 1] = variable_coordinates(dataset, at, &reading->arena);
    }
    if (kept > 2)
        return refuse(
            reading, NULL,
            arena_printf(&reading->arena, "is %.200s, but a vector has one dimension and a matrix two", shape));
    reading->rows = sides[0];
    reading->columns = sides[1];
    reading->variables = arena_zeroed(&reading->arena, 1, sizeof *reading->variables);
    return check_numbers(reading, NULL, reading->variables,
                         variable_read(dataset, NULL, &reading->arena, reading->variables));
}

/* From a member of a compound dataset, or a dataset of a group. `labels` may be NULL. */
static const char *read_column(struct reading *reading, hid_t table, const char *name, struct variable *column,
                               struct variable *labels)
{
    bool is_group = H5Iget_type(table) == H5I_GROUP;
    hid_t dataset = H5Oopen(table, is_group ? name : ".", H5P_DEFAULT), space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_ndims(space);
    const char *fault = rank < 0    ? "is not there"
                        : rank != 1 ? "is not a column, which has one dimension"
                                    : variable_read(dataset, is_group ? NULL : name, &reading->arena, column);
    if (!fault && labels)
        *labels = variable_coordinates(dataset, 0, &reading->arena);
    if (!fault && is_group && H5DSis_scale(dataset) > 0 && H5Dget_storage_size(dataset) == 0)
        fault = "is a dimension with no values";
    h5_release(space);
    h5_release(dataset);
    return fault;
}

static int read_table(struct reading *reading, hid_t table)
{
    const struct dataset_request *request = reading->request;
    reading->columns = (size_t)request->columns.count;
    reading->variables = arena_zeroed(&reading->arena, reading->columns, sizeof *reading->variables);
    for (int at = 0; at < request->columns.count; at++) {
        const char *name = names_at(request->columns, at);
        struct variable *column = &reading->variables[at];
        int rc = check_numbers(reading, name, column,
                               read_column(reading, table, name, column, at ? NULL : reading->labels));
        if (rc)
            return rc;
        reading->rows = reading->variables->count;
        if (column->count != reading->rows)
            return refuse(reading, name,
                          arena_printf(&reading->arena, "has %zu rows, but %s has %zu", column->count,
                                       names_at(request->columns, 0), reading->rows));
    }
    if (H5Iget_type(table) == H5I_GROUP)
        find_labels_by_name(reading, table, 0);
    else if (request->axes[0] && variable_read(table, request->axes[0], &reading->arena, reading->labels))
        reading->labels->count = 0;
    return 0;
}

static int refuse_name(struct reading *reading, hid_t file)
{
    enum { MOST_LISTED = 12 };
    const char *names = "";
    char name[64];
    for (hsize_t at = 0; at < MOST_LISTED && H5Lget_name_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, at, name,
                                                                sizeof name, H5P_DEFAULT) >= 0;
         at++)
        names = arena_printf(&reading->arena, "%s%s%s", names, at ? ", " : "; at its top are: ", name);
    return error_at(reading->err, reading->request->place,
                    "%.200s has no dataset %.100s, so name one with the key dataset%s", reading->request->path,
                    reading->name, names);
}

/* A netCDF file has a table's columns as variables at its top. */
static int read_object(struct reading *reading, hid_t file)
{
    const struct dataset_request *request = reading->request;
    bool is_table = request->columns.count > 0;
    reading->name = request->dataset ? request->dataset : request->name;
    if (is_table && !request->dataset &&
        (H5Lexists(file, request->name, H5P_DEFAULT) <= 0 ||
         H5Lexists(file, names_at(request->columns, 0), H5P_DEFAULT) > 0))
        reading->name = "/";
    hid_t object = H5Oopen(file, reading->name, H5P_DEFAULT);
    int rc = object < 0                           ? refuse_name(reading, file)
             : is_table                           ? read_table(reading, object)
             : H5Iget_type(object) == H5I_DATASET ? read_array(reading, object)
                                                  : refuse(reading, NULL, "is a group; name a dataset in it");
    h5_release(object);
    const char *slash = strrchr(reading->name, '/');
    hid_t group =
        H5Oopen(file, slash ? arena_printf(&reading->arena, "%.*s/", (int)(slash - reading->name), reading->name) : "/",
                H5P_DEFAULT);
    for (int side = 0; side < 2 && rc == 0; side++) {
        find_labels_by_name(reading, group, side);
        find_labels_by_name(reading, file, side);
    }
    h5_release(group);
    return rc;
}

static void write_number(double number, struct text *out)
{
    text_puts(out, isnan(number) ? "NA" : number_text(number).text);
}

/* Where there are no coordinates, its place. */
static void write_label(const struct variable *labels, size_t count, size_t at, struct text *out)
{
    text_puts(out, "\"");
    if (labels->count != count)
        text_printf(out, "%zu", at + 1);
    else if (labels->numbers)
        write_number(labels->numbers[at], out);
    for (const char *letter = labels->count == count && labels->words ? labels->words[at] : ""; *letter; letter++)
        text_add(out, *letter == '"' ? "'" : *letter == '\n' ? " " : letter, 1);
    text_puts(out, "\"");
}

static void write_csv(const struct reading *reading, struct text *out)
{
    struct names columns = reading->request->columns;
    for (size_t x = 0; x < reading->columns; x++) {
        text_printf(out, "%s,%s", x ? "" : "\"\"", columns.count ? names_at(columns, (int)x) : "");
        if (columns.count == 0)
            write_label(&reading->labels[1], reading->columns, x, out);
    }
    text_puts(out, "\n");
    for (size_t y = 0; y < reading->rows; y++) {
        write_label(&reading->labels[0], reading->rows, y, out);
        for (size_t x = 0; x < reading->columns; x++) {
            text_puts(out, ",");
            write_number(columns.count ? reading->variables[x].numbers[y]
                                       : reading->variables->numbers[y * reading->columns + x],
                         out);
        }
        text_puts(out, "\n");
    }
}

static bool is_classic_netcdf(const char *path)
{
    char start[4] = "";
    FILE *file = fopen(path, "rbe");
    bool is_read = file && fread(start, 1, sizeof start, file) == sizeof start;
    if (file)
        fclose(file);
    return is_read && memcmp(start, "CDF", 3) == 0 && (start[3] == 1 || start[3] == 2 || start[3] == 5);
}

static int read_file(struct reading *reading)
{
    const char *path = reading->request->path;
    int descriptor = -1;
    crash_guard_begin(path);
    hid_t file = h5_open_to_read(path, &descriptor);
    int rc = file < 0 ? h5_damage(reading->err, path) : read_object(reading, file);
    h5_release(file);
    crash_guard_end(rc != 0);
    if (descriptor >= 0)
        close(descriptor);
    if (rc == 0 && reading->rows * reading->columns > MAX_DATA_NUMBERS)
        return refuse(reading, NULL, "has more than 40,000,000 numbers, which is the limit");
    return rc;
}

int dataset_read(const struct dataset_request *request, struct arena *arena, char **text, struct error *err)
{
    struct stat facts;
    *text = NULL;
    /* A look into a pipe would use it up. */
    if (stat(request->path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return 0;
    if (is_classic_netcdf(request->path))
        return error_at(err, request->place,
                        "%.300s is in netCDF's classic format; convert it with 'nccopy -k nc4 %.300s NEW.nc'",
                        request->path, request->path);
    if (!h5_is_file(request->path))
        return 0;
    struct reading reading = {.request = request, .err = err};
    struct text csv = {0};
    int rc = read_file(&reading);
    if (rc == 0) {
        write_csv(&reading, &csv);
        *text = memcpy(arena_zeroed(arena, csv.length + 1, 1), csv.chars, csv.length);
    }
    text_free(&csv);
    arena_free(&reading.arena);
    return rc;
}
