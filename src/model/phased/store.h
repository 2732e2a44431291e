/* The host's own dealings with a store: laying it out, and moving numbers into and out of its planes. */
#ifndef MODEL_PHASED_STORE_H
#define MODEL_PHASED_STORE_H

#include "model/phased/phased.h"

/* Fill a zeroed head for a run with these values. Returns the bytes of the whole store. */
uint64_t store_lay_out(const struct drove_model *model, const struct input *inputs, const double *values,
                       struct drove_store *head);

/* How many messages one stage may send. */
double store_message_room(const struct drove_model *model, const double *values);

/* Of a run's cells, members and links at its start, without the room that a tick works in. */
uint64_t store_state_bytes(const struct drove_model *model, const struct input *inputs, const double *values);

/* Zero what a run reads before it writes, number the members, and copy in any table; or do one share of that. */
void store_clear(const struct phased_world *world, uint32_t share, uint32_t shares);

/* Write what the input files give. The first returns whether there was any. */
bool store_place_rasters(const struct phased_world *world);
void store_place_members(const struct phased_world *world);

/* Of the weight or a field of the edges, where field -1 is the weight: one link's. */
void store_set_link(const struct phased_world *world, int field, size_t link, double value);
double store_get_link(const struct phased_world *world, int field, size_t link);

/* One field of each cell, row y = 0 first; and of each member, where field -1 is its id. */
void store_read_cells(const struct phased_world *world, int field, double *values);
void store_read_members(const struct phased_world *world, int field, double *values);

#endif
