/* The parameters of the generated networks, which the network kind and sequential models share. Those that only some
 * generators use begin with drove_, since a model may have any other name for itself. src/model/network/generators.h
 * has their order. */
#ifndef DROVE_COMMON_NETWORK_PARAMS_H
#define DROVE_COMMON_NETWORK_PARAMS_H

#define DROVE_PLAIN_GENERATORS "Random|Geometric"
#define DROVE_GENERATORS DROVE_PLAIN_GENERATORS "|SmallWorld|ScaleFree|StochasticBlock|Configuration"

/* `in_all` is how many of them "all" stands for, or 0 for every one. */
#define DROVE_GENERATOR_CHOICE(id, in_all) \
    DROVE_DECLARE(int, DROVE_PARAM_CHOICE, id, 0, 0, in_all, "How the edges are generated", DROVE_GENERATORS)

#define DROVE_SHAPE_PARAMS                                                                                      \
    REAL(drove_rewiring, 0.1, 0, 1, "SmallWorld: chance that an edge of the ring is moved")                     \
    INTEGER(drove_blocks, 4, 2, MAX_MEMBERS, "StochasticBlock: blocks of equal size")                           \
    REAL(drove_mixing, 0.1, 0, 1, "StochasticBlock: share of the edges that join two blocks")                   \
    CHOICE(drove_degrees, 0, "PowerLaw|NegativeBinomial|Regular", "Configuration: the distribution of degrees") \
    REAL(drove_exponent, 3, 2, 100, "Configuration: of a PowerLaw")                                             \
    REAL(drove_dispersion, 1, 1e-3, 1e9, "Configuration: of a NegativeBinomial, which varies less if it is high")

#define DROVE_SEQUENCE_NAME "degree_sequence"
#define DROVE_SEQUENCE_INPUT \
    {DROVE_SEQUENCE_NAME, "For a Configuration network: a CSV file with the column degree, and a row for each node"},

#endif
