#include "model/phased/graph.h"

#include "common/mix.h"
#include "model/network/network.h"
#include "model/phased/store.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With EDGE_LAYERS, `directed` is followed by each layer's own parameters. */
enum { VALUE_LAYERS_DIRECTED = VALUE_WORLD_HEIGHT + 1, VALUES_OF_A_LAYER = 2 };

static bool has_layers(const struct drove_model *model)
{
    return ((const struct drove_phased_driver *)model->driver)->edge_layer_names != NULL;
}

struct graph_layer graph_layer_of(const struct drove_model *model, const struct input *inputs, int layer)
{
    int first = VALUE_LAYERS_DIRECTED + 1 + layer * VALUES_OF_A_LAYER;
    return has_layers(model) ? (struct graph_layer){&inputs[INPUT_EDGES + layer], first, first + 1}
                             : (struct graph_layer){&inputs[INPUT_EDGES], VALUE_DEGREE, VALUE_GENERATOR};
}

int graph_directed_at(const struct drove_model *model)
{
    return has_layers(model) ? VALUE_LAYERS_DIRECTED : VALUE_DIRECTED;
}

uint64_t graph_most_edges(const struct drove_model *model, const struct input *inputs, const double *values)
{
    const struct drove_phased_driver *driver = model->driver;
    uint64_t edges = 0;
    for (int at = 0; at < driver->edge_layers; at++) {
        struct graph_layer layer = graph_layer_of(model, inputs, at);
        edges += network_most_edges(layer.list, network_sequence_of(&model->schema, inputs), values[VALUE_MEMBERS],
                                    values[layer.degree_at]);
    }
    return edges;
}

uint64_t graph_edge_room(const struct drove_model *model, const double *values)
{
    if (!phased_edits_edges(model->driver))
        return 0;
    return (uint64_t)(values[VALUE_MEMBERS] * values[phased_value_at(model, "max_mean_degree")] / 2);
}

static bool is_directed(const struct phased_world *world)
{
    return world->store->values[graph_directed_at(world->model)] != 0;
}

struct edges {
    struct drove_edge_ends *each;
    size_t count;
};

/* The first layer has the run's own seed, as a network without layers does. */
static struct generation generation_of(const struct phased_world *world, int at)
{
    const struct drove_store *store = world->store;
    const struct drove_schema *schema = &world->model->schema;
    const double *values = store->values;
    struct graph_layer layer = graph_layer_of(world->model, world->inputs, at);
    return (struct generation){.seed = at ? drove_hash_mix(store->seed + (uint64_t)at) : store->seed,
                               .nodes = store->members,
                               .is_directed = is_directed(world),
                               .width = values[VALUE_WORLD_WIDTH],
                               .height = values[VALUE_WORLD_HEIGHT],
                               .generator =
                                   layer.list->path ? GENERATOR_RANDOM : (enum generator)values[layer.generator_at],
                               .degree = values[layer.degree_at],
                               .shape = values + network_shape_at(schema),
                               .sequence = network_sequence_of(schema, world->inputs)};
}

static enum start make_layer(const struct phased_world *world, int at, struct edges *edges)
{
    struct generation asked = generation_of(world, at);
    if (network_find_flaw(&asked, world->note))
        return START_FAILED;
    edges->each = network_make_edges(graph_layer_of(world->model, world->inputs, at).list, &asked, &edges->count);
    return edges->each ? START_OK : START_NO_MEMORY;
}

/* With each node's count in `starts`, make them the ends of the nodes' runs, to be filled downwards. */
static void ends_from_counts(uint32_t *starts, uint32_t nodes)
{
    for (uint32_t node = 1; node <= nodes; node++)
        starts[node] += starts[node - 1];
}

static void add_link(const struct drove_links *links, uint32_t node, uint32_t end, float weight)
{
    uint32_t place = --links->starts[node];
    links->ends[place] = end;
    links->weights[place] = weight;
}

static void sort_by_sensed(const struct drove_links *out, uint32_t nodes, struct edges edges, bool is_directed)
{
    memset(out->starts, 0, sizeof *out->starts * (nodes + 1));
    for (const struct drove_edge_ends *edge = edges.each; edge < edges.each + edges.count; edge++)
        out->starts[edge->from]++, out->starts[edge->to] += !is_directed;
    ends_from_counts(out->starts, nodes);
    for (const struct drove_edge_ends *edge = edges.each; edge < edges.each + edges.count; edge++) {
        add_link(out, edge->from, edge->to, (float)edge->weight);
        if (!is_directed)
            add_link(out, edge->to, edge->from, (float)edge->weight);
    }
}

/* A radix sort of each layer: by the node that is sensed, into the spare, and then by the node that senses. */
static void link_up(struct drove_store *store, const struct edges *layers, uint32_t layer_count, bool is_directed)
{
    struct drove_links out, in;
    uint32_t nodes = store->members;
    drove_store_find_links(store, DROVE_PART_SPARE_LINKS, &out);
    drove_store_find_links(store, DROVE_PART_LINKS, &in);
    memset(in.starts, 0, sizeof *in.starts * (nodes + 1));
    for (const struct edges *layer = layers; layer < layers + layer_count; layer++)
        for (const struct drove_edge_ends *edge = layer->each; edge < layer->each + layer->count; edge++)
            in.starts[edge->to]++, in.starts[edge->from] += !is_directed;
    ends_from_counts(in.starts, nodes);
    for (uint32_t layer = layer_count; layer-- > 0;) {
        sort_by_sensed(&out, nodes, layers[layer], is_directed);
        for (uint32_t node = nodes; node-- > 0;)
            for (uint32_t link = out.starts[node]; link < out.starts[node + 1]; link++)
                add_link(&in, out.ends[link], drove_link_end(layer, node), out.weights[link]);
    }
}

static void place_row(const struct phased_world *world, const struct input_table *list, size_t row, uint32_t node,
                      uint32_t end)
{
    struct drove_links links;
    int fields = world->driver->edges.count;
    drove_store_find_links(world->store, DROVE_PART_LINKS, &links);
    uint32_t link = drove_first_not_below(links.ends, links.starts[node], links.starts[node + 1], end);
    for (int field = 0; field < fields; field++)
        store_set_link(world, field, link, list->edge_fields[row * (size_t)fields + (size_t)field]);
}

static void place_fields(const struct phased_world *world, size_t link_count)
{
    for (int field = 0; field < world->driver->edges.count; field++)
        for (size_t link = 0; link < link_count; link++)
            store_set_link(world, field, link, 0);
    for (uint32_t layer = 0; layer < (uint32_t)world->driver->edge_layers; layer++) {
        const struct input_table *list = &world->inputs[INPUT_EDGES + layer].table;
        world->store->given_of_layer[layer] = list->edge_fields_given << 1 | list->given;
        for (size_t row = 0; list->edge_fields_given && row < list->height; row++) {
            uint32_t from = (uint32_t)list->numbers[row * EDGE_COLUMNS + EDGE_FROM];
            uint32_t to = (uint32_t)list->numbers[row * EDGE_COLUMNS + EDGE_TO];
            place_row(world, list, row, to, drove_link_end(layer, from));
            if (!is_directed(world))
                place_row(world, list, row, from, drove_link_end(layer, to));
        }
    }
}

static enum start place_layers(const struct phased_world *world, const struct edges *layers, size_t edge_count)
{
    struct drove_store *store = world->store;
    size_t link_count = is_directed(world) ? edge_count : 2 * edge_count;
    if (phased_edits_edges(world->driver) && link_count > store->link_room) {
        snprintf(world->note->text, sizeof world->note->text,
                 "the network starts with %zu edges, which outgrows max_mean_degree; raise that to at least %.0f",
                 edge_count, ceil(2.0 * (double)edge_count / store->members));
        return START_FAILED;
    }
    if (!world->driver->sees_edges)
        store->links = (uint32_t)link_count;
    link_up(store, layers, (uint32_t)world->driver->edge_layers, is_directed(world));
    place_fields(world, link_count);
    return START_OK;
}

static enum start make_links(const struct phased_world *world)
{
    struct edges layers[DROVE_MAX_EDGE_LAYERS] = {0};
    size_t edge_count = 0;
    enum start start = START_OK;
    for (int at = 0; at < world->driver->edge_layers && start == START_OK; edge_count += layers[at++].count)
        start = make_layer(world, at, &layers[at]);
    if (start == START_OK)
        start = place_layers(world, layers, edge_count);
    for (int at = 0; at < world->driver->edge_layers; at++)
        free(layers[at].each);
    return start;
}

static bool rules_change_links(const struct drove_phased_driver *driver)
{
    drove_phase_set phases = phased_closing_start_phases(driver);
    for (uint32_t stage = 0; stage < driver->stages; stage++)
        phases |= driver->phases_of_stage(stage);
    return phases & DROVE_PHASES_FROM(DROVE_PHASE_EDGES, DROVE_PHASE_LIST_EDITS);
}

static struct link_source source_of(const struct phased_world *world)
{
    struct link_source source = {.nodes = world->store->members,
                                 .is_directed = is_directed(world),
                                 .place = world->store->parts[DROVE_PART_LINKS],
                                 .store_bytes = world->bytes};
    for (int at = 0; at < world->driver->edge_layers; at++) {
        const struct input *list = graph_layer_of(world->model, world->inputs, at).list;
        if (!list->path)
            return (struct link_source){0};
        source.lists[at] = list->table.numbers;
    }
    return rules_change_links(world->driver) ? (struct link_source){0} : source;
}

/* A rule that has crashed may have written anywhere. */
struct link_source graph_left_in_store(const struct phased_world *world)
{
    bool are_intact =
        world->link_source.nodes && !world->store->splice.links && !world->store->diagnostics.failure.after_tick;
    return are_intact ? world->link_source : (struct link_source){0};
}

/* Sorting an edge list into links can take longer than all the ticks of a run. */
enum start graph_build(struct phased_world *world, const struct link_source *left)
{
    struct drove_store *store = world->store;
    struct link_source source = source_of(world);
    bool are_there = source.nodes && memcmp(&source, left, sizeof source) == 0;
    enum start start = are_there ? START_OK : make_links(world);
    if (are_there && !world->driver->sees_edges)
        store->links = drove_store_words(store, DROVE_PART_LINKS)[store->members];
    if (start != START_OK)
        return start;
    if (source.nodes && !are_there)
        world->links_digest =
            world->driver->digest_links(store, (struct drove_phase_args){0, 0, DROVE_RULE_NONE, 0, 1, NULL});
    world->link_source = source;
    return START_OK;
}

size_t graph_read(const struct phased_world *world, int column, double *numbers)
{
    struct drove_links links;
    uint32_t nodes = world->store->members;
    bool is_one_way = is_directed(world);
    drove_store_find_links(world->store, DROVE_PART_LINKS, &links);
    for (uint32_t node = 0; node < nodes && numbers; node++) {
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++) {
            const uint32_t own[] = {[GRAPH_FROM] = drove_link_node(links.ends[link]),
                                    [GRAPH_TO] = node,
                                    [GRAPH_LAYER] = drove_link_layer(links.ends[link])};
            if (is_one_way || own[GRAPH_FROM] < node)
                *numbers++ =
                    column < GRAPH_WEIGHT ? own[column] : store_get_link(world, column - GRAPH_FIRST_FIELD, link);
        }
    }
    return is_one_way ? links.starts[nodes] : links.starts[nodes] / 2;
}
