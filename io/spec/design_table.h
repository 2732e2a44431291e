/* A design given as a table: a column per parameter or action.NAME, and a row per config. */
#ifndef IO_SPEC_DESIGN_TABLE_H
#define IO_SPEC_DESIGN_TABLE_H

#include "base/alloc.h"
#include "plan/plan.h"

/* Give `block` a listed factor for each column. The text is cut up in place, and `start` is where it begins. */
int design_table_read(struct block *block, const struct plan *plan, char *text, struct place start, struct arena *arena,
                      struct error *err);

#endif
