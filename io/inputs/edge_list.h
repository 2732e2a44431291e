/* An edge list while it is read. edge_columns.c finds the first edge and what its cells are, sheet_edges.c reads the
 * rows, and edge_nodes.c numbers their ends. */
#ifndef IO_INPUTS_EDGE_LIST_H
#define IO_INPUTS_EDGE_LIST_H

#include "io/inputs/sheet_rows.h"

struct listed_edge {
    uint32_t ends[2]; /* where their cells start in the copy of the text, until they are numbered */
    double weight;
    int line;
};

/* A first row that may give the numbers of nodes and edges. */
struct count_line {
    uint64_t nodes, edges;
    int line;        /* 0 if there is none */
    bool is_an_edge; /* as well, until the rest shows which */
};

struct edge_list {
    struct sheet_rows rows;
    struct sheet *sheet;
    struct headings headings; /* whose meanings are the sheet's columns */
    struct listed_edge *edges;
    size_t count, empty_attributes;
    struct count_line counts;
    /* The first edge may be headings instead: pandas' 0,1 or two names. */
    bool starts_counting, starts_with_names;
};

/* Open the csv on the text, and read on to the first edge. */
int edge_list_open(struct edge_list *list, const char *text, const char *path);

/* Whether a cell is what a column of ends may be called. */
bool edge_list_is_heading(const char *cell);

/* With every edge read, drop the first if it was none, number the ends, and set the sheet's nodes and first_node. */
int edge_list_number(struct edge_list *list);

#endif
