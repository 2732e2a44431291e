/* The files beside a model that it includes. Each takes the place of its #include as the model is read, between #line
 * marks that keep its name and lines. So a model's source is always one whole text, to hash, record, send and build. */
#ifndef JIT_INCLUDES_H
#define JIT_INCLUDES_H

#include "base/alloc.h"
#include "base/error.h"

/* The source of the model at `path`. If it includes no such file, this is its text as it is. A header that
 * $DROVE_CFLAGS or $CPATH leads to is left to the compiler. */
int includes_read_model(const char *path, struct place named_at, struct arena *arena, const char **source,
                        struct error *err);

/* The marks name files from the model's folder, so that a model is the same wherever it lies. This gives a source whose
 * marks name them as `path` does the model, for messages. */
const char *includes_with_folder(const char *source, const char *path, struct arena *arena);

#endif
