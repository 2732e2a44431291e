/* The host's own dealings with a sequential store: sizing it, copying it, and reading and writing its records. */
#ifndef MODEL_SEQUENTIAL_STORE_H
#define MODEL_SEQUENTIAL_STORE_H

#include "model/input.h"
#include "sequential/driver.h"

/* How many agents a run starts with, and the most edges. */
uint64_t sequential_first_agents(const struct drove_sequential_driver *driver, const double *values);
uint64_t sequential_first_edges(const struct drove_model *model, const struct input *inputs, const double *values);

/* The same, but with a guess where setup fills a grid with agents of its own. */
uint64_t sequential_likely_agents(const struct drove_sequential_driver *driver, const double *values);

/* Roughly what each part holds once a run has started, if its setup adds nothing. None falls as a value rises. */
void sequential_first_sizes(const struct drove_model *model, const struct input *inputs, const double *values,
                            uint64_t sizes[DROVE_PARTS]);

/* Whether a part can come to hold more than it starts with. */
bool sequential_part_grows(const struct drove_sequential_driver *driver, int part);

/* Write the head of a new run's store, but for its seed and where its parts lie. */
void sequential_write_head(const struct drove_model *model, const struct input *inputs, const double *values,
                           struct drove_sequential_store *head);

/* Give a head's parts these capacities. Returns the bytes of the whole store. */
uint64_t sequential_lay_out(const struct drove_sequential_driver *driver, const uint32_t capacities[DROVE_PARTS],
                            struct drove_sequential_store *head);

/* How many of a part's records, from its first, mean anything between two calls of the driver. */
size_t sequential_live_records(const struct drove_sequential_store *store, int part);

/* Copy a run into a store with these capacities, which must be enough. */
void sequential_copy(const struct drove_sequential_driver *driver, const struct drove_sequential_store *from,
                     const uint32_t capacities[DROVE_PARTS], struct drove_sequential_store *to);

static inline char *sequential_record(const struct drove_sequential_driver *driver,
                                      const struct drove_sequential_store *store, int part, size_t slot)
{
    return (char *)store + store->parts[part].at + slot * driver->record_bytes[part];
}

/* One number of a field, which has `length` of them. */
double sequential_read_field(const char *record, const struct drove_record_field *field, uint32_t element);
void sequential_write_field(char *record, const struct drove_record_field *field, double value);

/* An agent's position along an axis. */
double sequential_read_position(const struct drove_sequential_driver *driver, const char *agent, int axis);
void sequential_write_position(const struct drove_sequential_driver *driver, char *agent, int axis, double value);

#endif
