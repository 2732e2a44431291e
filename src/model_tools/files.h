/* The files of a user's model that Drove writes. */
#ifndef MODEL_TOOLS_FILES_H
#define MODEL_TOOLS_FILES_H

#include "base/names.h"
#include "base/text.h"

/* One for each kind that a model's file can be of, and a second for a sequential model of events. */
struct names model_files_templates(void);

/* Write NAME.c and NAME.toml from one of those. Replaces neither. */
int model_files_new(const char *kind, const char *name, struct error *err);

/* Compile a C file for every instruction set, and write the bundle beside it, at `path`. */
int model_files_build(const char *source, struct text *path, struct error *err);

#endif
