/* Which node each end of an edge is. Files count from 0 or from 1, or use names. */
#include "base/number.h"
#include "io/inputs/edge_list.h"
#include "io/inputs/node_ids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *end_text(const struct edge_list *list, const struct listed_edge *edge, int end)
{
    return list->rows.copy.chars + edge->ends[end];
}

static struct place place_of(const struct edge_list *list, const struct listed_edge *edge)
{
    return (struct place){list->rows.csv.place.source, edge->line};
}

static void drop_first(struct edge_list *list)
{
    memmove(list->edges, list->edges + 1, --list->count * sizeof *list->edges);
}

static bool is_number(const char *cell)
{
    return !cell[strspn(cell, "0123456789")] || csv_is_number(cell);
}

static size_t count_mentions(const struct edge_list *list, const char *id)
{
    size_t count = 0;
    for (size_t at = 0; at < 2 * list->count; at++)
        count += node_ids_compare(end_text(list, &list->edges[at / 2], (int)(at % 2)), id) == 0;
    return count;
}

/* Above names, a first row is an edge if one of its ends comes again. R calls unnamed columns V1 and V2, or X1 and X2.
 */
static int settle_first_names(struct edge_list *list, const struct node_id *ids, size_t id_count)
{
    if (!(list->starts_with_names || list->starts_counting) || list->count == 1)
        return 0;
    const char *from = end_text(list, list->edges, 0), *to = end_text(list, list->edges, 1);
    if (ids ? node_ids_find(ids, id_count, from) || node_ids_find(ids, id_count, to)
            : count_mentions(list, from) + count_mentions(list, to) > 2)
        return 0;
    bool is_serial = strchr("VX", *from) && *to == *from && strcmp(from + 1, "1") == 0 && strcmp(to + 1, "2") == 0;
    if (!list->starts_counting && (!is_serial || *end_text(list, list->edges + 1, 0) == *from))
        return rows_doubt(&list->rows, list->edges->line,
                          "no other row names '%.40s' or '%.40s'; give the key header = true if this row is headings, "
                          "or header = false if it is an edge",
                          from, to);
    drop_first(list);
    return 0;
}

static int number_by_members(struct edge_list *list)
{
    const struct sheet *members = list->rows.orders->members;
    struct node_id *ids;
    int rc = node_ids_of(members, (struct place){list->rows.csv.place.source, 1}, &ids, list->rows.err);
    if (rc == 0)
        rc = settle_first_names(list, ids, members->height);
    for (struct listed_edge *edge = list->edges; edge < list->edges + list->count && rc == 0; edge++) {
        for (int end = 0; end < 2 && rc == 0; end++) {
            const struct node_id *found = node_ids_find(ids, members->height, end_text(list, edge, end));
            if (found)
                edge->ends[end] = found->index;
            else
                rc = error_at(list->rows.err, place_of(list, edge),
                              "no row of the input initial has the id '%.40s'; its ids run from '%.40s' to '%.40s'",
                              end_text(list, edge, end), ids[0].text, ids[members->height - 1].text);
        }
    }
    list->sheet->nodes = members->height;
    free(ids);
    return rc;
}

static int number_by_names(struct edge_list *list)
{
    int rc = settle_first_names(list, NULL, 0);
    if (rc)
        return rc;
    if (list->rows.orders->members)
        return error_at(list->rows.err, place_of(list, list->edges),
                        "these nodes have names, so give the input initial a column id that says whose each row is");
    size_t count = 2 * list->count;
    struct node_id *ids = alloc_zeroed(count, sizeof *ids);
    for (size_t at = 0; at < count; at++)
        ids[at] = (struct node_id){end_text(list, &list->edges[at / 2], (int)(at % 2)), (uint32_t)at};
    node_ids_sort(ids, count);
    uint32_t node = 0;
    for (size_t at = 0; at < count && rc == 0; at++) {
        struct listed_edge *edge = &list->edges[ids[at].index / 2];
        node += at && node_ids_compare(ids[at - 1].text, ids[at].text) != 0;
        edge->ends[ids[at].index % 2] = node;
        bool is_failed = cell_is_gap(ids[at].text) ||
                         (*ids[at].text == '#' && strchr("!?#", ids[at].text[strlen(ids[at].text) - 1]));
        if (is_failed && list->rows.orders->keys.named != SAID_YES)
            rc = error_at(
                list->rows.err, place_of(list, edge),
                "'%.40s' stands for a missing node; delete the row, or give the key named = true if it is a name",
                ids[at].text);
    }
    list->sheet->nodes = node + 1;
    free(ids);
    return rc;
}

static int parse_ends(struct edge_list *list)
{
    for (struct listed_edge *edge = list->edges; edge < list->edges + list->count; edge++) {
        for (int end = 0; end < 2; end++) {
            struct csv row = {.separator = list->rows.csv.separator, .place = place_of(list, edge)};
            char *cell = end_text(list, edge, end);
            uint64_t number;
            int rc = cell[strspn(cell, "0123456789")] ? csv_mend_number(&row, cell, list->rows.err) : 0;
            if (rc)
                return rc;
            if (!number_parse_count(cell, &number) || number > MAX_MEMBERS)
                return error_at(list->rows.err, row.place,
                                "'%.40s' is not a node; number the nodes with whole numbers up to %d, or give the key "
                                "named = true if every id is a name",
                                cell, MAX_MEMBERS);
            edge->ends[end] = (uint32_t)number;
        }
    }
    return 0;
}

struct span {
    uint32_t lowest, highest;
};

static struct span span_of(const struct listed_edge *edges, size_t count)
{
    struct span span = {UINT32_MAX, 0};
    for (const struct listed_edge *edge = edges; edge < edges + count; edge++) {
        span.lowest = (uint32_t)smaller(span.lowest, smaller(edge->ends[0], edge->ends[1]));
        span.highest = (uint32_t)larger(span.highest, larger(edge->ends[0], edge->ends[1]));
    }
    return span;
}

/* As an edge, a line of counts would join the last node, or one past it, to the number of rows below. A list that runs
 * downwards may start with just that. */
static int settle_count_line(struct edge_list *list)
{
    struct count_line *counts = &list->counts;
    if (!counts->is_an_edge)
        return 0;
    size_t rest = list->count - 1;
    struct span span = span_of(list->edges + 1, rest);
    bool has_room = rest && counts->nodes >= (uint64_t)span.highest + (span.lowest == 0);
    bool is_near = counts->nodes <= (uint64_t)span.highest + 1;
    bool runs_down = rest && list->edges[1].ends[0] + 1 >= counts->nodes && list->edges[1].ends[0] > span.lowest;
    bool is_exact = counts->edges == rest || (2 * counts->edges == rest && is_near && counts->nodes > span.highest);
    bool is_sure = has_room && is_exact && (!runs_down || list->edges->ends[0] == list->edges->ends[1]);
    int line = counts->line;
    if (is_sure) {
        drop_first(list);
        return 0;
    }
    bool is_doubtful = has_room && (is_exact || (is_near && counts->edges > counts->nodes && rest > 1));
    *counts = (struct count_line){0};
    return is_doubtful ? rows_doubt(&list->rows, line,
                                    "this row may count the nodes and edges; give the key header = true if it does, or "
                                    "header = false if it is an edge")
                       : 0;
}

static int check_count_line(const struct edge_list *list)
{
    const struct count_line *counts = &list->counts;
    if (!counts->line || counts->edges == list->count || 2 * counts->edges == list->count)
        return 0;
    return error_at(
        list->rows.err, ((struct place){list->rows.csv.place.source, counts->line}),
        "this row is unlike the rest, and if it counts the edges, there are %zu and not %llu; check that the "
        "file is whole, or give the key header = true to pass over it",
        list->count, (unsigned long long)counts->edges);
}

/* pandas heads unnamed columns 0, 1 and 2, and a great many lists start with just that edge. */
static int settle_counting_row(struct edge_list *list)
{
    if (!list->starts_counting || list->count == 1)
        return 0;
    bool is_repeated = false, ascends = true;
    for (const struct listed_edge *edge = list->edges + 1; edge < list->edges + list->count; edge++) {
        is_repeated |= edge->ends[0] == 0 && edge->ends[1] == 1;
        ascends &= edge->ends[0] >= edge[-1].ends[0];
    }
    bool has_weights = headings_column(&list->headings, EDGE_WEIGHT) >= 0, are_fractions = has_weights;
    for (size_t at = 1; at < list->count; at++)
        are_fractions &= list->edges[at].weight != trunc(list->edges[at].weight);
    if (is_repeated && !list->rows.orders->keys.is_recorded) {
        drop_first(list);
        return 0;
    }
    if (!ascends || list->edges[1].ends[0] > 1 || are_fractions)
        return rows_doubt(
            &list->rows, list->edges->line,
            "this row counts from 0; give the key header = true if it is headings, as pandas writes them, "
            "or header = false if it is an edge");
    rows_warn(&list->rows, list->edges->line,
              "this row counts from 0 and is read as an edge; if it is pandas' headings, give the key header = true");
    return 0;
}

static bool names_every_node(const struct edge_list *list, struct span span)
{
    size_t range = (size_t)span.highest - span.lowest + 1, found = 0;
    if (range > 2 * list->count)
        return false;
    bool *is_named = alloc_zeroed(range, sizeof *is_named);
    for (size_t at = 0; at < 2 * list->count; at++) {
        bool *mark = &is_named[list->edges[at / 2].ends[at % 2] - span.lowest];
        found += !*mark;
        *mark = true;
    }
    free(is_named);
    return found == range;
}

/* A list that never names node 0 counts from 1 if nothing else leaves room for its highest node, or if it names every
 * node from 1 up and nothing says that there are more. */
static int find_first_node(struct edge_list *list, struct span span, uint32_t *first)
{
    const struct sheet_orders *orders = list->rows.orders;
    uint64_t count = orders->node_count ? orders->node_count : list->counts.nodes;
    *first = (uint32_t)orders->keys.first_node;
    if (orders->keys.has_first_node && span.lowest < *first)
        return error_at(list->rows.err, place_of(list, list->edges), "this list names node %u, but first_node is %u",
                        span.lowest, *first);
    if (orders->keys.has_first_node || span.lowest == 0 || orders->keys.is_recorded)
        return 0;
    *first = 1;
    if (count ? count <= span.highest : span.lowest == 1 && names_every_node(list, span))
        return 0;
    return error_at(list->rows.err, place_of(list, list->edges),
                    "no edge names node 0, and some nodes have no edge; give the key first_node = 1 if the list counts "
                    "from 1, first_node = 0 if it does not, or named = true if its numbers are only names");
}

static int number_in_order(struct edge_list *list)
{
    struct span span = span_of(list->edges, list->count);
    uint32_t first;
    int rc = find_first_node(list, span, &first);
    if (rc)
        return rc;
    for (struct listed_edge *edge = list->edges; edge < list->edges + list->count; edge++)
        edge->ends[0] -= first, edge->ends[1] -= first;
    list->sheet->first_node = first || span.lowest ? (int64_t)first : -1;
    list->sheet->nodes = (uint32_t)larger(span.highest - first + 1, list->counts.nodes);
    if (list->sheet->nodes > MAX_MEMBERS)
        return error_at(list->rows.err, place_of(list, list->edges), "the list has more than %d nodes", MAX_MEMBERS);
    return 0;
}

/* A few words among numbers are mistakes, and no sign of names. */
static bool has_names(const struct edge_list *list)
{
    size_t words = 0, first = list->count > 1 && list->starts_counting;
    for (size_t at = 2 * first; at < 2 * list->count; at++)
        words += !is_number(end_text(list, &list->edges[at / 2], (int)(at % 2)));
    enum answer named = list->rows.orders->keys.named;
    return named == UNSAID ? words > list->count - first : named == SAID_YES;
}

/* The lines that are not edges show by their numbers, which take the place of their text. */
static int settle_first_numbers(struct edge_list *list, bool keeps_text)
{
    size_t count = list->count;
    struct listed_edge *texts =
        keeps_text ? memcpy(alloc_zeroed(count, sizeof *texts), list->edges, count * sizeof *texts) : NULL;
    int rc = parse_ends(list);
    if (rc == 0 && (rc = settle_count_line(list)) == 0)
        rc = settle_counting_row(list);
    if (texts)
        memcpy(list->edges, texts + (count - list->count), list->count * sizeof *texts);
    free(texts);
    return rc;
}

/* Row names and the like stand for numbered nodes only if they are numbers that do more than count the rows. */
static bool are_ends_ids(const struct sheet *members, bool is_named, const struct file_keys *keys)
{
    if (!members || !members->ids)
        return false;
    if (is_named || !members->ids_are_labels)
        return true;
    uint64_t first = 0, number;
    bool counts = number_parse_count(members->ids[0], &first) && first <= 1;
    for (uint32_t row = 0; row < members->height; row++) {
        if (!number_parse_count(members->ids[row], &number))
            return false;
        counts &= number == first + row;
    }
    return !counts && !keys->has_first_node;
}

int edge_list_number(struct edge_list *list)
{
    const struct sheet_orders *orders = list->rows.orders;
    const struct sheet *members = orders->members;
    bool is_named = has_names(list);
    bool has_ids = are_ends_ids(members, is_named, &orders->keys);
    list->sheet->first_node = -1;
    if (is_named && orders->keys.has_first_node)
        return error_at(list->rows.err, place_of(list, list->edges),
                        "these nodes have names, so first_node does not apply");
    if (has_ids && orders->keys.has_first_node &&
        node_ids_compare(members->ids[0], number_text((double)orders->keys.first_node).text) != 0)
        return error_at(
            list->rows.err, place_of(list, list->edges),
            "first_node is %llu, but the ids of the input initial start at '%.40s'; number both files alike",
            (unsigned long long)orders->keys.first_node, members->ids[0]);
    int rc = 0;
    if (is_named && list->counts.is_an_edge && list->counts.edges == list->count - 1 && orders->keys.named == UNSAID)
        drop_first(list);
    else if (is_named && list->counts.is_an_edge)
        list->counts = (struct count_line){0};
    if (!is_named && (!has_ids || list->counts.is_an_edge || list->starts_counting))
        rc = settle_first_numbers(list, has_ids);
    list->starts_counting &= is_named;
    if (rc || (rc = check_count_line(list)))
        return rc;
    if (has_ids)
        return number_by_members(list);
    return is_named ? number_by_names(list) : number_in_order(list);
}
