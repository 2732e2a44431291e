/* A run's values, as a driver reads them: its parameters, and then two for each input of data, as drove/data.h says. */
#ifndef MODEL_VALUES_H
#define MODEL_VALUES_H

#include "model/input.h"

static inline int values_count(const struct drove_schema *schema)
{
    return schema->param_count + 2 * schema->data_count;
}

/* From a config's columns and its inputs. They hold the addresses of this process's data. */
void values_write(const struct drove_schema *schema, const struct input *inputs, const double *config, double *values);

/* Keep the parameters of values that have come from another process, and write their addresses again. */
void values_find_data(const struct drove_schema *schema, const struct input *inputs, double *values);

/* As values_write(), for a device. Each address counts bytes from the first of the study's data. */
void values_write_for_device(const struct drove_schema *schema, const struct input *inputs, const double *config,
                             double *values);

#endif
