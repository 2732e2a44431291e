/* What planning needs to know of an existing program. It has no world, since src/runner/command does its runs. */
#include "model/kind.h"

/* Nothing is known of it. */
enum { EFFORT_NS = 1000000 };

static uint64_t command_memory(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)inputs, (void)model, (void)values;
    return 0;
}

static uint64_t command_effort(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)model, (void)inputs, (void)values;
    return EFFORT_NS;
}

const struct kind command_kind = {.name = "command", .memory = command_memory, .effort = command_effort};
