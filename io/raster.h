/* Reading a grid of states: Life's RLE, a table of numbers, or a character per cell. The content decides which. */
#ifndef IO_RASTER_H
#define IO_RASTER_H

#include "base/alloc.h"
#include "model/kind.h"

/* Fill input->raster from input->text. Doubts go to `warnings`, a line each. */
int raster_read(struct input *input, int states, struct arena *arena, struct text *warnings, struct error *err);

#endif
