#include "model/network/network.h"

#include "base/names.h"
#include "base/number.h"
#include "common/network_params.h"

#include <stdio.h>
#include <stdlib.h>

int network_shape_at(const struct drove_schema *schema)
{
    return names_find(NAMES(schema->params, schema->kind_param_count), "drove_rewiring");
}

static int sequence_at(const struct drove_schema *schema)
{
    return network_shape_at(schema) < 0 ? -1
                                        : names_find(NAMES(schema->inputs, schema->input_count), DROVE_SEQUENCE_NAME);
}

const struct input *network_sequence_of(const struct drove_schema *schema, const struct input *inputs)
{
    static const struct input none;
    int index = sequence_at(schema);
    return index < 0 ? &none : &inputs[index];
}

bool network_describe_sequence(const struct drove_schema *schema, int index, int param, struct input_use *use)
{
    if (index != sequence_at(schema))
        return false;
    *use = (struct input_use){INPUT_FORM_MEMBERS, {{"degree", "Edges of the node", DROVE_FIELD_INT, 0}}, 1, param};
    return true;
}

/* Of the file that has most, if the input is a factor. */
static uint64_t edges_of_sequence(const struct input *sequence)
{
    double ends = 0;
    for (uint32_t node = 0; node < sequence->table.height; node++)
        ends += sequence->table.numbers[node];
    uint64_t edges = ends > 0 ? (uint64_t)(ends / 2) : 0;
    for (int at = 0; at < sequence->choice_count; at++)
        edges = larger(edges, edges_of_sequence(&sequence->choices[at]));
    return edges;
}

static uint64_t edges_to_generate(double nodes, double degree, bool is_directed)
{
    uint64_t pairs = (uint64_t)nodes * ((uint64_t)nodes - 1) / (is_directed ? 1 : 2);
    return smaller((uint64_t)(nodes * degree / 2), pairs);
}

uint64_t network_most_edges(const struct input *list, const struct input *sequence, double nodes, double degree)
{
    return list->path ? list->table.height
                      : larger(edges_to_generate(nodes, degree, true), edges_of_sequence(sequence));
}

static bool follows_sequence(const struct generation *asked)
{
    return asked->generator == GENERATOR_CONFIGURATION && asked->sequence->path;
}

#define say_flaw(flaw, ...) (snprintf((flaw)->text, sizeof(flaw)->text, __VA_ARGS__), true)

static bool find_flaw_in_blocks(const struct generation *asked, struct note *flaw)
{
    double blocks = asked->shape[SHAPE_BLOCKS];
    if (blocks > asked->nodes)
        return say_flaw(flaw, "%u nodes cannot fill %.0f blocks; lower drove_blocks", asked->nodes, blocks);
    uint64_t count = edges_to_generate(asked->nodes, asked->degree, false),
             between = blocks_edges_between(asked, count);
    uint64_t within = blocks_pairs_within(asked), pairs = (uint64_t)asked->nodes * (asked->nodes - 1) / 2;
    bool lacks_within = count - between > within;
    if (!lacks_within && between <= pairs - within)
        return false;
    return say_flaw(flaw,
                    "%u nodes in %.0f blocks have too few pairs %s them for a mean degree of %g and a drove_mixing "
                    "of %g; lower the degree, or %s drove_mixing",
                    asked->nodes, blocks, lacks_within ? "within" : "between", asked->degree,
                    asked->shape[SHAPE_MIXING], lacks_within ? "raise" : "lower");
}

bool network_find_flaw(const struct generation *asked, struct note *flaw)
{
    if (asked->generator <= GENERATOR_GEOMETRIC || follows_sequence(asked) || asked->nodes == 0)
        return false;
    if (asked->degree > asked->nodes - 1)
        return say_flaw(
            flaw, "%u nodes have too few pairs for a mean degree of %g; lower that to %u, or start with more nodes",
            asked->nodes, asked->degree, asked->nodes - 1);
    if (asked->generator == GENERATOR_SCALE_FREE && asked->degree < 2)
        return say_flaw(flaw,
                        "each node of a ScaleFree network brings an edge, so its mean degree is at least 2, and not %g",
                        asked->degree);
    return asked->generator == GENERATOR_BLOCKS && find_flaw_in_blocks(asked, flaw);
}

static int compare_ends(const void *first, const void *second)
{
    const double *a = first, *b = second;
    int end = a[EDGE_FROM] != b[EDGE_FROM] ? EDGE_FROM : EDGE_TO;
    return (a[end] > b[end]) - (a[end] < b[end]);
}

const double *network_find_edge(const struct input_table *list, double from, double to)
{
    const double wanted[EDGE_COLUMNS] = {[EDGE_FROM] = from, [EDGE_TO] = to};
    return bsearch(wanted, list->numbers, list->height, sizeof wanted, compare_ends);
}

/* An undirected edge may be listed both ways. */
static size_t copy_list(const struct input_table *list, bool is_directed, struct drove_edge_ends *edges)
{
    size_t count = 0;
    for (size_t at = 0; at < list->height; at++) {
        const double *row = list->numbers + at * EDGE_COLUMNS;
        if (is_directed || row[EDGE_FROM] < row[EDGE_TO] || !network_find_edge(list, row[EDGE_TO], row[EDGE_FROM]))
            edges[count++] =
                (struct drove_edge_ends){(uint32_t)row[EDGE_FROM], (uint32_t)row[EDGE_TO], row[EDGE_WEIGHT]};
    }
    return count;
}

static bool generate(const struct generation *asked, struct drove_edge_ends *edges, size_t *count)
{
    static bool (*const generators[])(const struct generation *, struct drove_edge_ends *,
                                      size_t) = {[GENERATOR_RANDOM] = generate_random,
                                                 [GENERATOR_GEOMETRIC] = generate_geometric,
                                                 [GENERATOR_SMALL_WORLD] = generate_small_world,
                                                 [GENERATOR_SCALE_FREE] = generate_scale_free,
                                                 [GENERATOR_BLOCKS] = generate_blocks};
    bool has_room = asked->generator == GENERATOR_CONFIGURATION ? generate_configuration(asked, edges, count)
                                                                : generators[asked->generator](asked, edges, *count);
    if (has_room && asked->is_directed && asked->generator != GENERATOR_RANDOM)
        generate_directions(asked, edges, *count);
    return has_room;
}

struct drove_edge_ends *network_make_edges(const struct input *list, const struct generation *asked, size_t *count)
{
    *count = list->path                ? list->table.height
             : follows_sequence(asked) ? edges_of_sequence(asked->sequence)
                                       : edges_to_generate(asked->nodes, asked->degree,
                                                           asked->is_directed && asked->generator == GENERATOR_RANDOM);
    struct drove_edge_ends *edges = malloc((*count + 1) * sizeof *edges);
    if (edges && list->path)
        *count = copy_list(&list->table, asked->is_directed, edges);
    if (!edges || list->path || generate(asked, edges, count))
        return edges;
    free(edges);
    return NULL;
}

const double *network_find_unequal_pair(const struct input_table *list)
{
    for (size_t at = 0; at < list->height && list->given; at++) {
        const double *row = list->numbers + at * EDGE_COLUMNS,
                     *back = network_find_edge(list, row[EDGE_TO], row[EDGE_FROM]);
        if (back && back[EDGE_WEIGHT] != row[EDGE_WEIGHT])
            return row;
    }
    return NULL;
}
