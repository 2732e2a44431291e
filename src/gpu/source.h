/* Putting a device's program together. */
#ifndef GPU_SOURCE_H
#define GPU_SOURCE_H

#include "base/text.h"
#include "model/catalogue.h"

/* Add `text`, with each file of kernels/ in place of the line that includes it. Messages will cite it as `name`. */
void source_add(struct text *source, const char *name, const char *text);

/* The same for a model's own file. */
void source_add_model(struct text *source, const struct catalogue_entry *model);

#endif
