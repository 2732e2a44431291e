#include "io/results/states.h"

#include "base/number.h"
#include "io/results/disk.h"
#include "io/results/h5.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHUNK_CELLS = 1 << 20 };

enum axis { AXIS_TICK, AXIS_Z, AXIS_Y, AXIS_X, AXIS_AGENT, AXIS_EDGE, AXES };

static const struct form_axes {
    int count;
    enum axis axes[MAX_AXES];
} forms[FRAME_FORMS] = {[FRAME_NUMBER] = {1, {AXIS_TICK}},
                        [FRAME_WORLD] = {1, {AXIS_TICK}},
                        [FRAME_CELLS] = {3, {AXIS_TICK, AXIS_Y, AXIS_X}},
                        [FRAME_AGENTS] = {2, {AXIS_TICK, AXIS_AGENT}},
                        [FRAME_EDGES] = {2, {AXIS_TICK, AXIS_EDGE}}};

struct states {
    const char *path;
    struct text draft;
    struct states_shape shape;
    hid_t file;
    hid_t groups[FRAME_FORMS]; /* the file itself, or a group that is open */
    struct array axes[FRAME_FORMS][AXES], *fields;
};

static struct form_axes axes_of(const struct states *states, enum frame_form form)
{
    bool has_slices = form == FRAME_CELLS && states->shape.frame.depth;
    return has_slices ? (struct form_axes){4, {AXIS_TICK, AXIS_Z, AXIS_Y, AXIS_X}} : forms[form];
}

static bool create_array(const struct states *states, hid_t group, struct array *array, const char *name,
                         hid_t properties)
{
    hsize_t lengths[MAX_AXES];
    array->file = states->path;
    array->cells = 1;
    for (int axis = 0; axis < array->axes; axis++)
        array->cells *= lengths[axis] = array->lengths[axis];
    hid_t type = h5_type(array->type, true), space = H5Screate_simple(array->axes, lengths, NULL);
    array->id = H5Dcreate2(group, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    h5_release(space);
    h5_release(type);
    return array->id >= 0;
}

static int add_axis(struct states *states, enum frame_form form, enum axis which, struct error *err)
{
    static const char *const names[AXES] = {"tick", "z", "y", "x", "agent", "edge"};
    const struct states_shape *shape = &states->shape;
    const uint64_t lengths[AXES] = {
        states_frames(shape), shape->frame.depth,  shape->frame.height / larger(shape->frame.depth, 1),
        shape->frame.width,   shape->frame.agents, shape->frame.edges};
    const char *name = names[which];
    uint64_t length = lengths[which];
    bool is_tick = which == AXIS_TICK;
    struct array *axis = &states->axes[form][which];
    *axis = (struct array){.type = CELL_I64, .axes = 1, .lengths = {length}};
    int rc = create_array(states, states->groups[form], axis, name, H5P_DEFAULT) && H5DSset_scale(axis->id, name) >= 0
                 ? 0
                 : h5_failure(err, "write", states->path);
    for (uint64_t first = 0; first < length && rc == 0; first += ARRAY_CHUNK) {
        uint64_t values[ARRAY_CHUNK], count = smaller(ARRAY_CHUNK, length - first);
        for (uint64_t at = 0; at < count; at++)
            values[at] = is_tick ? states_tick(&states->shape, first + at) : first + at;
        rc = array_write(axis, first, count, CELL_U64, values, err);
    }
    return rc;
}

/* Cells that lie under agents have a group of their own, since both have an x and a y. Each group has the ticks
 * again, since xarray looks for coordinates only in the group that it opens. */
static int add_form(struct states *states, enum frame_form form, struct error *err)
{
    const struct states_shape *shape = &states->shape;
    const char *names[FRAME_FORMS] = {[FRAME_WORLD] = "world", [FRAME_EDGES] = "edges"};
    for (int at = 0; at < shape->frame.field_count; at++)
        if (shape->frame.fields[at].form == FRAME_AGENTS)
            names[FRAME_CELLS] = "layers";
    const char *name = names[form];
    hid_t properties = h5_ordered_properties(H5P_GROUP_CREATE);
    hid_t group = states->groups[form] =
        name ? H5Gcreate2(states->file, name, H5P_DEFAULT, properties, H5P_DEFAULT) : states->file;
    h5_release(properties);
    int rc = group < 0 ? h5_failure(err, "write", states->path) : 0;
    for (int axis = name ? 0 : 1; axis < axes_of(states, form).count && rc == 0; axis++)
        rc = add_axis(states, form, axes_of(states, form).axes[axis], err);
    return rc;
}

/* The file's own ticks are those of FRAME_NUMBER. */
static const struct array *axis_of(const struct states *states, enum frame_form form, int axis)
{
    const struct array *own = &states->axes[form][axes_of(states, form).axes[axis]];
    return own->id ? own : &states->axes[FRAME_NUMBER][AXIS_TICK];
}

/* Frames are compressed, which is safe here as nothing reads the file until it is whole. */
static bool add_field(struct states *states, int index)
{
    const struct frame_field *asked = &states->shape.frame.fields[index];
    enum cell_type type = cell_type_of_field(asked->type);
    const double blank = type == CELL_REAL ? (double)NAN : -1;
    struct array *field = &states->fields[index];
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    hsize_t chunk[MAX_AXES] = {1, 1, 1}, room = CHUNK_CELLS;
    *field = (struct array){.type = type, .axes = axes_of(states, asked->form).count};
    for (int axis = field->axes - 1; axis >= 0; axis--) {
        field->lengths[axis] = axis_of(states, asked->form, axis)->cells;
        chunk[axis] = axis ? smaller(field->lengths[axis], room) : 1;
        room /= larger(chunk[axis], 1);
    }
    if (type != CELL_U8)
        H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &blank);
    if (field->axes > 1 && chunk[1] && H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0) {
        H5Pset_chunk(properties, field->axes, chunk);
        H5Pset_shuffle(properties);
        H5Pset_deflate(properties, 1);
    }
    struct text name = {0};
    text_puts(&name, asked->name);
    if (asked->element)
        text_printf(&name, "[%u]", asked->element - 1);
    bool well = create_array(states, states->groups[asked->form], field, name.chars, properties);
    text_free(&name);
    h5_release(properties);
    for (int axis = 0; well && axis < field->axes; axis++)
        well = H5DSattach_scale(field->id, axis_of(states, asked->form, axis)->id, (unsigned)axis) >= 0;
    return well && (!asked->labels || h5_set_labels(field->id, type, asked->labels)) &&
           (!asked->about || h5_set_text(field->id, "description", asked->about));
}

int states_create(const char *path, const struct states_shape *shape, struct states **out, struct error *err)
{
    struct states *states = *out = alloc_zeroed(1, sizeof *states);
    const int64_t config = (int64_t)shape->config, replicate = (int64_t)shape->replicate;
    *states = (struct states){.path = path, .shape = *shape};
    states->fields = alloc_zeroed((size_t)shape->frame.field_count, sizeof *states->fields);
    text_printf(&states->draft, "%s" DRAFT_ENDING, path);
    hid_t properties = h5_ordered_properties(H5P_FILE_CREATE);
    states->file = H5Fcreate(states->draft.chars, H5F_ACC_TRUNC, properties, H5P_DEFAULT);
    h5_release(properties);
    if (states->file < 0 || !h5_set_text(states->file, "model", shape->model) ||
        !h5_set_text(states->file, "settings", shape->settings) ||
        !h5_set_numbers(states->file, "config", CELL_I64, &config, 0) ||
        !h5_set_numbers(states->file, "replicate", CELL_I64, &replicate, 0) ||
        (shape->frame.space && !h5_set_text(states->file, "space", shape->frame.space)) ||
        (shape->frame.dimensions && !h5_set_reals(states->file, "sides", shape->frame.sides, shape->frame.dimensions)))
        return h5_failure(err, "create", path);
    states->groups[FRAME_NUMBER] = states->file;
    int rc = add_axis(states, FRAME_NUMBER, AXIS_TICK, err);
    for (int at = 0; at < shape->frame.field_count && rc == 0; at++) {
        rc = states->groups[shape->frame.fields[at].form] ? 0 : add_form(states, shape->frame.fields[at].form, err);
        if (rc == 0 && !add_field(states, at))
            rc = h5_failure(err, "write", path);
    }
    return rc;
}

int states_write(struct states *states, int field, uint64_t frame, uint64_t count, enum cell_type as,
                 const void *numbers, struct error *err)
{
    uint64_t length = states->fields[field].cells / states_frames(&states->shape);
    return count ? array_write(&states->fields[field], frame * length, count, as, numbers, err) : 0;
}

static bool close_arrays(struct array *arrays, int count)
{
    bool well = true;
    for (struct array *array = arrays; array < arrays + count; array++) {
        well &= array->id <= 0 || H5Dclose(array->id) >= 0;
        array->id = 0;
    }
    return well;
}

static bool close_file(struct states *states)
{
    bool well = close_arrays(states->fields, states->shape.frame.field_count);
    for (int form = 0; form < FRAME_FORMS; form++)
        well &= close_arrays(states->axes[form], AXES);
    for (hid_t *group = states->groups; group < states->groups + FRAME_FORMS; *group++ = 0)
        well &= *group <= 0 || *group == states->file || H5Gclose(*group) >= 0;
    well &= states->file <= 0 || H5Fclose(states->file) >= 0;
    states->file = 0;
    return well;
}

int states_publish(struct states *states, bool replace, struct error *err)
{
    if (!close_file(states))
        return h5_failure(err, "write", states->path);
    return disk_publish(states->draft.chars, states->path, replace, NULL, err);
}

void states_close(struct states *states)
{
    if (!states)
        return;
    close_file(states);
    unlink(states->draft.chars);
    text_free(&states->draft);
    free(states->fields);
    free(states);
}
