/* The table of kinds of reducer. A row NAME stands for the NAME_reducer of a file in reducers/. */
#include "measure/reducer.h"

#define KINDS(ROW) \
    ROW(final)     \
    ROW(min)       \
    ROW(max)       \
    ROW(mean)      \
    ROW(argmin)    \
    ROW(argmax)    \
    ROW(first)

#define DECLARE(name) extern const struct reducer_kind name##_reducer;
KINDS(DECLARE)

#define LIST(name) {#name, &name##_reducer},
static const struct {
    const char *name;
    const struct reducer_kind *reducer;
} kinds[] = {KINDS(LIST)};

struct names reducer_kind_names(void)
{
    return NAMES_OF(kinds);
}

const struct reducer_kind *reducer_kind_at(int index)
{
    return kinds[index].reducer;
}
