/* Datasets whose last axis is that of a vector stat. Each element can be used as an array of its own, with one axis
 * fewer and a name such as Infected[65+]:max. */
#ifndef IO_RESULTS_VECTORS_H
#define IO_RESULTS_VECTORS_H

#include "io/results/results.h"

/* Of such a dataset: the name of that axis. */
#define VECTOR_ATTRIBUTE "vector_axis"

/* Give each vector the labels of its elements. HDF5 must still have the file open. */
int vectors_read_labels(struct results *results, struct error *err);

/* The array itself, if it is no vector. It lasts as long as the results are open. */
struct array *vector_element(struct array *array, uint64_t element);

/* The element that a path names, or NULL. */
struct array *vectors_find_element(const struct results *results, const char *path);

/* All the arrays, with each vector's elements in its place, and then NULL. */
struct array **vectors_list_elements(struct results *results, size_t *count);

/* array_read() and array_write() of an element. A write puts back its neighbours, so one process must do them all. */
int vector_move_element(const struct array *element, struct range cells, enum cell_type as, char *to, const char *from,
                        struct error *err);

#endif
