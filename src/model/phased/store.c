#include "model/phased/store.h"

#include "base/alloc.h"
#include "base/number.h"
#include "model/phased/graph.h"
#include "phased/work_sharing.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { VECTOR_ITEMS = 16 };

static size_t size_of_type(enum drove_field_type type)
{
    return type == DROVE_FIELD_BYTE ? 1 : type == DROVE_FIELD_DOUBLE ? 8 : 4;
}

/* Of one item's first `count` fields. */
static size_t bytes_before(struct drove_field_list list, int count)
{
    size_t bytes = 0;
    for (int at = 0; at < count; at++)
        bytes += size_of_type(list.fields[at].type);
    return bytes;
}

static size_t bytes_of(struct drove_field_list list)
{
    return bytes_before(list, list.count);
}

/* An odd number of vectors, so that the planes do not all fall in the same sets of a cache. */
static uint32_t plane_items(uint64_t count)
{
    return (uint32_t)(round_up(count, VECTOR_ITEMS) | VECTOR_ITEMS);
}

static const struct input_table *table_of(const struct drove_model *model, const struct input *inputs)
{
    return &inputs[model->schema.input_count - 1].table;
}

static uint32_t listing_of(struct drove_field_list members, const struct input *initial)
{
    uint32_t bits = initial->path ? DROVE_LISTS_MEMBERS : 0;
    for (int field = 0; bits && field < members.count; field++) {
        const char *name = initial->table.given >> field & 1U ? members.fields[field].name : "";
        bits |= strcmp(name, "x") == 0 ? DROVE_LISTS_X : strcmp(name, "y") == 0 ? DROVE_LISTS_Y : 0;
    }
    return bits;
}

double store_message_room(const struct drove_model *model, const double *values)
{
    double members = values[phased_has_births(model->driver) ? VALUE_MAX_AGENTS : VALUE_MEMBERS];
    return ceil(members * values[phased_value_at(model, "max_mean_messages")]);
}

static void set_link_sizes(const struct drove_model *model, const struct input *inputs, const double *values,
                           struct drove_store *head)
{
    const struct drove_phased_driver *driver = model->driver;
    uint64_t room = smaller(graph_edge_room(model, values), MAX_EDITED_EDGES);
    head->links = 2 * (uint32_t)smaller(larger(graph_most_edges(model, inputs, values), room), DROVE_MAX_EDGES);
    head->links = driver->sees_edges ? plane_items(head->links) : head->links;
    head->link_room = (uint32_t)room * (values[graph_directed_at(model)] != 0 ? 1 : 2);
}

static void set_sizes(const struct drove_model *model, const struct input *inputs, const double *values,
                      struct drove_store *head)
{
    const struct drove_phased_driver *driver = model->driver;
    if (driver->members.count) {
        head->members = head->next_id = (uint32_t)values[VALUE_MEMBERS];
        head->capacity = phased_has_births(driver) ? (uint32_t)values[VALUE_MAX_AGENTS] : head->members;
        head->is_listed = listing_of(driver->members, &inputs[INPUT_INITIAL]);
        head->slots = plane_items((uint64_t)head->capacity + 1);
    }
    if (driver->cells.count) {
        /* A row's left halo lies at the end of the row before. */
        head->width = (uint32_t)values[phased_width_at(model)];
        head->height = (uint32_t)values[phased_width_at(model) + 1];
        head->depth = driver->has_depth ? (uint32_t)values[VALUE_GRID_DEPTH] : 0;
        head->height *= driver->has_depth ? head->depth : 1;
        head->stride = (uint32_t)round_up(head->width + 2 * driver->halo, VECTOR_ITEMS);
        head->origin = driver->halo * head->stride + DROVE_MAX_REACH;
        head->plane_cells = plane_items((uint64_t)(head->height + 2 * driver->halo) * head->stride + DROVE_MAX_REACH);
    }
    if (model->kind == DROVE_KIND_NETWORK)
        set_link_sizes(model, inputs, values, head);
    if (driver->message_bytes)
        head->message_room = (uint32_t)fmin(store_message_room(model, values), MAX_MESSAGES);
    if (driver->columns.count)
        head->table_rows = 1 + table_of(model, inputs)->height;
}

uint64_t store_lay_out(const struct drove_model *model, const struct input *inputs, const double *values,
                       struct drove_store *head)
{
    const struct drove_phased_driver *driver = model->driver;
    set_sizes(model, inputs, values, head);
    const uint64_t word = sizeof(uint32_t), slots = head->slots, cells = (uint64_t)head->width * head->height;
    uint64_t members = slots * (word + bytes_of(driver->members)), planes = head->plane_cells * bytes_of(driver->cells);
    uint64_t links = driver->edge_layers ? word * slots + head->links * (2 * word + bytes_of(driver->edges)) : 0;
    uint64_t messages = head->message_room * (sizeof(struct drove_list_item) + driver->message_bytes);
    uint64_t edits = 4 * smaller(graph_edge_room(model, values), MAX_EDITED_EDGES);
    /* One more unit of cells than any smaller grid could have. */
    uint64_t units = drove_store_member_units(head->capacity) + smaller(head->height, 2 * cells / DROVE_SUM_UNIT + 1);
    bool has_bins = driver->step_phases & DROVE_PHASE_BIT(DROVE_PHASE_CLEAR_BINS),
         has_births = phased_has_births(driver);
    bool has_claims = driver->step_phases & DROVE_PHASE_BIT(DROVE_PHASE_CLAIM);
    bool has_copy = driver->step_phases & DROVE_PHASE_BIT(DROVE_PHASE_COPY_MEMBERS),
         has_edits = phased_edits_edges(driver);
    uint64_t most_bins = (2 * slots + DROVE_SPARE_BINS) * (has_bins && driver->hides_members ? 2 : 1);
    const uint64_t sizes[DROVE_STORE_PARTS] = {
        [DROVE_PART_MEMBERS] = members,
        [DROVE_PART_SPARE_MEMBERS] = has_births ? members : 0,
        [DROVE_PART_EARLIER_MEMBERS] = has_copy ? members : 0,
        [DROVE_PART_SENSES] = slots * bytes_of(driver->senses),
        [DROVE_PART_MARKS] = driver->edge_layers && driver->hides_members ? word * slots : 0,
        [DROVE_PART_CELLS] = planes,
        [DROVE_PART_SPARE_CELLS] = driver->cells_have_spare ? planes : 0,
        [DROVE_PART_BIN_STARTS] = has_bins ? word * most_bins : 0,
        [DROVE_PART_BIN_KEYS] = has_bins ? word * DROVE_BIN_KEY_PLANES * slots : 0,
        [DROVE_PART_SORTED] = has_bins ? members : 0,
        [DROVE_PART_TURNOVER] = word * slots * (has_births ? 2 : has_edits),
        [DROVE_PART_BLOCKS] = word * (most_bins / DROVE_SCAN_BLOCK + 1),
        [DROVE_PART_TARGETS] = has_claims ? word * slots : 0,
        [DROVE_PART_HOLDERS] = has_claims ? word * (slots + cells) : 0,
        [DROVE_PART_DEPOSITS] = driver->deposits * slots * (sizeof(double) + word),
        [DROVE_PART_ACCUMULATORS] = driver->accumulators * cells * DROVE_ACCUMULATOR_WORDS * word,
        [DROVE_PART_LINKS] = links,
        [DROVE_PART_SPARE_LINKS] = links,
        [DROVE_PART_EDITS] = edits * sizeof(struct drove_list_item),
        [DROVE_PART_EDIT_LISTS] = has_edits ? word * slots : 0,
        [DROVE_PART_SENT] = messages,
        [DROVE_PART_RECEIVED] = messages,
        [DROVE_PART_INBOXES] = driver->message_bytes ? word * slots : 0,
        [DROVE_PART_CHANGES] =
            driver->skips_updates ? drove_store_member_units(head->capacity) * DROVE_SUM_UNIT / CHAR_BIT : 0,
        [DROVE_PART_PARTIAL_SUMS] = sizeof(double) * driver->sums * (DROVE_SUM_SUBTOTALS + units * DROVE_SUM_PARTIALS),
        [DROVE_PART_COUNTS] = word * driver->measures.counts,
        [DROVE_PART_MEASURES] =
            sizeof(double) * (driver->measures.planes + (driver->measures.planes > 0)) * (head->capacity + cells) +
            2 * sizeof(uint64_t) * driver->measures.ranges * (DROVE_SUM_SUBTOTALS + units * DROVE_SUM_PARTIALS),
        [DROVE_PART_STATS] = sizeof(double) * (uint64_t)model->schema.sample_length,
        [DROVE_PART_TABLE] = sizeof(double) * head->table_rows * (1 + (uint64_t)driver->columns.count),
    };
    uint64_t bytes = round_up(sizeof *head, LINE_BYTES);
    for (int part = 0; part < DROVE_STORE_PARTS; part++) {
        head->parts[part] = bytes;
        bytes += round_up(sizes[part], LINE_BYTES);
    }
    return bytes;
}

uint64_t store_state_bytes(const struct drove_model *model, const struct input *inputs, const double *values)
{
    const struct drove_phased_driver *driver = model->driver;
    struct drove_store head = {0};
    set_sizes(model, inputs, values, &head);
    return head.members * bytes_of(driver->members) + (uint64_t)head.width * head.height * bytes_of(driver->cells) +
           head.links * sizeof(uint32_t);
}

static void copy_table(const struct phased_world *world)
{
    struct drove_field_list columns = world->driver->columns;
    const struct input_table *table = table_of(world->model, world->inputs);
    double *rows = (double *)drove_store_part(world->store, DROVE_PART_TABLE);
    *rows++ = 0;
    for (int at = 0; at < columns.count; at++)
        *rows++ = columns.fields[at].preset;
    if (table->height)
        memcpy(rows, table->numbers, sizeof *rows * table->width * table->height);
}

void store_clear(const struct phased_world *world, uint32_t share, uint32_t shares)
{
    struct drove_store *store = world->store;
    struct drove_phase_args args = {.worker = share, .workers = shares};
    uint32_t *ids = drove_store_words(store, DROVE_PART_MEMBERS);
    DROVE_EACH_ITEM (slot, args, store->members)
        ids[slot] = (uint32_t)slot;
    for (int part = 0; part + 1 < DROVE_STORE_PARTS; part++) {
        size_t kept = part == DROVE_PART_MEMBERS ? store->members * sizeof *ids : 0;
        size_t bytes = store->parts[part + 1] - store->parts[part] - kept, first = DROVE_SHARE_FIRST(args, bytes);
        if (drove_part_is_cleared(part))
            memset(drove_store_part(store, (enum drove_part)part) + kept + first, 0,
                   DROVE_SHARE_END(args, bytes) - first);
    }
    if (store->table_rows && share == 0)
        copy_table(world);
}

struct plane {
    char *items;
    enum drove_field_type type;
};

static struct plane member_plane(const struct phased_world *world, int field)
{
    struct drove_field_list list = world->driver->members;
    char *ids = drove_store_part(world->store, DROVE_PART_MEMBERS);
    if (field < 0)
        return (struct plane){ids, DROVE_FIELD_INT};
    return (struct plane){ids + world->store->slots * (sizeof(int) + bytes_before(list, field)),
                          list.fields[field].type};
}

/* At cell (0, 0). */
static struct plane cell_plane(const struct phased_world *world, int field)
{
    struct drove_field_list list = world->driver->cells;
    struct drove_store *store = world->store;
    bool is_spare = world->driver->cells_have_spare && world->tick * world->driver->cell_updates % 2;
    char *first = drove_store_part(store, is_spare ? DROVE_PART_SPARE_CELLS : DROVE_PART_CELLS);
    enum drove_field_type type = list.fields[field].type;
    return (struct plane){first + store->plane_cells * bytes_before(list, field) + store->origin * size_of_type(type),
                          type};
}

static struct plane link_plane(const struct phased_world *world, int field)
{
    struct drove_field_list list = world->driver->edges;
    struct drove_links links;
    drove_store_find_links(world->store, DROVE_PART_LINKS, &links);
    if (field < 0)
        return (struct plane){(char *)links.weights, DROVE_FIELD_FLOAT};
    return (struct plane){(char *)links.weights + world->store->links * (sizeof(float) + bytes_before(list, field)),
                          list.fields[field].type};
}

static void plane_set(struct plane plane, size_t at, double value)
{
    if (plane.type == DROVE_FIELD_FLOAT)
        ((float *)plane.items)[at] = (float)value;
    else if (plane.type == DROVE_FIELD_DOUBLE)
        ((double *)plane.items)[at] = value;
    else if (plane.type == DROVE_FIELD_INT)
        ((int *)plane.items)[at] = (int)value;
    else
        ((uint8_t *)plane.items)[at] = (uint8_t)value;
}

static double plane_get(struct plane plane, size_t at)
{
    if (plane.type == DROVE_FIELD_FLOAT)
        return ((const float *)plane.items)[at];
    if (plane.type == DROVE_FIELD_DOUBLE)
        return ((const double *)plane.items)[at];
    return plane.type == DROVE_FIELD_INT ? ((const int *)plane.items)[at] : ((const uint8_t *)plane.items)[at];
}

void store_set_link(const struct phased_world *world, int field, size_t link, double value)
{
    plane_set(link_plane(world, field), link, value);
}

double store_get_link(const struct phased_world *world, int field, size_t link)
{
    return plane_get(link_plane(world, field), link);
}

/* Cells beyond a small raster are 0. */
static void place_raster(const struct phased_world *world, const struct input_table *raster, int field)
{
    const struct drove_store *store = world->store;
    struct plane plane = cell_plane(world, field);
    for (size_t y = 0; y < store->height; y++)
        for (size_t x = 0; x < store->width; x++)
            plane_set(plane, y * store->stride + x,
                      x < raster->width && y < raster->height ? raster->numbers[y * raster->width + x] : 0);
}

bool store_place_rasters(const struct phased_world *world)
{
    bool has_placed = false;
    for (int field = 0; field < world->driver->cells.count - world->driver->occupancies; field++) {
        const struct input *input = &world->inputs[INPUT_FIRST_RASTER + field];
        input =
            field == 0 && !input->path && world->model->kind == DROVE_KIND_GRID ? &world->inputs[INPUT_INITIAL] : input;
        if (input->path)
            place_raster(world, &input->table, field);
        has_placed |= input->path != NULL;
    }
    return has_placed;
}

void store_place_members(const struct phased_world *world)
{
    const struct input_table *table = &world->inputs[INPUT_INITIAL].table;
    for (int field = 0; field < world->driver->members.count; field++) {
        struct plane plane = member_plane(world, field);
        for (size_t slot = 0; slot < table->height && (table->given >> field & 1U); slot++)
            plane_set(plane, slot, table->numbers[slot * table->width + (size_t)field]);
    }
}

void store_read_cells(const struct phased_world *world, int field, double *values)
{
    struct plane plane = cell_plane(world, field);
    for (size_t y = 0; y < world->store->height; y++)
        for (size_t x = 0; x < world->store->width; x++)
            *values++ = plane_get(plane, y * world->store->stride + x);
}

void store_read_members(const struct phased_world *world, int field, double *values)
{
    struct plane plane = member_plane(world, field);
    for (size_t slot = 0; slot < world->store->members; slot++)
        values[slot] = plane_get(plane, slot);
}
