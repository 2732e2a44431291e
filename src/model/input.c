#include "model/input.h"

#include <string.h>

const char *input_name(const struct drove_schema *schema, int index)
{
    if (index < schema->input_count)
        return schema->inputs[index].name;
    index -= FIRST_DATA_INPUT;
    return index >= 0 && index < schema->data_count ? schema->data[index].name : NULL;
}

int input_find(const struct drove_schema *schema, const char *name)
{
    for (int index = 0; index < MAX_INPUTS; index++)
        if (input_name(schema, index) && strcmp(input_name(schema, index), name) == 0)
            return index;
    return -1;
}

void inputs_choose(const struct input all[MAX_INPUTS], const double *config, struct input chosen[MAX_INPUTS])
{
    for (int index = 0; index < MAX_INPUTS; index++)
        if (all[index].choices)
            chosen[index] = all[index].choices[(size_t)config[all[index].column]];
}
