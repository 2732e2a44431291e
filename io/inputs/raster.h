/* Reading a grid of states: Life's RLE, a table of numbers, or a character per cell. The content decides which. */
#ifndef IO_INPUTS_RASTER_H
#define IO_INPUTS_RASTER_H

#include "io/inputs/table.h"

/* Fill input->raster from input->text. The options' fields are not used. */
int raster_read(struct input *input, int states, const struct table_options *options, struct error *err);

/* The rule in an RLE pattern's header, if it names one that is not Life's, and its length and line. Otherwise NULL. */
const char *raster_other_rule(const char *text, int *length, int *line);

enum likeness { LIKE_NUMBERS, LIKE_EITHER, LIKE_PICTURE };

/* Tell RLE or a character per cell from a table of numbers with up to `most_digits` digits, which may have one column.
 */
enum likeness raster_likeness(const char *text, size_t most_digits);

#endif
