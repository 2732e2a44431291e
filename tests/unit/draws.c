/* The draws as models meet them: coins tossed by the real driver, tested for bias and correlation. */
#include "tests/unit/unit.h"

#include "phased/counters.h"

#include <math.h>
#include <stdlib.h>

/* About 200 scores are looked at, so one beyond this would come by chance once in 700 seeds. */
#define LIMIT 4.5

struct tosses {
    uint32_t side;
    double bias;
    uint8_t *cells;
};

/* `probe` at tick 0 shows the initial stream, and later the step's. Its cells start as tails so that none depends on
 * the tick before. */
static struct tosses toss(double bias, int root, uint64_t replicate, uint32_t tick)
{
    uint32_t side = unit_is_full() ? 2048 : 256;
    struct study *study = unit_study("model='probe'\nseeds={root=%d}\nset={grid_width=%u, grid_height=%u, bias=%.17g}",
                                     root, side, side, bias);
    const struct kind *kind = kind_of(study->model);
    struct input tails[MAX_INPUTS] = {{.path = "an empty pattern"}};
    struct world *world = kind->create(study->model, &study->plan, tick ? tails : study->inputs);
    struct tosses tosses = {side, bias, malloc((size_t)side * side)};
    struct note note;
    double values[MAX_COLUMNS];
    plan_config(&study->plan, 0, values);
    kind->start(world, values, plan_seed(&study->plan, 0, replicate), &note);
    if (tick)
        kind->step(world, tick);
    for (uint32_t cell = 0; cell < side * side; cell++)
        tosses.cells[cell] = (uint8_t)unit_cell(world, cell % side, cell / side);
    kind->destroy(world);
    study_destroy(study);
    return tosses;
}

/* The correlation of one field with another shifted, in standard errors. */
static double score(struct tosses a, struct tosses b, uint32_t dx, uint32_t dy)
{
    double sum = 0;
    for (uint32_t y = 0; y < a.side; y++)
        for (uint32_t x = 0; x < a.side; x++)
            sum +=
                (a.cells[y * a.side + x] - a.bias) * (b.cells[(y + dy) % a.side * a.side + (x + dx) % a.side] - a.bias);
    return fabs(sum) / (a.bias * (1 - a.bias) * a.side);
}

static void coins_come_up_at_their_chance(void)
{
    static const double biases[] = {0.5, 0.3, 0.9375, 0.01, 0.0003};
    for (int at = 0; at < 2 * COUNT_OF(biases); at++) {
        struct tosses tosses = toss(biases[at / 2], at, 0, (uint32_t)at % 2);
        double heads = 0, cells = (double)tosses.side * tosses.side;
        for (uint32_t cell = 0; cell < tosses.side * tosses.side; cell++)
            heads += tosses.cells[cell];
        CU_ASSERT(fabs(heads - cells * tosses.bias) < LIMIT * sqrt(cells * tosses.bias * (1 - tosses.bias)));
        free(tosses.cells);
    }
}

static void neighbouring_cells_are_uncorrelated(void)
{
    for (uint32_t trial = 0; trial < 4; trial++) {
        struct tosses tosses = toss(trial / 2 ? 0.5 : 0.05, 0, trial, trial % 2);
        /* Beside the near cells: the next lanes and vectors, and the next bits of the same word. */
        uint32_t bit = tosses.side / 32, back = tosses.side - 1;
        const uint32_t shifts[][2] = {{1, 0},  {0, 1},   {1, 1},       {back, 1},     {2, 0},   {0, 2},      {8, 0},
                                      {16, 0}, {0, bit}, {0, 2 * bit}, {0, 16 * bit}, {1, bit}, {0, bit + 1}};
        for (int at = 0; at < COUNT_OF(shifts); at++)
            CU_ASSERT(score(tosses, tosses, shifts[at][0], shifts[at][1]) < LIMIT);
        CU_ASSERT(score(tosses, tosses, 0, 0) > 10 * LIMIT);
        free(tosses.cells);
    }
}

static void ticks_replicates_and_roots_are_uncorrelated(void)
{
    static const struct {
        int root;
        uint32_t replicate, tick;
    } points[] = {{7, 0, 1}, {7, 0, 0}, {7, 0, 2}, {7, 0, 3}, {7, 1, 1}, {7, 2, 1}, {7, 1, 2}, {8, 0, 1}, {8, 1, 1}};
    struct tosses fields[COUNT_OF(points)];
    for (int a = 0; a < COUNT_OF(points); a++) {
        fields[a] = toss(0.3, points[a].root, points[a].replicate, points[a].tick);
        for (int b = 0; b < a; b++)
            for (uint32_t shift = 0; shift < 4; shift++)
                CU_ASSERT(score(fields[shift == 3 ? a : b], fields[shift == 3 ? b : a], shift % 2, shift == 2) < LIMIT);
    }
    for (int a = 0; a < COUNT_OF(points); a++)
        free(fields[a].cells);
}

/* The sum is the one in the manual, which the first release used. */
static void the_first_eight_roles_keep_their_streams(void)
{
    const uint32_t events[] = {DROVE_STREAM_INITIAL, DROVE_STREAM_STEP, DROVE_STREAM_ACTIONS + 3 * 256 + 255};
    const uint32_t roles[] = {DROVE_ROLE_MEMBER,   DROVE_ROLE_CELL,  DROVE_ROLE_PAIR,    DROVE_ROLE_CLAIM,
                              DROVE_ROLE_PRIORITY, DROVE_ROLE_BIRTH, DROVE_ROLE_SHUFFLE, DROVE_ROLE_NETWORK};
    for (int at = 0; at < COUNT_OF(events); at++)
        for (uint32_t role = 0; role < COUNT_OF(roles); role++)
            for (uint32_t name = 0; name < DROVE_DRAW_NAMES; name++)
                CU_ASSERT_EQUAL(drove_stream_of(events[at], roles[role], name),
                                events[at] + (1U << 24) * name + (1U << 29) * role);
}

/* The events of one role and name are consecutive streams, so it is enough that no two such ranges overlap. */
static void no_role_shares_a_stream_with_another(void)
{
    const uint32_t last_event = DROVE_STREAM_ACTIONS + DROVE_MAX_PHASED_ACTIONS * MAX_SCHEDULED - 1;
    uint32_t firsts[DROVE_MAX_ROLES * DROVE_DRAW_NAMES], overlaps = 0;
    for (uint32_t at = 0; at < COUNT_OF(firsts); at++) {
        uint32_t role = at / DROVE_DRAW_NAMES, name = at % DROVE_DRAW_NAMES;
        firsts[at] = drove_stream_of(0, role, name);
        CU_ASSERT_EQUAL(drove_stream_of(last_event, role, name), (uint64_t)firsts[at] + last_event);
        for (uint32_t other = 0; other < at; other++)
            overlaps += firsts[at] <= firsts[other] + last_event && firsts[other] <= firsts[at] + last_event;
    }
    CU_ASSERT_EQUAL(overlaps, 0);
}

SUITE(draws, TEST(coins_come_up_at_their_chance), TEST(neighbouring_cells_are_uncorrelated),
      TEST(ticks_replicates_and_roots_are_uncorrelated), TEST(the_first_eight_roles_keep_their_streams),
      TEST(no_role_shares_a_stream_with_another));
