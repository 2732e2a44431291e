/* Reading the vectors, matrices and tables that a model declares in DATA_INPUTS. */
#ifndef IO_INPUTS_DATA_H
#define IO_INPUTS_DATA_H

#include "io/inputs/table.h"

/* In one input. As text they then stay within the limit on a file. */
enum { MAX_DATA_NUMBERS = 40000000 };

/* The names of a table's columns. */
struct names data_columns(const struct drove_data_input *data, struct arena *arena);

/* Such as "a 3 by 3 matrix (age by age)". */
const char *data_describe(const struct drove_schema *schema, const struct drove_data_input *data, struct arena *arena);

/* Fill input->table from input->text, with rows and columns in the order of their axes. A vector is one column. The
 * caller frees the numbers, even after a failure. They have a block of their own so that AddressSanitizer sees an index
 * that is outside them. */
int data_read(struct input *input, const struct drove_schema *schema, const struct drove_data_input *data,
              const struct table_options *options, struct error *err);

#endif
