/* The table of designs. A row NAME stands for the NAME_design of a file in designs/. */
#include "plan/design.h"

#define DESIGNS(ROW) \
    ROW(factorial)   \
    ROW(zip)         \
    ROW(random)      \
    ROW(lhs)         \
    ROW(table)       \
    ROW(sobol)       \
    ROW(oat)         \
    ROW(morris)      \
    ROW(saltelli)    \
    ROW(radial)

#define DECLARE(name) extern const struct design name##_design;
DESIGNS(DECLARE)

#define LIST(name) {#name, &name##_design},
static const struct {
    const char *name;
    const struct design *design;
} designs[] = {DESIGNS(LIST)};

struct names design_names(void)
{
    return NAMES_OF(designs);
}

const struct design *design_at(int index)
{
    return designs[index].design;
}
