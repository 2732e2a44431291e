#include "model/values.h"

#include <string.h>

static void put_bits(double *value, uint64_t bits)
{
    memcpy(value, &bits, sizeof bits);
}

void values_write(const struct drove_schema *schema, const struct input *inputs, const double *config, double *values)
{
    memcpy(values, config, (size_t)schema->param_count * sizeof *values);
    values_find_data(schema, inputs, values);
}

void values_find_data(const struct drove_schema *schema, const struct input *inputs, double *values)
{
    values += schema->param_count;
    for (int at = 0; at < schema->data_count; at++) {
        const struct input_table *table = &inputs[FIRST_DATA_INPUT + at].table;
        put_bits(values++, (uintptr_t)table->numbers);
        put_bits(values++, (uint64_t)table->height << 32 | table->width);
    }
}

void values_write_for_device(const struct drove_schema *schema, const struct input *inputs, const double *config,
                             double *values)
{
    values_write(schema, inputs, config, values);
    for (int at = 0; at < schema->data_count; at++)
        put_bits(&values[schema->param_count + 2 * at], inputs[FIRST_DATA_INPUT + at].data_at * sizeof(double));
}
