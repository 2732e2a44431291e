/* The command line and clock of the sequential models. docs/internals/peer-comparison.md gives the interface. */
#include "model.h"

#include <math.h>

#define USAGE "usage: plain_c_sequential schelling|predation|flocking|queue STEPS RUNS [NAME=VALUE ...]"

static const struct model *find_model(const char *name)
{
    static const struct model *const models[] = {&schelling_model, &predation_model, &flocking_model, &queue_model,
                                                 NULL};
    for (const struct model *const *model = models; *model; model++)
        if (strcmp(name, (*model)->name) == 0)
            return *model;
    fail(USAGE);
}

static void parse_parameter(const char *word, const struct model *model, double *values)
{
    for (int i = 0; i < MAX_PARAMETERS && model->parameters[i].name; i++) {
        const struct parameter *parameter = &model->parameters[i];
        const char *text = value_of(word, parameter->name);
        if (!text)
            continue;
        char *end = NULL, message[128];
        double value = values[i] = strtod(text, &end);
        if (end != text && !*end && value >= parameter->least && value <= parameter->most &&
            (!parameter->is_whole || value == floor(value)))
            return;
        snprintf(message, sizeof message, "%s is a %s from %g to %g", parameter->name,
                 parameter->is_whole ? "whole number" : "number", parameter->least, parameter->most);
        fail(message);
    }
    fail(USAGE);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        fail(USAGE);
    const struct model *model = find_model(argv[1]);
    int steps = parse_count(argv[2], LARGEST_COUNT), runs = parse_count(argv[3], LARGEST_COUNT);
    double values[MAX_PARAMETERS];
    for (int i = 0; i < MAX_PARAMETERS; i++)
        values[i] = model->parameters[i].value;
    for (int word = 4; word < argc; word++)
        parse_parameter(argv[word], model, values);

    double means[MAX_STATS] = {0}, squares[MAX_STATS] = {0}, start_s = now_s();
    for (int run = 0; run < runs; run++) {
        double first[MAX_STATS] = {0}, last[MAX_STATS] = {0};
        void *state = model->create(values, (uint64_t)run);
        model->measure(state, first); /* since Drove always samples tick 0 */
        for (int tick = 0; tick < steps; tick++)
            model->step(state);
        model->measure(state, last);
        model->destroy(state);
        for (int stat = 0; stat < MAX_STATS; stat++) { /* Welford's method */
            double miss = last[stat] - means[stat];
            means[stat] += miss / (run + 1);
            squares[stat] += miss * (last[stat] - means[stat]);
        }
    }
    printf("%.6g\n", now_s() - start_s);
    for (int stat = 0; stat < MAX_STATS && model->stats[stat]; stat++)
        printf("%s %.10g %.10g\n", model->stats[stat], means[stat], runs > 1 ? sqrt(squares[stat] / (runs - 1)) : NAN);
    return 0;
}
