/* The files of a user's model that Drove writes. */
#ifndef MODEL_TOOLS_FILES_H
#define MODEL_TOOLS_FILES_H

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"

/* One for each kind that a model's file can be of, and a second for a sequential model of events. */
struct names model_files_templates(void);

enum { MAX_NEW_FILES = 5 };

struct new_files {
    const char *paths[MAX_NEW_FILES]; /* with the spec last */
    int count;
    const char *to_check; /* the one that `drove model check` takes */
};

/* Write a model and NAME.toml in the working folder, replacing nothing. The paths are in the arena. */
int model_files_new(const char *kind, const char *name, struct arena *arena, struct new_files *files,
                    struct error *err);

/* Compile a C file for every instruction set, and write the bundle beside it, at `path`. */
int model_files_build(const char *source, struct text *path, struct error *err);

#endif
