/* The generated networks, against what is known of each. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "model/network/network.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

static const struct input no_file;

struct graph {
    struct drove_edge_ends *edges;
    size_t count;
    uint32_t nodes, *degrees;
    double *pairs; /* each edge both ways, in order */
};

static bool has_edge(const struct graph *graph, uint32_t a, uint32_t b)
{
    double wanted = (double)a * graph->nodes + b;
    size_t low = 0;
    for (size_t high = 2 * graph->count; high - low > 1;)
        *(graph->pairs[(low + high) / 2] <= wanted ? &low : &high) = (low + high) / 2;
    return graph->pairs[low] == wanted;
}

/* It also checks that the network is simple. */
static struct graph generate(struct generation asked)
{
    struct graph graph = {.nodes = asked.nodes, .degrees = alloc_zeroed(asked.nodes, sizeof(uint32_t))};
    asked.sequence = asked.sequence ? asked.sequence : &no_file;
    graph.edges = network_make_edges(&no_file, &asked, &graph.count);
    graph.pairs = alloc_zeroed(2 * graph.count + 1, sizeof(double));
    bool is_simple = true;
    for (size_t at = 0; at < graph.count; at++) {
        struct drove_edge_ends edge = graph.edges[at];
        graph.degrees[edge.from]++, graph.degrees[edge.to]++;
        graph.pairs[2 * at] = (double)edge.from * asked.nodes + edge.to;
        graph.pairs[2 * at + 1] = (double)edge.to * asked.nodes + edge.from;
    }
    number_sort(graph.pairs, 2 * graph.count);
    for (size_t at = 1; at < 2 * graph.count; at++)
        is_simple &= graph.pairs[at] != graph.pairs[at - 1];
    CU_ASSERT(is_simple);
    return graph;
}

static void graph_free(struct graph graph)
{
    free(graph.edges);
    free(graph.degrees);
    free(graph.pairs);
}

static double share_with_degree_up_to(const struct graph *graph, double degree)
{
    double count = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        count += graph->degrees[node] <= degree;
    return count / graph->nodes;
}

/* The share of paths of two edges whose ends are joined. */
static double clustering(const struct graph *graph)
{
    uint64_t paths = 0, closed = 0;
    for (size_t node = 0, first = 0; node < graph->nodes; first += graph->degrees[node++])
        for (size_t a = first; a < first + graph->degrees[node]; a++)
            for (size_t b = first; b < a; b++, paths++)
                closed += has_edge(graph, (uint32_t)fmod(graph->pairs[a], graph->nodes),
                                   (uint32_t)fmod(graph->pairs[b], graph->nodes));
    return (double)closed / (double)paths;
}

static void every_possible_shape_gives_its_edges_and_no_pair_twice(void)
{
    uint64_t random = 9;
    int possible = 0;
    for (uint64_t trial = 0; trial < 4000; trial++) {
        uint32_t nodes = 1 + (uint32_t)unit_random(&random, 24);
        const double shape[SHAPE_VALUES] = {(double)unit_random(&random, 5) / 4,
                                            2 + (double)unit_random(&random, 5),
                                            (double)unit_random(&random, 5) / 4,
                                            (double)unit_random(&random, 3),
                                            2.2,
                                            0.5};
        struct generation asked = {trial,
                                   nodes,
                                   trial % 8 > 3,
                                   .shape = shape,
                                   .sequence = &no_file,
                                   .generator = GENERATOR_SMALL_WORLD + trial % 4,
                                   .degree = (double)unit_random(&random, 4 * (uint64_t)nodes) / 4};
        if (network_find_flaw(&asked, &(struct note){{0}}))
            continue;
        struct graph graph = generate(asked);
        size_t wanted = (size_t)(nodes * asked.degree / 2);
        bool may_fall_short = asked.generator == GENERATOR_CONFIGURATION && shape[SHAPE_DEGREES] != DEGREES_REGULAR;
        CU_ASSERT(graph.count == wanted || (may_fall_short && graph.count < wanted));
        graph_free(graph);
        possible++;
    }
    CU_ASSERT(possible > 2000);
}

static void a_small_world_has_the_clustering_of_barrat_and_weigt(void)
{
    const double chances[] = {0, 0.1, 0.4}, k = 10;
    for (int at = 0; at < COUNT_OF(chances); at++) {
        struct graph graph =
            generate((struct generation){1, 10000, .generator = GENERATOR_SMALL_WORLD, k, &chances[at], NULL});
        double ring = 3 * (k - 2) / (4 * (k - 1)), p = chances[at];
        /* Uneven degrees make a few more paths, which the formula leaves out. */
        double paths = 1 + k / 2 * p * (2 - p) / (k * (k - 1));
        CU_ASSERT_DOUBLE_EQUAL(clustering(&graph) * paths, ring * pow(1 - p, 3), p > 0 ? 0.008 : 1e-12);
        CU_ASSERT(share_with_degree_up_to(&graph, k / 2 - 1) == 0);
        graph_free(graph);
    }
}

static void a_scale_free_network_has_the_degrees_of_preferential_attachment(void)
{
    for (int m = 1; m <= 3; m += 2) {
        struct graph graph =
            generate((struct generation){2, 50000, .generator = GENERATOR_SCALE_FREE, 2 * m, NULL, NULL});
        double below = 0;
        CU_ASSERT(share_with_degree_up_to(&graph, m - 1) == 0);
        for (int k = m; k < 60; k++) {
            below += 2.0 * m * (m + 1) / (k * (k + 1) * (k + 2));
            CU_ASSERT_DOUBLE_EQUAL(share_with_degree_up_to(&graph, k), below, 4 * sqrt(below * (1 - below) / 50000));
        }
        graph_free(graph);
    }
}

/* Seven nodes are in blocks of 3, 2 and 2, with 5 pairs within them and 16 between. */
static void each_pair_of_a_block_network_is_as_likely_as_others_of_its_sort(void)
{
    const double shape[SHAPE_VALUES] = {[SHAPE_BLOCKS] = 3, [SHAPE_MIXING] = 4.0 / 7};
    double joined[7][7] = {{0}};
    for (uint64_t seed = 0; seed < 4000; seed++) {
        struct graph graph = generate((struct generation){seed, 7, .generator = GENERATOR_BLOCKS, 2, shape, NULL});
        for (size_t at = 0; at < graph.count; at++)
            joined[graph.edges[at].from][graph.edges[at].to]++;
        graph_free(graph);
    }
    for (int a = 0; a < 7; a++)
        for (int b = 0; b < a; b++)
            CU_ASSERT_DOUBLE_EQUAL((joined[a][b] + joined[b][a]) / 4000, a * 3 / 7 == b * 3 / 7 ? 3.0 / 5 : 4.0 / 16,
                                   0.03);
}

static void drawn_degrees_follow_their_laws(void)
{
    double shape[SHAPE_VALUES] = {[SHAPE_EXPONENT] = 3.5, [SHAPE_DISPERSION] = 0.7};
    for (int law = DEGREES_POWER_LAW; law <= DEGREES_REGULAR; law++) {
        shape[SHAPE_DEGREES] = law;
        struct graph graph =
            generate((struct generation){3, 8000, .generator = GENERATOR_CONFIGURATION, 10, shape, NULL});
        CU_ASSERT_EQUAL(graph.count, 40000);
        /* A Pareto distribution with that exponent and mean starts at 6. Scaling to the exact mean moves that by about
         * 1%. */
        for (unsigned k = 7; k < 40; k++) {
            double below = law == DEGREES_POWER_LAW ? gsl_cdf_pareto_P(k + 0.5, 2.5, 6)
                           : law == DEGREES_REGULAR ? k >= 10
                                                    : gsl_cdf_negative_binomial_P(k, 0.7 / 10.7, 0.7);
            CU_ASSERT_DOUBLE_EQUAL(share_with_degree_up_to(&graph, k), below, 0.04);
        }
        /* The greedy start is full of triangles. */
        CU_ASSERT(clustering(&graph) < 0.01);
        graph_free(graph);
    }
}

/* Of the 70 networks in which six nodes all have two edges, 10 are a pair of triangles. */
static void given_degrees_are_kept_and_their_networks_are_equally_likely(void)
{
    double twos[] = {2, 2, 2, 2, 2, 2}, uneven[] = {1, 5, 0, 2, 3, 2, 1}, hubs[] = {3, 3, 1, 1}, split = 0;
    struct input sequence = {.path = "degrees", .table = {.width = 1, .height = 6, .numbers = twos}};
    for (uint64_t seed = 0; seed < 7000; seed++) {
        struct graph graph =
            generate((struct generation){seed, 6, .generator = GENERATOR_CONFIGURATION, 0, NULL, &sequence});
        split += clustering(&graph) == 1;
        graph_free(graph);
    }
    CU_ASSERT_DOUBLE_EQUAL(split, 1000, 4 * sqrt(1000 * 6.0 / 7));
    sequence.table = (struct input_table){.width = 1, .height = 7, .numbers = uneven};
    struct graph graph = generate((struct generation){0, 7, .generator = GENERATOR_CONFIGURATION, 0, NULL, &sequence});
    for (int node = 0; node < 7; node++)
        CU_ASSERT_EQUAL(graph.degrees[node], uneven[node]);
    graph_free(graph);
    CU_ASSERT(configuration_exists(&sequence.table));
    CU_ASSERT_FALSE(configuration_exists(&(struct input_table){.width = 1, .height = 4, .numbers = hubs}));
}

SUITE(generators, TEST(every_possible_shape_gives_its_edges_and_no_pair_twice),
      TEST(a_small_world_has_the_clustering_of_barrat_and_weigt),
      TEST(a_scale_free_network_has_the_degrees_of_preferential_attachment),
      TEST(each_pair_of_a_block_network_is_as_likely_as_others_of_its_sort), TEST(drawn_degrees_follow_their_laws),
      TEST(given_degrees_are_kept_and_their_networks_are_equally_likely));
