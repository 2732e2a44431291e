/* Whether the first row of numbers is an edge. It may count the nodes and edges, or be pandas' headings. */
#include "base/number.h"
#include "io/inputs/edge_list.h"

#include <stdlib.h>
#include <string.h>

struct node_span edge_list_span(const struct listed_edge *edges, size_t count)
{
    struct node_span span = {UINT32_MAX, 0};
    for (const struct listed_edge *edge = edges; edge < edges + count; edge++) {
        span.lowest = (uint32_t)smaller(span.lowest, smaller(edge->ends[0], edge->ends[1]));
        span.highest = (uint32_t)larger(span.highest, larger(edge->ends[0], edge->ends[1]));
    }
    return span;
}

bool edge_list_fills_span(const struct listed_edge *edges, size_t count, struct node_span span)
{
    size_t range = (size_t)span.highest - span.lowest + 1, found = 0;
    if (range > 2 * count)
        return false;
    bool *is_named = alloc_zeroed(range, sizeof *is_named);
    for (size_t at = 0; at < 2 * count; at++) {
        bool *mark = &is_named[edges[at / 2].ends[at % 2] - span.lowest];
        found += !*mark;
        *mark = true;
    }
    free(is_named);
    return found == range;
}

void edge_list_drop_first(struct edge_list *list)
{
    memmove(list->edges, list->edges + 1, --list->count * sizeof *list->edges);
}

/* Below the first row. */
static bool has_edge(const struct edge_list *list, uint32_t from, uint32_t to)
{
    for (size_t at = 1; at < list->count; at++)
        if (list->edges[at].ends[0] == from && list->edges[at].ends[1] == to)
            return true;
    return false;
}

/* Whether the rows below the first are sorted by either end. */
static bool ascends(const struct edge_list *list)
{
    bool by_from = true, by_to = true;
    for (const struct listed_edge *edge = list->edges + 2; edge < list->edges + list->count; edge++) {
        by_from &= edge->ends[0] >= edge[-1].ends[0];
        by_to &= edge->ends[1] >= edge[-1].ends[1];
    }
    return by_from || by_to;
}

/* The first row fits as counts. Whether it would also pass unnoticed among the rest, which have `span`, as an edge. */
static bool fits_as_an_edge(const struct edge_list *list, struct node_span span)
{
    /* An edge names just the last node and the number of rows by a chance of about one in that number squared. */
    enum { PAST_CHANCE = 100 };
    uint32_t from = list->edges->ends[0], to = list->edges->ends[1], next = list->edges[1].ends[0];
    if (from == to)
        return false;
    /* A list that runs downwards starts with such an edge by design. */
    if (next + 1 >= from && next > span.lowest)
        return true;
    if (list->count > PAST_CHANCE || to > span.highest || from > span.highest + 1)
        return false;
    if (from > span.highest)
        return !ascends(list);
    return !has_edge(list, from, to) && !has_edge(list, to, from);
}

/* As an edge, a line of counts would join the last node, or one past it, to the number of rows below. */
static int settle_count_line(struct edge_list *list)
{
    struct count_line *counts = &list->counts;
    size_t rest = list->count - 1;
    struct node_span span = edge_list_span(list->edges + 1, rest);
    bool has_room = rest && counts->nodes >= (uint64_t)span.highest + (span.lowest == 0);
    bool is_near = counts->nodes <= (uint64_t)span.highest + 1;
    bool is_exact = counts->edges == rest || (2 * counts->edges == rest && is_near && counts->nodes > span.highest);
    int line = counts->line;
    if (has_room && is_exact && !fits_as_an_edge(list, span)) {
        edge_list_drop_first(list);
        return 0;
    }
    /* Some files give the number of edges first. */
    bool is_reversed = counts->nodes == rest && counts->nodes > span.highest &&
                       counts->edges == (uint64_t)span.highest + (span.lowest == 0);
    bool is_doubtful = has_room && (is_exact || is_reversed || (is_near && counts->edges > counts->nodes && rest > 1));
    *counts = (struct count_line){0};
    return is_doubtful ? rows_doubt(&list->rows, line,
                                    "this row may count the nodes and edges; give the key header = true if it does, or "
                                    "header = false if it is an edge")
                       : 0;
}

int edge_list_check_counts(const struct edge_list *list)
{
    const struct count_line *counts = &list->counts;
    uint64_t edges = counts->is_lone ? counts->nodes : counts->edges;
    if (!counts->line || edges == list->count || 2 * edges == list->count ||
        (counts->is_lone && counts->nodes == list->table->nodes))
        return 0;
    return error_at(
        list->rows.err, ((struct place){list->rows.csv.place.source, counts->line}),
        "this row is unlike the rest, and if it counts the edges, there are %zu and not %llu; check that the "
        "file is whole, or give the key header = true to pass over it",
        list->count, (unsigned long long)edges);
}

/* Whether each node is first named after all lower ones, as when they are numbered while the list is written. */
static bool names_nodes_in_turn(const struct edge_list *list)
{
    uint32_t next = 0;
    for (size_t at = 0; at < 2 * list->count; at++) {
        uint32_t node = list->edges[at / 2].ends[at % 2];
        if (node > next)
            return false;
        next += node == next;
    }
    return true;
}

/* Whether the rows below 0,1 go on from it. They do not if they are a whole network that counts from 1, with so many
 * edges that node 0 would be odd to have only one. */
static bool goes_on_from_first(const struct edge_list *list)
{
    size_t rest = list->count - 1;
    struct node_span span = edge_list_span(list->edges + 1, rest);
    if (span.lowest == 1 && rest >= span.highest && edge_list_fills_span(list->edges + 1, rest, span))
        return false;
    return list->edges[1].ends[0] <= 1 && (ascends(list) || names_nodes_in_turn(list));
}

/* Whether, with 0,1, each row starts where the one before ended. */
static bool is_a_path(const struct edge_list *list)
{
    for (size_t at = 1; at < list->count; at++)
        if (list->edges[at].ends[0] != list->edges[at - 1].ends[1])
            return false;
    return true;
}

static uint32_t root_of(uint32_t *parents, uint32_t node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* Whether 0,1 is just what the rest lacks: to give every node the same degree, to go each way as the other edges do, or
 * to join two parts into a whole. */
static bool completes_the_rest(const struct edge_list *list)
{
    size_t nodes = (size_t)edge_list_span(list->edges, list->count).highest + 1, parts = nodes;
    if (nodes > 2 * list->count)
        return false;
    uint32_t *parents = alloc_zeroed(nodes, sizeof *parents);
    struct degree {
        uint32_t out, in;
    } *degrees = alloc_zeroed(nodes, sizeof *degrees);
    for (uint32_t node = 0; node < nodes; node++)
        parents[node] = node;
    for (const struct listed_edge *edge = list->edges + 1; edge < list->edges + list->count; edge++) {
        uint32_t from = root_of(parents, edge->ends[0]), to = root_of(parents, edge->ends[1]);
        parents[from] = to;
        parts -= from != to;
        degrees[edge->ends[0]].out++;
        degrees[edge->ends[1]].in++;
    }
    /* A list that counts from 1 would always be joined to node 0 by it. */
    bool is_bridge = parts == 2 && root_of(parents, 0) != root_of(parents, 1) && degrees[0].out + degrees[0].in > 0;
    bool is_regular = true, is_balanced = true;
    degrees[0].out++;
    degrees[1].in++;
    for (size_t node = 0; node < nodes; node++) {
        is_regular &= degrees[node].out + degrees[node].in == degrees[0].out + degrees[0].in;
        is_balanced &= degrees[node].out == degrees[node].in;
    }
    free(parents);
    free(degrees);
    return is_bridge || is_regular || is_balanced;
}

/* pandas heads unnamed columns 0, 1 and 2, and a great many lists start with just that edge. */
static int settle_counting_row(struct edge_list *list)
{
    size_t rest = list->count - 1;
    if (has_edge(list, 0, 1) || list->real_ends == 2 * rest) {
        edge_list_drop_first(list);
        return 0;
    }
    if (list->real_weights == rest || !goes_on_from_first(list) || !(is_a_path(list) || completes_the_rest(list)))
        return rows_doubt(
            &list->rows, list->edges->line,
            "this row counts from 0; give the key header = true if it is headings, as pandas writes them, "
            "or header = false if it is an edge");
    rows_warn(&list->rows, list->edges->line,
              "this row counts from 0 and is read as an edge; if it is pandas' headings, give the key header = true");
    return 0;
}

int edge_list_settle_first(struct edge_list *list)
{
    /* A resolved spec has the key header if its job dropped the row. */
    if (list->rows.options->keys.is_recorded) {
        list->counts = list->counts.is_an_edge ? (struct count_line){0} : list->counts;
        return 0;
    }
    size_t count = list->count;
    int rc = 0;
    if (list->counts.is_an_edge)
        rc = settle_count_line(list);
    else if (list->starts_counting && count > 1)
        rc = settle_counting_row(list);
    list->table->drops_first_row = list->count < count;
    return rc;
}
