/* The key snapshots of [measure], as it is read and as the resolved spec has it. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "run/frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One run's snapshots are held in memory until they are committed. */
enum { MAX_SNAPSHOT_BYTES = 1 << 30, MAX_SNAPSHOTS = 100000, MAX_ROOM = 1000000000 };

struct reading {
    const struct node *table;
    struct study *study;
    struct snapshots *snapshots;
    struct text spelled;
    struct error *err;
};

/* In order, and each once. */
static int read_list(struct reading *reading, const struct node *list, uint64_t most, uint64_t **items, uint64_t *count)
{
    int rc = node_expect(list, NODE_ARRAY, reading->err);
    if (rc || !list->first || list->count > MAX_SNAPSHOTS)
        return rc ? rc : error_at(reading->err, list->place, "%s needs from 1 to %d numbers", list->key, MAX_SNAPSHOTS);
    uint64_t *read = *items = arena_zeroed(&reading->study->arena, (size_t)list->count, sizeof *read);
    for (const struct node *node = list->first; node && rc == 0; node = node->next)
        rc = node_count(node, 0, most, read++, reading->err);
    qsort(*items, (size_t)list->count, sizeof **items, number_order_counts);
    text_printf(&reading->spelled, ", %s = [", list->key);
    for (int at = 0; at < list->count; at++) {
        if (at && (*items)[at] == (*items)[at - 1])
            continue;
        text_printf(&reading->spelled, "%s%" PRIu64, at ? ", " : "", (*items)[at]);
        (*items)[(*count)++] = (*items)[at];
    }
    text_puts(&reading->spelled, "]");
    return rc;
}

/* `every` goes as a series does: from the end of the warmup, and with the last tick. */
static int read_ticks(struct reading *reading)
{
    const struct node *ticks = node_child(reading->table, "ticks"), *every = node_child(reading->table, "every");
    struct measure timing = reading->study->measure;
    uint64_t *listed = NULL, count = 0, apart = 0;
    if (!ticks == !every)
        return error_at(reading->err, reading->table->place,
                        "snapshots needs either ticks or every, as in { ticks = [0, 100] } or { every = 50 }");
    int rc = ticks ? read_list(reading, ticks, timing.last_tick, &listed, &count)
                   : node_count(every, 1, MAX_TICK, &apart, reading->err);
    if (rc)
        return rc;
    if (every) {
        timing.series_every = (uint32_t)apart;
        count = measure_series_length(&timing);
        text_printf(&reading->spelled, ", every = %" PRIu64, apart);
    }
    if (count > MAX_SNAPSHOTS)
        return error_at(reading->err, reading->table->place, "a run may have at most %d snapshots; raise every",
                        MAX_SNAPSHOTS);
    uint32_t *kept = arena_zeroed(&reading->study->arena, count, sizeof *kept);
    for (uint32_t at = 0; at < count; at++)
        kept[at] = listed ? (uint32_t)listed[at] : measure_series_tick(&timing, at);
    reading->snapshots->ticks = kept;
    reading->snapshots->tick_count = (uint32_t)count;
    return 0;
}

static int read_runs(struct reading *reading)
{
    const struct node *configs = node_child(reading->table, "configs");
    const struct plan *plan = &reading->study->plan;
    struct snapshots *snapshots = reading->snapshots;
    uint64_t replicates = 1, *listed = NULL;
    int rc = node_count(node_child(reading->table, "replicates"), 1, MAX_REPLICATES, &replicates, reading->err);
    text_printf(&reading->spelled, ", replicates = %" PRIu64, replicates);
    snapshots->replicates = smaller(replicates, plan->replicates);
    snapshots->config_count = configs ? 0 : plan->configs;
    if (rc == 0 && configs)
        rc = read_list(reading, configs, plan->configs - 1, &listed, &snapshots->config_count);
    snapshots->configs = listed;
    return rc;
}

static int read_room(struct reading *reading, const char *key, uint64_t *room)
{
    const struct node *node = node_child(reading->table, key);
    if (node && *room == 0)
        return error_at(reading->err, node->place, "the model %s has no %s", reading->study->model->schema.name,
                        key + strlen("max_"));
    int rc = node_count(node, 1, MAX_ROOM, room, reading->err);
    if (node)
        text_printf(&reading->spelled, ", %s = %" PRIu64, key, *room);
    return rc;
}

static bool is_taken(const struct frame_shape *shape, const struct frame_field *field)
{
    static const char *const own[] = {"config",  "replicate", "tick",        "agent",     "edge",
                                      "cell_z",  "cell_y",    "cell_x",      "x_count",   "y_count",
                                      "z_count", "taken",     "agent_count", "edge_count"};
    for (const struct frame_field *other = shape->fields; other < shape->fields + shape->field_count; other++)
        if (other->form > field->form && other->form != FRAME_EDGES && strcmp(other->name, field->name) == 0)
            return true;
    return names_find(NAMES_OF(own), field->name) >= 0;
}

/* A field has its own name if that is free. Agents come first, and then cells. */
static const char *name_of(struct arena *arena, const struct frame_shape *shape, const struct frame_field *field)
{
    static const char *const prefixes[FRAME_FORMS] = {
        [FRAME_WORLD] = "world.", [FRAME_CELLS] = "cell.", [FRAME_AGENTS] = "agent.", [FRAME_EDGES] = "edge."};
    bool has_prefix = field->form == FRAME_EDGES || is_taken(shape, field);
    return arena_printf(arena, "%s%s", has_prefix ? prefixes[field->form] : "", field->name);
}

/* Without these, the other fields of an agent or an edge could not be told apart. */
static bool identifies(const struct frame_field *field)
{
    return field->form == FRAME_EDGES ? strcmp(field->name, "from") == 0 || strcmp(field->name, "to") == 0
                                      : field->form == FRAME_AGENTS && strcmp(field->name, "id") == 0;
}

static int choose_fields(struct reading *reading, const char **names, bool *is_chosen)
{
    const struct frame_shape *shape = reading->snapshots->shape;
    const struct node *fields = node_child(reading->table, "fields");
    bool has_form[FRAME_FORMS] = {0};
    int rc = node_expect(fields, NODE_ARRAY, reading->err), index = 0;
    if (rc == 0 && fields && !fields->first)
        return error_at(reading->err, fields->place, "fields needs at least one name; leave it out to keep them all");
    for (const struct node *node = fields ? fields->first : NULL; node && rc == 0; node = node->next) {
        if ((rc = node_expect(node, NODE_VALUE, reading->err)) ||
            (rc = names_require(NAMES(names, shape->field_count), node->text, "field", node->place, &index,
                                reading->err)))
            return rc;
        has_form[shape->fields[index].form] = true;
        for (int at = index; at < shape->field_count; at++)
            is_chosen[at] |= strcmp(names[at], names[index]) == 0;
    }
    has_form[FRAME_AGENTS] |= has_form[FRAME_EDGES];
    text_puts(&reading->spelled, ", fields = [");
    for (int at = 0, count = 0; at < shape->field_count; at++) {
        is_chosen[at] |= !fields || (has_form[shape->fields[at].form] && identifies(&shape->fields[at]));
        if (is_chosen[at] && shape->fields[at].element <= 1) {
            text_puts(&reading->spelled, count++ ? ", " : "");
            text_quote(&reading->spelled, names[at]);
        }
    }
    text_puts(&reading->spelled, "]");
    return rc;
}

static void add_own(struct snapshots *snapshots, int source, const char *name, const char *about)
{
    enum drove_field_type type = source == SNAPSHOT_TAKEN ? DROVE_FIELD_BYTE : DROVE_FIELD_INT;
    snapshots->datasets[snapshots->dataset_count++] =
        (struct snapshot_dataset){.shown = {name, about, type, FRAME_WORLD, NULL, 0}, .source = source};
}

/* A byte is widened unless it has labels, so that it has a value to spare for a blank. */
static int read_fields(struct reading *reading)
{
    struct snapshots *snapshots = reading->snapshots;
    const struct frame_shape *shape = snapshots->shape;
    struct arena *arena = &reading->study->arena;
    const char *names[MAX_FRAME_FIELDS];
    bool is_chosen[MAX_FRAME_FIELDS] = {0};
    for (int at = 0; at < shape->field_count; at++)
        names[at] = name_of(arena, shape, &shape->fields[at]);
    int rc = choose_fields(reading, names, is_chosen);
    snapshots->datasets =
        arena_zeroed(arena, (size_t)shape->field_count + SNAPSHOT_OWN_DATASETS, sizeof *snapshots->datasets);
    add_own(snapshots, SNAPSHOT_TAKEN, "taken", "1 if the run has this snapshot");
    if (shape->depth)
        add_own(snapshots, SNAPSHOT_Z_COUNT, "z_count", "The cells of this run's grid along z");
    if (shape->width) {
        add_own(snapshots, SNAPSHOT_Y_COUNT, "y_count", "The cells of this run's grid along y");
        add_own(snapshots, SNAPSHOT_X_COUNT, "x_count", "The cells of this run's grid along x");
    }
    if (shape->agents)
        add_own(snapshots, SNAPSHOT_AGENT_COUNT, "agent_count", "How many agents there were");
    if (shape->edges)
        add_own(snapshots, SNAPSHOT_EDGE_COUNT, "edge_count", "How many edges there were");
    for (int at = 0; at < shape->field_count; at++) {
        struct frame_field shown = shape->fields[at];
        shown.name = shown.element ? arena_printf(arena, "%s[%u]", names[at], shown.element - 1) : names[at];
        shown.type =
            shown.type == DROVE_FIELD_BYTE && !shown.labels && reading->study->model->kind != DROVE_KIND_AUTOMATON
                ? DROVE_FIELD_INT
                : shown.type;
        if (is_chosen[at])
            snapshots->datasets[snapshots->dataset_count++] = (struct snapshot_dataset){.shown = shown, .source = at};
    }
    return rc;
}

static int read_snapshots(struct reading *reading)
{
    static const char *const keys[] = {"ticks", "every", "replicates", "configs", "fields", "max_agents", "max_edges"};
    struct study *study = reading->study;
    struct snapshots *snapshots = reading->snapshots;
    int rc = node_expect_keys(reading->table, NAMES_OF(keys), reading->err);
    if (rc)
        return rc;
    if (study->model->kind == DROVE_KIND_SERIAL || study->model->kind == DROVE_KIND_COMMAND)
        return error_at(reading->err, reading->table->place,
                        "Drove cannot see the state of %s, so it has no snapshots; report what you need as stats",
                        study->model->kind == DROVE_KIND_SERIAL ? "a serial model" : "another program");
    snapshots->shape = arena_zeroed(&study->arena, 1, sizeof *snapshots->shape);
    frames_bound(study, snapshots->shape);
    if ((rc = read_ticks(reading)) || (rc = read_runs(reading)) ||
        (rc = read_room(reading, "max_agents", &snapshots->shape->agents)) ||
        (rc = read_room(reading, "max_edges", &snapshots->shape->edges)))
        return rc;
    frames_list_fields(study, snapshots->shape);
    if (snapshots->shape->field_count == 0)
        return error_at(reading->err, reading->table->place, "the model %s has no fields to take snapshots of",
                        study->model->schema.name);
    if ((rc = read_fields(reading)))
        return rc;
    snapshots_lay_out(snapshots);
    if (snapshots->bytes > MAX_SNAPSHOT_BYTES)
        return error_at(reading->err, reading->table->place,
                        "one run's snapshots would take %s, and the limit is 1 GiB; name fewer ticks or fields%s",
                        number_as_size((double)snapshots->bytes).text,
                        frames_vary(study->model) && study->model->kind != DROVE_KIND_NETWORK ? ", or lower max_agents"
                                                                                              : "");
    snapshots->spelled = arena_printf(&study->arena, "snapshots = {%s }\n", reading->spelled.chars + 1);
    return 0;
}

int spec_read_snapshots(const struct node *root, struct study *study, struct error *err)
{
    struct reading reading = {node_child(node_child(root, "measure"), "snapshots"), study, &study->snapshots, {0}, err};
    int rc = reading.table ? read_snapshots(&reading) : 0;
    text_free(&reading.spelled);
    return rc;
}
