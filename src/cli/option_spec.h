/* The options that shape results, rewritten as the spec that they stand in for. */
#ifndef CLI_OPTION_SPEC_H
#define CLI_OPTION_SPEC_H

#include "base/tree.h"
#include "cli/options.h"

/* Only the options' own syntax is checked here. The arguments must outlive the tree. */
int option_spec_build(const struct arguments *arguments, const char *model, struct arena *arena, struct node **root,
                      struct error *err);

#endif
