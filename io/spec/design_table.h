/* A design that is given as a table: a column for each parameter or action, and a row for each config. */
#ifndef IO_SPEC_DESIGN_TABLE_H
#define IO_SPEC_DESIGN_TABLE_H

#include "base/alloc.h"
#include "io/inputs/file_keys.h"
#include "plan/plan.h"

/* Give the block a factor for each column but remarks and those that the keys ignore. The text is cut up in place, and
 * `start` is where its first line is. */
int design_table_read(struct block *block, const struct plan *plan, char *text, struct place start,
                      const struct file_keys *keys, struct arena *arena, struct error *err);

#endif
