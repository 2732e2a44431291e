/* Pairing off stubs at random gives loops and repeated edges, and erasing those would take degree from the hubs. So
 * Havel and Hakimi's method first builds one simple network with exactly these degrees, and swaps of the ends of two
 * edges then shuffle it. In the long run those make every such network equally likely. */
#include "model/network/generators.h"

#include "base/alloc.h"
#include "base/number.h"
#include "model/network/number_set.h"
#include "phased/counters.h"
#include "serial/run.h"

#include "drove/distributions.h"

/* Each edge is offered a swap twice as often as this, on average. */
enum { SWEEPS = 10 };

struct stubs {
    uint32_t count, node;
};

/* Degrees in proportion to the weights but at most `cap`, rounded so as to add up to `total`. */
static void share_out(const double *weights, uint32_t nodes, double total, double cap, struct stubs *stubs)
{
    /* Each round may bring more nodes to the cap, which leaves more for the others. */
    double scale = 0, reached = 0;
    for (double before = -1; scale > before;) {
        double left = total, rest = 0;
        for (uint32_t node = 0; node < nodes; node++) {
            left -= scale * weights[node] >= cap ? cap : 0;
            rest += scale * weights[node] >= cap ? 0 : weights[node];
        }
        before = scale;
        scale = rest > 0 && left / rest > scale ? left / rest : scale;
    }
    for (uint32_t node = 0, given = 0; node < nodes; given += stubs[node++].count) {
        reached += scale * weights[node] < cap ? scale * weights[node] : cap;
        stubs[node].count = (uint32_t)smaller((uint64_t)(reached + 0.5), (uint64_t)total) - given;
    }
}

/* Poisson counts whose means are gamma-distributed are negative binomial. These are such counts, given their total. */
static void scatter(Run *run, double *weights, uint32_t nodes, double total, struct stubs *stubs)
{
    for (uint32_t node = 1; node < nodes; node++)
        weights[node] += weights[node - 1];
    for (uint32_t node = nodes; node-- > 0;) {
        double before = node ? weights[node - 1] : 0;
        double share = weights[node] > 0 ? (weights[node] - before) / weights[node] : 1.0 / (node + 1);
        stubs[node].count = (uint32_t)draw_binomial(run, NAME_CHANCE, total, share);
        total -= stubs[node].count;
    }
}

static bool draw_degrees(const struct generation *asked, Run *run, double total, struct stubs *stubs)
{
    enum degree_law law = (enum degree_law)asked->shape[SHAPE_DEGREES];
    double *weights = calloc(asked->nodes, sizeof *weights), most = asked->nodes - 1;
    if (!weights)
        return false;
    for (uint32_t node = 0; node < asked->nodes; node++)
        weights[node] = law == DEGREES_REGULAR ? 1
                        : law == DEGREES_POWER_LAW
                            ? power(draw_uniform(run, NAME_CHANCE), 1 / (1 - asked->shape[SHAPE_EXPONENT]))
                            : draw_gamma(run, NAME_CHANCE, asked->shape[SHAPE_DISPERSION], 1);
    /* Beyond the structural cutoff, hubs could not be joined independently of each other. */
    double cutoff = round_down(square_root(total)) + 1;
    if (law == DEGREES_NEGATIVE_BINOMIAL)
        scatter(run, weights, asked->nodes, total, stubs);
    else
        share_out(weights, asked->nodes, total, cutoff < most ? cutoff : most, stubs);
    free(weights);
    return true;
}

static int compare_stubs(const void *first, const void *second)
{
    const struct stubs *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->node > b->node) - (a->node < b->node);
}

/* The first of some, which are in falling order, to have fewer than `count`. */
static struct stubs *first_below(struct stubs *first, const struct stubs *end, uint32_t count)
{
    while (first < end) {
        struct stubs *middle = first + (end - first) / 2;
        if (middle->count < count)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

/* The node with the most stubs left is joined to those with the next most. Of equals it takes the last, which keeps
 * them in order. Returns how many edges it could make. `edges` may be NULL. */
static size_t join_greedily(struct stubs *stubs, uint32_t nodes, struct drove_edge_ends *edges)
{
    size_t made = 0;
    for (uint32_t node = 0; node < nodes; node++)
        stubs[node].node = node;
    qsort(stubs, nodes, sizeof *stubs, compare_stubs);
    for (struct stubs *own = stubs, *end = stubs + nodes; own + 1 < (end = first_below(own, end, 1)); own++) {
        size_t wanted = smaller(own->count, (uint64_t)(end - own - 1));
        struct stubs *equals = first_below(own + 1, end, own[wanted].count + 1);
        size_t passed_over = (size_t)(first_below(equals, end, own[wanted].count) - own - 1) - wanted;
        for (struct stubs *at = own + 1; at <= own + wanted; at++, made++) {
            struct stubs *other = at < equals ? at : at + passed_over;
            other->count--;
            if (edges)
                edges[made] = (struct drove_edge_ends){own->node, other->node, 1};
        }
    }
    return made;
}

static bool shuffle(Run *run, struct drove_edge_ends *edges, size_t count)
{
    /* With room to spare, since most of the time goes to its searches. */
    struct number_set pairs = number_set_create(2 * count);
    if (!pairs.slots)
        return false;
    for (size_t at = 0; at < count; at++)
        number_set_add(pairs, number_of_pair(edges[at].from, edges[at].to));
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (struct drove_edge_ends *edge = edges; edge < edges + count; edge++) {
            int end = draw_integer(run, NAME_PARTNER, (int)(2 * count));
            struct drove_edge_ends *other = &edges[end / 2];
            uint32_t a = edge->from, b = edge->to, c = end % 2 ? other->to : other->from,
                     d = other->from ^ other->to ^ c;
            if (a == d || c == b || number_set_has(pairs, number_of_pair(a, d)) ||
                number_set_has(pairs, number_of_pair(c, b)))
                continue;
            number_set_remove(pairs, number_of_pair(a, b));
            number_set_remove(pairs, number_of_pair(c, d));
            number_set_add(pairs, number_of_pair(edge->from = a, edge->to = d));
            number_set_add(pairs, number_of_pair(other->from = c, other->to = b));
        }
    free(pairs.slots);
    return true;
}

/* Returns their sum. */
static uint64_t copy_sequence(const struct input_table *sequence, struct stubs *stubs)
{
    uint64_t total = 0;
    for (uint32_t node = 0; node < sequence->height; node++)
        total += stubs[node].count = (uint32_t)sequence->numbers[node];
    return total;
}

bool generate_configuration(const struct generation *asked, struct drove_edge_ends *edges, size_t *count)
{
    Run run = GENERATOR_DRAWS(asked);
    struct stubs *stubs = calloc(asked->nodes, sizeof *stubs);
    bool has_room = stubs && (asked->sequence->path || draw_degrees(asked, &run, 2 * (double)*count, stubs));
    if (has_room && asked->sequence->path)
        copy_sequence(&asked->sequence->table, stubs);
    if (has_room)
        *count = join_greedily(stubs, asked->nodes, edges);
    free(stubs);
    return has_room && shuffle(&run, edges, *count);
}

bool configuration_exists(const struct input_table *sequence)
{
    struct stubs *stubs = alloc_zeroed(sequence->height, sizeof *stubs);
    uint64_t total = copy_sequence(sequence, stubs);
    bool exists = 2 * join_greedily(stubs, sequence->height, NULL) == total;
    free(stubs);
    return exists;
}
