#include "model/automaton/moves.h"

#include "automaton/chances.h"
#include "automaton/joint_table.h"
#include "model/automaton/joint_moves.h"

#include <string.h>

/* The move from one state to another, at the counts where it is left to chance. */
static struct drove_chance_move move_by_chance(double chances[][DROVE_MAX_STATES],
                                               const struct drove_automaton_driver *driver, int from, int to)
{
    struct drove_chance_move move = {.to = (uint32_t)to, .is_uniform = 1};
    for (uint32_t k = 0; k <= driver->neighbours; k++) {
        if (chances[k][to] > 0 && drove_chances_certain_move(chances[k], (int)driver->states, from) < 0) {
            move.counts |= 1U << k;
            move.below[k] = drove_chances_bound(chances[k], from, to);
        }
        move.is_uniform &= move.below[k] == move.below[0] && (move.counts >> k & 1U) == (move.counts & 1U);
    }
    return move;
}

static void tabulate_state(struct drove_move_table *table, const struct drove_automaton_driver *driver,
                           double chances[][DROVE_MAX_STATES], int from)
{
    int states = (int)driver->states;
    for (uint32_t k = 0; k <= driver->neighbours; k++) {
        int to = drove_chances_certain_move(chances[k], states, from);
        if (to >= 0)
            table->certain[from][to] |= 1U << k;
    }
    uint32_t attempt = 0, all_counts = (2U << driver->neighbours) - 1;
    for (int to = 0; to < states; to++) {
        if (to == from)
            continue;
        struct drove_chance_move move = move_by_chance(chances, driver, from, to);
        if (move.counts)
            table->chance[attempt++][from] = move;
        table->by_chance[from] |= move.counts;
        uint32_t certain = table->certain[from][to];
        table->spontaneous |= ((certain | move.counts) & 1U) << from;
        if (!move.is_uniform || (certain != 0 && certain != all_counts))
            table->counting |= 1U << from;
    }
    if (attempt > table->attempts)
        table->attempts = attempt;
}

uint32_t moves_bytes(const struct drove_automaton_driver *driver)
{
    return drove_rule_table_bytes(driver->states, driver->counted, driver->neighbours);
}

bool moves_tabulate(struct drove_move_table *table, const struct drove_automaton_driver *driver, const double *values,
                    int rule, struct moves_fault *fault)
{
    memset(table, 0, moves_bytes(driver));
    if (rule == MOVES_OF_STEP && drove_state_set_size(driver->counted) > 1)
        return joint_moves_tabulate(table, driver, values, fault);
    for (int from = 0; from < (int)driver->states; from++) {
        double chances[DROVE_MAX_NEIGHBOURS + 1][DROVE_MAX_STATES];
        for (int k = 0; k <= (int)driver->neighbours; k++) {
            *fault = (struct moves_fault){.state = from};
            fault->neighbours[drove_state_of_count(driver->counted, 0)] = k;
            if (rule == MOVES_OF_STEP)
                driver->transition(values, from, fault->neighbours, chances[k]);
            else
                driver->action(values, rule, from, chances[k]);
            if (!drove_chances_are_valid(chances[k], (int)driver->states))
                return false;
        }
        tabulate_state(table, driver, chances, from);
    }
    return true;
}
