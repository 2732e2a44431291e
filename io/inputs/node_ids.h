/* What files call their agents and nodes: whole numbers, or names. */
#ifndef IO_INPUTS_NODE_IDS_H
#define IO_INPUTS_NODE_IDS_H

#include "base/alloc.h"
#include "model/input.h"

/* Numbers come first, by value, so that 7, 07 and 7.0 are one id. Names follow in ASCII order. */
int node_ids_compare(const char *one, const char *other);

struct node_id {
    const char *text;
    uint32_t index;
};

/* Sort by id, and then by index. */
void node_ids_sort(struct node_id *ids, size_t count);

/* The members' ids, sorted, with their rows, for the caller to free. Fails if two are the same. */
int node_ids_of(const struct input_table *members, struct place place, struct node_id **ids, struct error *err);

/* NULL if it is not among the sorted ids. */
const struct node_id *node_ids_find(const struct node_id *ids, size_t count, const char *text);

/* Copy the members' ids into the arena. Unless they are only labels, check that they differ, and put the rows in their
 * order if they are consecutive numbers. */
int node_ids_keep(struct input_table *members, struct place place, struct arena *arena, struct error *err);

#endif
