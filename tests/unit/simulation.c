/* Properties of whole simulated jobs. Every time here is on the virtual clock. */
#include "tests/unit/unit.h"

#include "tests/simulator/simulator.h"

#include <stdio.h>

static double between(uint64_t *seed, double low, double high)
{
    return low * pow(high / low, (double)unit_random(seed, 1000) / 999);
}

/* Half have no --save-every, so that only the gate can close their windows. */
static struct scenario random_scenario(uint64_t number)
{
    uint64_t seed = number;
    struct scenario scenario = {.seed = number, .policy = (enum policy)(number % POLICIES), .costs = stated_costs};
    scenario.ranks = 1 + (int)unit_random(&seed, unit_random(&seed, 2) ? 40 : 3);
    scenario.runs = unit_random(&seed, unit_random(&seed, 4) ? 150 * (uint64_t)scenario.ranks : 4);
    scenario.most_slots = 1 + (int)unit_random(&seed, 2) * 7;
    scenario.mean_s = between(&seed, 1e-6, 0.1);
    scenario.sigma = (double)unit_random(&seed, 5) / 2;
    scenario.slowest = between(&seed, 1, 30);
    scenario.save_every_s = unit_random(&seed, 2) ? INFINITY : between(&seed, 0.01, 30);
    scenario.costs.commit = between(&seed, 1e-4, 2);
    scenario.costs.delay = between(&seed, 1e-5, 0.2);
    scenario.has_straggler = unit_random(&seed, 5) == 0;
    scenario.slows_at_s = unit_random(&seed, 4) ? 0 : 50 * scenario.mean_s;
    scenario.retire_chance = unit_random(&seed, 3) ? 0 : between(&seed, 0.1, 1);
    scenario.lies = unit_random(&seed, 3) == 0;
    scenario.corrupts = unit_random(&seed, 4) == 0;
    scenario.trickles = unit_random(&seed, 4) == 0;
    return scenario;
}

static bool is_sound(const struct scenario *scenario, const struct findings *found)
{
    if (found->repeated || found->latest.saved != found->committed || (found->missed_actions && !scenario->corrupts))
        return false;
    if (found->verdict == VERDICT_STOPPED)
        return found->retired == scenario->ranks && found->committed == found->latest.done;
    return found->verdict == VERDICT_FINISHED && found->committed == scenario->runs;
}

static void every_run_is_committed_once_and_the_gate_never_sticks(void)
{
    int stopped = 0, survived_retirement = 0, empty = 0;
    for (uint64_t number = 0; number < (unit_is_full() ? 30000 : 1500); number++) {
        struct scenario scenario = random_scenario(number);
        struct findings found = simulate(&scenario);
        if (!is_sound(&scenario, &found))
            printf("\nscenario %d is not sound", (int)number);
        CU_ASSERT(is_sound(&scenario, &found));
        stopped += found.verdict == VERDICT_STOPPED;
        survived_retirement += found.verdict == VERDICT_FINISHED && found.retired;
        empty += scenario.runs == 0 && found.latest.windows == 0 && found.beats == 1;
    }
    CU_ASSERT(stopped > 10 && survived_retirement > 100 && empty > 10);
}

static struct scenario mixed_ranks(enum policy policy, double sigma)
{
    return (struct scenario){1, 40000, 32, 1, policy, 0.05, sigma, 3, 30, .costs = stated_costs};
}

static double efficiency_of(struct scenario scenario)
{
    struct findings found = simulate(&scenario);
    CU_ASSERT(is_sound(&scenario, &found));
    return found.greedy_with_same_luck_s / found.job_s;
}

static void counts_by_speed_beat_equal_ones_and_working_on_beats_both(void)
{
    CU_ASSERT(efficiency_of(mixed_ranks(POLICY_SYNC, 0)) < 0.7 && efficiency_of(mixed_ranks(POLICY_CADENCE, 0)) > 0.85);
    CU_ASSERT(efficiency_of(mixed_ranks(POLICY_CADENCE, 1.5)) < 0.7);
    CU_ASSERT(efficiency_of(mixed_ranks(POLICY_ASYNC, 0)) > 0.97 &&
              efficiency_of(mixed_ranks(POLICY_ASYNC, 1.5)) > 0.97);
}

static void no_mishap_costs_async_much_time(void)
{
    for (int mishap = 0; mishap < 4; mishap++) {
        struct scenario scenario = mixed_ranks(POLICY_ASYNC, 1);
        scenario.slows_at_s = mishap == 0 ? 50 : 0;
        scenario.has_straggler = mishap == 1;
        scenario.lies = mishap == 2;
        scenario.corrupts = mishap == 3;
        CU_ASSERT(efficiency_of(scenario) > 0.9);
    }
}

static void a_straggler_holds_no_result_back_past_save_every(void)
{
    for (int policy = 0; policy < POLICIES; policy++) {
        struct scenario scenario = {
            2, 400, 8, 1, (enum policy)policy, 3.6, 0, 1, 30, stated_costs, .has_straggler = true};
        struct findings found = simulate(&scenario);
        CU_ASSERT(is_sound(&scenario, &found) && found.job_s > 3600 && found.longest_unsaved_s < 30.01);
    }
}

static void unsaved_runs_stay_bounded(void)
{
    struct scenario scenario = {3, 1000000, 2, 1, POLICY_ASYNC, 1e-7, 0, 1, INFINITY, .costs = stated_costs};
    struct findings found = simulate(&scenario);
    CU_ASSERT(is_sound(&scenario, &found) && found.most_unsaved <= 2UL * 65536);
}

SUITE(simulation, TEST(every_run_is_committed_once_and_the_gate_never_sticks),
      TEST(counts_by_speed_beat_equal_ones_and_working_on_beats_both), TEST(no_mishap_costs_async_much_time),
      TEST(a_straggler_holds_no_result_back_past_save_every), TEST(unsaved_runs_stay_bounded));
