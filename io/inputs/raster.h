/* Reading a grid of states: Life's RLE, a table of numbers, or a character per cell. The content decides which. */
#ifndef IO_INPUTS_RASTER_H
#define IO_INPUTS_RASTER_H

#include "base/alloc.h"
#include "model/kind.h"

/* Fill input->raster from input->text. Doubts go to `warnings`, a line each. */
int raster_read(struct input *input, int states, struct arena *arena, struct text *warnings, struct error *err);

enum likeness { LIKE_NUMBERS, LIKE_EITHER, LIKE_PICTURE };

/* Tell RLE or a character per cell from a table of numbers with up to `most_digits` digits, which may have one column.
 */
enum likeness raster_likeness(const char *text, size_t most_digits);

#endif
