/* Compiled once for each model, with DROVE_MODEL_FILE and ORACLE_SYMBOL. */
#include DROVE_MODEL_FILE /* NOLINT(bugprone-suspicious-include): its rules are static */

#include "tests/oracle/oracle.h"

#include <Random123/philox.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int counted_states[] = {COUNTED};

static int word_rows(const struct board *board)
{
    return (board->height + 31) / 32;
}

static uint8_t *cell(const struct board *board, int x, int y)
{
    return &board->cells[(size_t)y * (size_t)board->width + (size_t)x];
}

/* All 64 bits, which the drivers never need to draw. */
static uint64_t draw(const struct board *board, int x, int y, uint32_t tick, uint32_t stream)
{
    philox4x32_key_t key = {{(uint32_t)board->seed, (uint32_t)(board->seed >> 32)}};
    uint64_t bits = 0;
    for (uint32_t index = 0; index < 16; index++) {
        philox4x32_ctr_t counter = {{(uint32_t)(y % word_rows(board) * board->width + x), tick, stream, index}};
        philox4x32_ctr_t block = philox4x32_R(10, counter, key);
        for (int word = 0; word < 4; word++)
            bits = bits << 1 | (block.v[word] >> y / word_rows(board) & 1U);
    }
    return bits;
}

static uint8_t move(const struct board *board, const Chances *chances, int x, int y, uint32_t tick, uint32_t stream)
{
    uint8_t from = *cell(board, x, y);
    double total = 0;
    for (uint8_t to = 0; to < STATES; to++)
        if (to != from && chances->to[to] >= 1)
            return to;
    for (uint8_t to = 0; to < STATES; to++) {
        if (to == from || chances->to[to] == 0)
            continue;
        total += chances->to[to];
        if (total >= 1 || draw(board, x, y, tick, stream) < (uint64_t)ldexp(total, 64))
            return to;
    }
    return from;
}

static int neighbours_in(const struct board *board, int x, int y, int state)
{
    int count = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            int nx = x + dx, ny = y + dy, distance = abs(dx) + abs(dy);
            bool is_outside = nx < 0 || ny < 0 || nx >= board->width || ny >= board->height;
            if (distance == 0 || distance > NEIGHBOURS / 4 || (is_outside && BOUNDARY == BOUNDED))
                continue;
            count += *cell(board, (nx + board->width) % board->width, (ny + board->height) % board->height) == state;
        }
    }
    return count;
}

static void ask_transition(const struct board *board, const Params *params, int x, int y, Chances *chances)
{
#if DROVE_COUNTED_STATES > 1
    int neighbours[STATES] = {0};
    for (int at = 0; at < DROVE_COUNTED_STATES; at++)
        neighbours[counted_states[at]] = neighbours_in(board, x, y, counted_states[at]);
    transition(params, *cell(board, x, y), neighbours, chances);
#else
    transition(params, *cell(board, x, y), neighbours_in(board, x, y, counted_states[0]), chances);
#endif
}

static void oracle_start(struct board *board)
{
    Params params = drove_params_from(board->values);
    for (int y = 0; y < board->height; y++) {
        for (int x = 0; x < board->width; x++) {
            Chances chances = {{0}};
            initial(&params, x, y, &chances);
            *cell(board, x, y) = 0;
            *cell(board, x, y) = move(board, &chances, x, y, 0, 0);
        }
    }
}

static void oracle_step(struct board *board, uint32_t tick)
{
    Params params = drove_params_from(board->values);
    size_t cells = (size_t)board->width * (size_t)board->height;
    struct board before = *board;
    before.cells = malloc(cells);
    for (int half = 0; half < (UPDATE == TWO_COLOUR ? 2 : 1); half++) {
        memcpy(before.cells, board->cells, cells);
        for (int y = 0; y < board->height; y++) {
            for (int x = 0; x < board->width; x++) {
                Chances chances = {{0}};
                ask_transition(&before, &params, x, y, &chances);
                if (UPDATE == SYNCHRONOUS || (x + y) % 2 == half)
                    *cell(board, x, y) = move(&before, &chances, x, y, tick, 1);
            }
        }
    }
    free(before.cells);
}

static void oracle_act(struct board *board, int action, uint32_t stream, uint32_t tick)
{
#define ACTION(id, help) id,
    static void (*const rules[])(const Params *, int, Chances *) = {ACTIONS NULL};
    Params params = drove_params_from(board->values);
    for (int y = 0; rules[action] && y < board->height; y++) {
        for (int x = 0; x < board->width; x++) {
            Chances chances = {{0}};
            rules[action](&params, *cell(board, x, y), &chances);
            *cell(board, x, y) = move(board, &chances, x, y, tick, stream);
        }
    }
}

static void oracle_measure(const struct board *board, uint32_t tick, double *results)
{
    Params params = drove_params_from(board->values);
    Census census = {.tick = tick};
    for (int y = 0; y < board->height; y++) {
        for (int x = 0; x < board->width; x++) {
            int state = *cell(board, x, y);
            census.cells++;
            census.in_state[state]++;
#if (CENSUS) & BY_NEIGHBOURS && DROVE_COUNTED_STATES > 1
            for (int at = 0; at < DROVE_COUNTED_STATES; at++)
                census.with_neighbours[state][counted_states[at]][neighbours_in(board, x, y, counted_states[at])]++;
#elif (CENSUS) & BY_NEIGHBOURS
            census.with_neighbours[state][neighbours_in(board, x, y, COUNTED)]++;
#endif
#if (CENSUS) & BY_EDGE
            census.on_edge[LEFT_EDGE][state] += x == 0;
            census.on_edge[RIGHT_EDGE][state] += x == board->width - 1;
            census.on_edge[TOP_EDGE][state] += y == 0;
            census.on_edge[BOTTOM_EDGE][state] += y == board->height - 1;
#endif
        }
    }
    Stats stats = {0};
    measure(&params, &census, &stats);
    memcpy(results, &stats, sizeof stats);
}

static uint64_t mix(uint64_t z)
{
    static const uint64_t factors[] = {0xBF58476D1CE4E5B9U, 0x94D049BB133111EBU};
    for (int round = 0; round < 2; round++)
        z = (z ^ z >> (30 - 3 * round)) * factors[round];
    return z ^ z >> 31;
}

static uint64_t oracle_digest(const struct board *board)
{
    int rows = word_rows(board);
    uint64_t digest = mix((uint64_t)board->width * 65536 + (uint64_t)board->height);
    for (uint64_t state = 1; state < STATES; state++) {
        for (int entity = 0; entity < rows * board->width; entity++) {
            uint64_t word = 0;
            for (int y = entity / board->width; y < board->height; y += rows)
                word |= (uint64_t)(*cell(board, entity % board->width, y) == state) << y / rows;
            digest += mix(state << 60 | (uint64_t)entity << 32 | word);
        }
    }
    return digest;
}

const struct oracle ORACLE_SYMBOL = {oracle_start, oracle_step, oracle_act, oracle_measure, oracle_digest};
