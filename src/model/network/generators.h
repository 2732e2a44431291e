/* Random networks. Each fills `count` distinct edges of weight 1, or returns false for want of memory. Only the first
 * heeds `is_directed`. All count on network_find_flaw() having found none. */
#ifndef MODEL_NETWORK_GENERATORS_H
#define MODEL_NETWORK_GENERATORS_H

#include "model/input.h"
#include "model/network/number_set.h"

/* These three follow common/network_params.h. */
enum generator {
    GENERATOR_RANDOM,
    GENERATOR_GEOMETRIC,
    GENERATOR_SMALL_WORLD,
    GENERATOR_SCALE_FREE,
    GENERATOR_BLOCKS,
    GENERATOR_CONFIGURATION
};
enum { SHAPE_REWIRING, SHAPE_BLOCKS, SHAPE_MIXING, SHAPE_DEGREES, SHAPE_EXPONENT, SHAPE_DISPERSION, SHAPE_VALUES };
enum degree_law { DEGREES_POWER_LAW, DEGREES_NEGATIVE_BINOMIAL, DEGREES_REGULAR };

struct generation {
    uint64_t seed;
    uint32_t nodes;
    bool is_directed;
    double width, height;
    enum generator generator;
    double degree;
    const double *shape;          /* a run's values, from the first of those that only some generators use */
    const struct input *sequence; /* of degrees; it may not have been given */
};

/* The names of their draws. */
enum { NAME_PAIR, NAME_ACROSS, NAME_DOWN, NAME_WAY, NAME_PARTNER, NAME_CHANCE };

/* Floyd's sampling of `count` distinct numbers below `total`. Free the slots of `chosen` afterwards. */
struct pair_sampler {
    struct number_set chosen;
    uint64_t last;
};

bool pair_sampler_open(struct pair_sampler *sampler, uint64_t total, size_t count);
/* `edge` is the index that the pair will have, which keys its draw. */
uint64_t pair_sampler_next(struct pair_sampler *sampler, const struct generation *asked, size_t edge);

/* Every set of pairs is as likely. */
bool generate_random(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* The closest pairs of uniform points in a bounded plane. */
bool generate_geometric(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* Watts and Strogatz's ring, with the nodes in order of id. */
bool generate_small_world(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* Barabási and Albert's preferential attachment. Nodes arrive in order of id. */
bool generate_scale_free(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* A planted partition, with uniform pairs within the blocks and between them. */
bool generate_blocks(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* The edges of `count` that such a network has between its blocks, and the pairs that it has within them. */
uint64_t blocks_edges_between(const struct generation *asked, uint64_t count);
uint64_t blocks_pairs_within(const struct generation *asked);

/* A network with given or drawn degrees. It lowers `count` if no simple network has them all. */
bool generate_configuration(const struct generation *asked, struct drove_edge_ends *edges, size_t *count);

/* Whether some simple network has these degrees, which are whole numbers from 0 to one less than there are. */
bool configuration_exists(const struct input_table *sequence);

/* Turn each edge round with a chance of a half. */
void generate_directions(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* For a generator that makes its draws one after another: `Run run = GENERATOR_DRAWS(asked)`, with serial/run.h. */
#define GENERATOR_DRAWS(asked)                                                                        \
    {                                                                                                 \
        .seed = (asked)->seed, .stream = drove_stream_of(DROVE_STREAM_INITIAL, DROVE_ROLE_NETWORK, 0) \
    }

#endif
