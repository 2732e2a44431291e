/* Part of schema_check(), for labels that a kind declares by itself. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include <stdbool.h>

/* Whether labels that are separated by | are all different, and none is empty. */
bool schema_labels_differ(const char *labels);

#endif
