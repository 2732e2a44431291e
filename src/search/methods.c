/* The table of search methods. A row NAME stands for the NAME_method of a file in methods/. */
#include "search/method.h"

#define METHODS(ROW) \
    ROW(random)      \
    ROW(hill_climb)  \
    ROW(genetic)     \
    ROW(pse)         \
    ROW(cma_es)      \
    ROW(nsga2)       \
    ROW(bayes)       \
    ROW(abc_smc)     \
    ROW(tempered_smc)

#define DECLARE(name) extern const struct method name##_method;
METHODS(DECLARE)

#define LIST(name) {#name, &name##_method},
static const struct {
    const char *name;
    const struct method *method;
} methods[] = {METHODS(LIST)};

struct names method_names(void)
{
    return NAMES_OF(methods);
}

const struct method *method_at(int index)
{
    return methods[index].method;
}
