/* Whatever shares a pack, and however it is launched, each run is the CPU's. */
#include "tests/device/fixture.h"

#include <stdio.h>

static const struct sample_model {
    const char *name, *action, *stat;
    int threshold;
} models[] = {{"sir --set initial_infected_pct=0.1 --set recovery_rate=0.3", "seed_outbreak", "Infected", 20},
              {"ising --set temperature=3", NULL, "Energy", -1},
              {"forest_fire", NULL, "Burning", 3},
              {"game_of_life", "randomise", "Alive", 30}};

static unsigned draw(uint64_t *rng, unsigned bound)
{
    return (unsigned)unit_random(rng, bound);
}

/* One shape is always the largest, so that the kernels are compiled for one size of work-group. */
static void describe_study(struct text *line, const struct sample_model *model, uint64_t *rng)
{
    static const char *const signs[] = {"<=", "<", ">=", ">", "==", "!="};
    unsigned steps = 1 + draw(rng, 60), every = 1 + draw(rng, 2) * draw(rng, 9);
    unsigned sides[] = {40, 130, 4, 70, 70, 4};
    for (int at = 0; at < COUNT_OF(sides); at++) {
        sides[at] = 1 + draw(rng, sides[at]);
        sides[at] += strstr(model->name, "ising") ? sides[at] % 2 : 0; /* two colours need even sides */
    }
    text_printf(line, "%s --zip --vary grid_width=%u,%u,130,%u --vary grid_height=%u,%u,70,%u", model->name, sides[0],
                sides[1], sides[2], sides[3], sides[4], sides[5]);
    text_printf(line, " --reps %u --steps %u --warmup %u --stats-every %u --seed %u", 1 + draw(rng, 5), steps,
                draw(rng, 2) * draw(rng, 9), every, draw(rng, 1000));
    if (model->action && draw(rng, 3))
        text_printf(line, " --act %s@0 --act %s@%u --vary action.%s=%u,0,%u,%u", model->action, model->action,
                    draw(rng, steps + 1), model->action, draw(rng, steps + 1), steps, draw(rng, steps + 1));
    if (draw(rng, 4))
        text_printf(line, " --stop %s%s%d", model->stat, signs[draw(rng, 6)], model->threshold);
}

static void random_studies_match_the_cpu(void)
{
    uint64_t rng = 5;
    for (unsigned trial = 0; trial < (unit_is_full() ? 1600 : 24); trial++) {
        struct text line = {0};
        describe_study(&line, &models[trial % (unit_is_full() ? 4 : 1)], &rng);
        mischief.has_no_doubles = draw(&rng, 4) == 0;
        struct fixture_options options = {.tracks = 1 + (int)draw(&rng, 4)};
        options.pack = (int)draw(&rng, 5);
        options.by_the_tick = draw(&rng, 2);
        struct fixture *fixture = fixture_begin(line.chars, options);
        mischief.fake_ns = 1L << draw(&rng, 28);
        fixture_finish(fixture);
        if (!fixture_has_verdicts(fixture, ALL_RIGHT)) {
            printf("    in trial %u: %s\n", trial, line.chars);
            CU_FAIL("a run differs");
        }
        fixture_end(fixture);
        text_free(&line);
    }
}

static void check_judging(const char *warning, long launches)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 50 --stop Clock>=10", (struct fixture_options){.tracks = 1});
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ".");
    CU_ASSERT(warning ? strstr(text_string(&fixture->warnings), warning) != NULL : fixture->warnings.length == 0);
    CU_ASSERT_EQUAL(record.launches, launches);
    fixture_end(fixture);
}

static void a_device_that_cannot_judge_replays_to_the_stop(void)
{
    check_judging(NULL, 1);
    mischief.has_no_doubles = true;
    check_judging("no double precision", 2);
    mischief.fails_builds_of_models = mischief.refuses_binaries = true;
    check_judging("this model is not OpenCL C", 2);
}

SUITE(packs, TEST(random_studies_match_the_cpu), TEST(a_device_that_cannot_judge_replays_to_the_stop));
