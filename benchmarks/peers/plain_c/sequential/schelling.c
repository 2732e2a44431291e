/* Schelling's segregation. A cell is a byte, a margin of empty cells saves tests of the edges, and the empty cells of
 * the world are kept in a list. */
#include "model.h"

enum { WIDTH, HEIGHT, AGENTS, REACH, MIN_ALIKE };
enum { EMPTY }; /* a cell otherwise holds its agent's group, 1 or 2 */

struct town {
    int agents, vacancies, reach, min_alike, stride;
    uint8_t *cells;
    int *places; /* the cell of each agent, and then each empty cell */
    uint64_t seed;
};

static void *create(const double *values, uint64_t seed)
{
    int width = (int)values[WIDTH], height = (int)values[HEIGHT], agents = (int)values[AGENTS];
    int reach = (int)values[REACH], stride = width + 2 * reach;
    if (agents >= width * height)
        fail("there must be more cells than agents");
    struct town *town = allocate(1, sizeof *town);
    *town = (struct town){agents, width * height - agents, reach, (int)values[MIN_ALIKE], stride, NULL, NULL, seed};
    town->cells = allocate((size_t)stride * (size_t)(height + 2 * reach), sizeof *town->cells);
    town->places = allocate((size_t)width * (size_t)height, sizeof *town->places);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            town->places[y * width + x] = (y + reach) * stride + x + reach;
    shuffle(&town->seed, town->places, width * height);
    for (int agent = 0; agent < agents; agent++)
        town->cells[town->places[agent]] = (uint8_t)(1 + agent % 2);
    return town;
}

/* The cell at the centre counts too. */
static int count_around(const struct town *town, int place, uint8_t group)
{
    int count = 0, reach = town->reach;
    for (int dy = -reach; dy <= reach; dy++) {
        const uint8_t *row = &town->cells[place + dy * town->stride];
        for (int dx = -reach; dx <= reach; dx++)
            count += row[dx] == group;
    }
    return count;
}

static void step(void *state)
{
    struct town *town = state;
    shuffle(&town->seed, town->places, town->agents);
    for (int agent = 0; agent < town->agents; agent++) {
        int from = town->places[agent];
        uint8_t group = town->cells[from];
        if (count_around(town, from, group) - 1 >= town->min_alike)
            continue;
        int vacancy = town->agents + random_below(&town->seed, town->vacancies), to = town->places[vacancy];
        town->places[agent] = to;
        town->places[vacancy] = from;
        town->cells[to] = group;
        town->cells[from] = EMPTY;
    }
}

static void measure(const void *state, double stats[MAX_STATS])
{
    const struct town *town = state;
    int64_t like_pairs = 0, unlike_pairs = 0, unhappy = 0;
    for (int agent = 0; agent < town->agents; agent++) {
        int place = town->places[agent];
        uint8_t group = town->cells[place];
        int alike = count_around(town, place, group) - 1;
        like_pairs += alike;
        unlike_pairs += count_around(town, place, (uint8_t)(3 - group));
        unhappy += alike < town->min_alike;
    }
    stats[0] = like_pairs ? (double)like_pairs / (double)(like_pairs + unlike_pairs) : 0;
    stats[1] = (double)unhappy / town->agents;
}

static void destroy(void *state)
{
    struct town *town = state;
    free(town->cells);
    free(town->places);
    free(town);
}

const struct model schelling_model = {
    "schelling",
    {
        [WIDTH] = {"world_width", 40, 1, LONGEST_SIDE, true},
        [HEIGHT] = {"world_height", 40, 1, LONGEST_SIDE, true},
        [AGENTS] = {"num_agents", 1000, 1, LARGEST_COUNT, true},
        [REACH] = {"reach", 1, 1, 1000, true},
        [MIN_ALIKE] = {"min_alike", 3, 0, LARGEST_COUNT, true},
    },
    {"Alike", "Unhappy"},
    create,
    step,
    measure,
    destroy,
};
