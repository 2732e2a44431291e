/* Small helpers over HDF5's own calls, for this folder and io/datasets. */
#ifndef IO_RESULTS_H5_H
#define IO_RESULTS_H5_H

#include "base/alloc.h"
#include "io/results/array.h"

#include <hdf5.h>

#define LABELS_ATTRIBUTE "labels"

/* netCDF's mark for an axis with no values. xarray joins the characters along such an axis into strings. */
#define BARE_AXIS "This is a netCDF dimension but not a netCDF variable."

/* "cannot <verb> <file>: <cause>", from HDF5's latest failure. Returns EXIT_MACHINE. */
#define h5_failure(err, verb, file) (h5_describe(err, verb, file), EXIT_MACHINE)
void h5_describe(struct error *err, const char *verb, const char *file);

/* "<file> is damaged: <cause>", likewise. Returns EXIT_INPUT. */
int h5_damage(struct error *err, const char *file);

/* Gives the file's id, or a negative one, and a descriptor of that same file for the caller to close. */
hid_t h5_open_to_read(const char *path, int *descriptor);

/* How many of the file's bytes HDF5 addresses. */
uint64_t h5_end(hid_t file);

/* Whether every string and attribute in the file can be read. */
bool h5_read_every_text(hid_t file);

/* Free what reading gave to cells of varying length. */
bool h5_reclaim(hid_t type, hid_t space, void *cells);

/* Whether it is in HDF5's format. */
bool h5_is_file(const char *path);

/* Close any kind of id, or nothing if it is invalid. */
void h5_release(hid_t id);

enum { CREATION_ORDER = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED };

/* New properties of a file or a group, whose members readers then list in the order of their making. */
hid_t h5_ordered_properties(hid_t property_class);

/* A new type, which the caller releases. Those in the file are little-endian on every machine. */
hid_t h5_type(enum cell_type type, bool in_file);

/* These return false on failure. A `count` of 0 makes a scalar. */
bool h5_set_numbers(hid_t object, const char *name, enum cell_type type, const int64_t *values, int count);
bool h5_set_reals(hid_t object, const char *name, const double *values, int count);
bool h5_set_text(hid_t object, const char *name, const char *text);
bool h5_set_labels(hid_t dataset, enum cell_type type, const char *labels); /* separated by | */
bool h5_get_number(hid_t object, const char *name, int64_t *value);

/* NULL if there is no such text. */
const char *h5_get_text(hid_t object, const char *name, struct arena *arena);

#endif
