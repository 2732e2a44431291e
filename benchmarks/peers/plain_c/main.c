/* The plain C baseline's command line and clock. docs/internals/peer-comparison.md gives the interface. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

#define USAGE                                                                                            \
    "usage: plain_c sir SIDE STEPS RUNS [infection_rate=X] [recovery_rate=X] [initial_infected_pct=X]\n" \
    "       plain_c game_of_life SIDE STEPS RUNS [initial=FILE]\n"                                       \
    "       plain_c boids AGENTS STEPS RUNS WORLD_SIDE [initial=FILE]\n"                                 \
    "       plain_c ants AGENTS STEPS RUNS WORLD_SIDE"

static const struct model *find_model(const char *name)
{
    static const struct model *const models[] = {&sir_model, &life_model, &boids_model, &ants_model, NULL};
    for (const struct model *const *model = models; *model; model++)
        if (strcmp(name, (*model)->name) == 0)
            return *model;
    fail(USAGE);
}

static bool parse_chance(const char *word, const char *name, double *chance)
{
    const char *value = value_of(word, name);
    char *end = NULL;
    if (!value)
        return false;
    *chance = strtod(value, &end);
    if (end == value || *end || !(*chance >= 0 && *chance <= 1))
        fail("a chance is a number from 0 to 1");
    return true;
}

static void parse_option(const char *word, const struct model *model, struct setting *setting)
{
    const char *path = value_of(word, "initial");
    if (path && model->takes_initial && !setting->initial) {
        setting->initial = fopen(path, "r");
        if (!setting->initial)
            fail("cannot open the initial file");
    } else if (model != &sir_model || !(parse_chance(word, "infection_rate", &setting->infection_rate) ||
                                        parse_chance(word, "recovery_rate", &setting->recovery_rate) ||
                                        parse_chance(word, "initial_infected_pct", &setting->initial_infected_pct))) {
        fail(USAGE);
    }
}

int main(int argc, char **argv)
{
    const struct model *model = find_model(argc > 1 ? argv[1] : "");
    int first_option = 5 + model->has_world;
    if (argc < first_option)
        fail(USAGE);
    struct setting setting = {.infection_rate = 0.3, .recovery_rate = 0.05, .initial_infected_pct = 0.01};
    setting.size = parse_count(argv[2], model->has_world ? LARGEST_COUNT : LONGEST_SIDE);
    int steps = parse_count(argv[3], LARGEST_COUNT), runs = parse_count(argv[4], LARGEST_COUNT);
    setting.world_side = model->has_world ? parse_count(argv[5], LONGEST_SIDE) : 0;
    for (int word = first_option; word < argc; word++)
        parse_option(argv[word], model, &setting);

    double(*series)[MAX_PRINTED_STATS] = allocate((size_t)steps + 1, sizeof *series);
    double stepping_s = 0, sum = 0, start_s = now_s();
    for (int run = 0; run < runs; run++) {
        if (setting.initial)
            rewind(setting.initial);
        void *state = model->create(&setting, (uint64_t)run);
        model->measure(state, series[0]);
        double began_s = now_s();
        for (int tick = 1; tick <= steps; tick++) {
            model->step(state);
            model->measure(state, series[tick]);
        }
        stepping_s += now_s() - began_s;
        sum += series[steps][0];
        model->destroy(state);
    }
    double updates = (double)setting.size * (model->has_world ? 1 : setting.size) * steps * runs;
    printf("%.6g %.10g %.6g\n", updates / stepping_s, sum / runs, now_s() - start_s);
    if (setting.initial) {
        for (int tick = 0; tick <= steps; tick++)
            printf("%.10g\n", series[tick][0]);
        fclose(setting.initial);
    }
    free(series);
    return 0;
}
