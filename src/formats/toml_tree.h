/* TOML text to a tree. The parser behind this is C++. */
#ifndef FORMATS_TOML_TREE_H
#define FORMATS_TOML_TREE_H

#include "base/tree.h"

/* `source` names the text in places and errors, and must outlive the tree. */
int toml_tree_parse(const char *text, const char *source, struct arena *arena, struct node **root, struct error *err);

#endif
