#include "model/catalogue.h"

#include "base/names.h"

#include <string.h>

int catalogue_find(const char *name, struct place place, const struct catalogue_entry **entry, struct error *err)
{
    struct names names = NAMES(catalogue, catalogue_size);
    if (strncmp(name, "gpu_", 4) == 0 && names_find(names, name + 4) >= 0)
        name += 4;
    int index, rc = names_require(names, name, "model", place, &index, err);
    if (rc == 0)
        *entry = &catalogue[index];
    return rc;
}
