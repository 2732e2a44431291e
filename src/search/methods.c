#include "search/method.h"

extern const struct method random_method, hill_climb_method, genetic_method, pse_method, cma_es_method, abc_smc_method;

static const struct {
    const char *name;
    const struct method *method;
} methods[] = {
    {"random", &random_method}, {"hill_climb", &hill_climb_method}, {"genetic", &genetic_method},
    {"pse", &pse_method},       {"cma_es", &cma_es_method},         {"abc_smc", &abc_smc_method},
};

struct names method_names(void)
{
    return NAMES_OF(methods);
}

const struct method *method_at(int index)
{
    return methods[index].method;
}
