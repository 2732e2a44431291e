/* Where the engine finds the parameters and inputs that the kinds' headers in kernels/drove give every model. */
#ifndef MODEL_PHASED_INDICES_H
#define MODEL_PHASED_INDICES_H

/* The first parameters of a grid, and those of agents and networks. graph.h finds those of EDGE_LAYERS. */
enum { VALUE_GRID_WIDTH, VALUE_GRID_HEIGHT, VALUE_GRID_DEPTH };
enum { VALUE_MEMBERS, VALUE_WORLD_WIDTH, VALUE_WORLD_HEIGHT, VALUE_MAX_AGENTS };
enum { VALUE_DEGREE = VALUE_WORLD_HEIGHT + 1, VALUE_DIRECTED, VALUE_GENERATOR, VALUE_KEEP_REWIRING };

/* The inputs are `initial`, then each layer of a network's edges and its degrees, or a raster for each field of the
 * cells, and last any table. */
enum { INPUT_INITIAL, INPUT_EDGES, INPUT_FIRST_RASTER = INPUT_EDGES };

#endif
