/* The SEIR outbreak of benchmarks/outbreak.c, in plain C. Each tick looks at every node's state once, walks the edges
 * of the infectious alone, and keeps the counts as states change. It prints the mean number that recover. */
#include "../support.h"

#define USAGE "usage: plain_c_outbreak EDGES.csv NODES STEPS RUNS FIRST_CASES SPREAD"
#define ONSET 0.3
#define RECOVERY 0.2

enum { SUSCEPTIBLE, EXPOSED, INFECTIOUS, RECOVERED, STATES };

struct graph {
    int nodes, *starts, *ends;
};

/* After a heading, each line is FROM,TO. */
static int *read_pairs(const char *path, int nodes, size_t *count)
{
    FILE *file = fopen(path, "r");
    char line[64];
    int *pairs = NULL;
    size_t room = 0;
    if (!file || !fgets(line, sizeof line, file))
        fail("cannot read the edges");
    for (*count = 0; fgets(line, sizeof line, file); *count += 2) {
        if (*count == room)
            pairs = reallocate(pairs, room = 2 * room + 2, sizeof *pairs);
        char *comma = NULL;
        long from = strtol(line, &comma, 10), to = *comma == ',' ? strtol(comma + 1, NULL, 10) : -1;
        if (from < 0 || from >= nodes || to < 0 || to >= nodes)
            fail("an edge is two numbers from 0 to below NODES");
        pairs[*count] = (int)from, pairs[*count + 1] = (int)to;
    }
    fclose(file);
    return pairs;
}

static struct graph read_graph(const char *path, int nodes)
{
    size_t count;
    int *pairs = read_pairs(path, nodes, &count);
    struct graph graph = {nodes, allocate((size_t)nodes + 1, sizeof(int)), allocate(count, sizeof(int))};
    for (size_t at = 0; at < count; at++)
        graph.starts[pairs[at]]++;
    for (int node = 0; node < nodes; node++)
        graph.starts[node + 1] += graph.starts[node];
    for (size_t at = 0; at < count; at++)
        graph.ends[--graph.starts[pairs[at]]] = pairs[at ^ 1];
    free(pairs);
    return graph;
}

static void advance(uint8_t *next, int node, int counts[STATES])
{
    counts[next[node]]--;
    counts[++next[node]]++;
}

static void step(const struct graph *graph, const uint8_t *states, uint8_t *next, double spread, int counts[STATES],
                 uint64_t *seed)
{
    for (int node = 0, nodes = graph->nodes; node < nodes; node++) {
        if (states[node] == EXPOSED && random_uniform(seed) < ONSET)
            advance(next, node, counts);
        if (states[node] != INFECTIOUS)
            continue;
        for (int link = graph->starts[node]; link < graph->starts[node + 1]; link++)
            if (next[graph->ends[link]] == SUSCEPTIBLE && random_uniform(seed) < spread)
                advance(next, graph->ends[link], counts);
        if (random_uniform(seed) < RECOVERY)
            advance(next, node, counts);
    }
}

static int run(const struct graph *graph, int steps, int first_cases, double spread, uint64_t seed)
{
    size_t nodes = (size_t)graph->nodes;
    uint8_t *states = allocate(nodes, 1), *next = allocate(nodes, 1);
    int counts[STATES] = {[SUSCEPTIBLE] = graph->nodes - first_cases};
    while (counts[INFECTIOUS] < first_cases) {
        size_t node = random_bits(&seed) * nodes >> 32;
        counts[INFECTIOUS] += next[node] == SUSCEPTIBLE;
        next[node] = INFECTIOUS;
    }
    for (int tick = 1; tick <= steps; tick++)
        step(graph, memcpy(states, next, nodes), next, spread, counts, &seed);
    free(states);
    free(next);
    return counts[RECOVERED];
}

int main(int argc, char **argv)
{
    if (argc != 7)
        fail(USAGE);
    int nodes = parse_count(argv[2], LARGEST_COUNT), steps = parse_count(argv[3], LARGEST_COUNT);
    int runs = parse_count(argv[4], LARGEST_COUNT), first_cases = parse_count(argv[5], nodes);
    struct graph graph = read_graph(argv[1], nodes);
    double recovered = 0;
    for (int at = 0; at < runs; at++)
        recovered += run(&graph, steps, first_cases, strtod(argv[6], NULL), (uint64_t)at << 32);
    printf("%.10g\n", recovered / runs);
    free(graph.starts);
    free(graph.ends);
    return 0;
}
