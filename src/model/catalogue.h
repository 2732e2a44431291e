/* The models that are linked into the program. */
#ifndef MODEL_CATALOGUE_H
#define MODEL_CATALOGUE_H

#include "base/error.h"
#include "common/model.h"
#include "model/isa.h"

struct catalogue_entry {
    const char *name, *source;
    const struct drove_model *builds[ISA_LEVELS]; /* NULL where the processor family has no such set */
};

/* The build generates these from its list of model files. */
extern const struct catalogue_entry catalogue[];
extern const int catalogue_size;

/* Also takes gpu_NAME, since Henad's specs name the back end in the model. */
int catalogue_find(const char *name, struct place place, const struct catalogue_entry **entry, struct error *err);

#endif
