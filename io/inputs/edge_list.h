/* An edge list while it is read. edge_columns.c finds the first edge and what its cells are, table_edges.c reads the
 * rows, edge_first_row.c tells whether the first is an edge, and edge_nodes.c numbers their ends. */
#ifndef IO_INPUTS_EDGE_LIST_H
#define IO_INPUTS_EDGE_LIST_H

#include "io/inputs/table_rows.h"

struct listed_edge {
    uint32_t ends[2]; /* where their cells start in the copy of the text, until they are numbered */
    double weight;
    int line;
    uint32_t row;     /* of the list's `fields` */
    bool is_mirrored; /* from a row that has its ends the other way round */
};

/* A first row that may give the numbers of nodes and edges. */
struct count_line {
    uint64_t nodes, edges;
    int line;        /* 0 if there is none */
    bool is_an_edge; /* as well, until the rest shows which */
    bool is_lone;    /* one number, in `nodes`, that may count either */
};

/* What the header of a Matrix Market, Pajek or DIMACS file says. */
struct edge_format {
    const char *name; /* NULL for a plain list */
    uint64_t nodes, edges;
    int line;
    bool counts_edges, has_direction;
    bool is_symmetric; /* so that each row stands for an edge each way */
};

struct edge_list {
    struct table_rows rows;
    struct input_table *table;
    struct headings headings; /* whose meanings are the table's columns, and then the model's fields */
    struct listed_edge *edges;
    double *fields; /* a row of the model's for each edge, in the order of the file */
    size_t count, empty_attributes;
    struct count_line counts;
    struct edge_format format;
    int headings_line; /* or 0 */
    int passed_line;   /* of two words that were taken for headings because numbers follow, or 0 */
    /* The first edge may be headings instead: pandas' 0,1 or two names. */
    bool starts_counting, starts_with_names;
    size_t real_ends, real_weights; /* how many are written with a point, if it starts counting */
};

/* Open the csv on the text, and read on to the first edge. */
int edge_list_open(struct edge_list *list, const char *text, const char *path);

/* If the copy of the text is in one of those formats, fill `format` and blank out all but the edges. */
int edge_list_take_format(struct edge_list *list, const char *path);

/* With the nodes numbered, fail if the list is not what that header says. */
int edge_list_check_format(const struct edge_list *list);

/* With every edge read, and ends that are names, fail if a line of `text` could as well be an edge as a comment. */
int edge_list_check_comments(const struct edge_list *list, const char *text);

/* Whether a cell is what a column of ends may be called. */
bool edge_list_is_heading(const char *cell);

/* The lowest and highest ends of some edges. */
struct node_span {
    uint32_t lowest, highest;
};

struct node_span edge_list_span(const struct listed_edge *edges, size_t count);

/* Whether they name every node of their span. */
bool edge_list_fills_span(const struct listed_edge *edges, size_t count, struct node_span span);

void edge_list_drop_first(struct edge_list *list);

/* With the ends parsed as numbers, drop a first row that is counts or pandas' headings. Fails if that is in doubt. */
int edge_list_settle_first(struct edge_list *list);

/* With the nodes numbered, fail if a line of counts does not fit the list. */
int edge_list_check_counts(const struct edge_list *list);

/* With every edge read, drop the first if it was none, number the ends, and set the table's nodes and first_node. */
int edge_list_number(struct edge_list *list, const char *text);

#endif
