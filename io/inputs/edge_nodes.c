/* Which node each end of an edge is. Files count from 0 or from 1, or use names. */
#include "base/number.h"
#include "io/inputs/edge_list.h"
#include "io/inputs/node_ids.h"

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

/* Such as person1 and person2, above a name of another sort. */
static bool are_numbered_headings(const char *from, const char *to, const char *below)
{
    size_t stem = strlen(from) - 1;
    return stem && from[stem] == '1' && strncmp(from, to, stem) == 0 && strcmp(to + stem, "2") == 0 &&
           strncmp(from, below, stem) != 0 && !strpbrk(below, "0123456789");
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
    const char *below = end_text(list, list->edges + 1, 0);
    if (!list->starts_counting && (!is_serial || *below == *from) && !are_numbered_headings(from, to, below))
        return rows_doubt(&list->rows, list->edges->line,
                          "no other row names '%.40s' or '%.40s'; give the key header = true if this row is headings, "
                          "or header = false if it is an edge",
                          from, to);
    edge_list_drop_first(list);
    return 0;
}

static int number_by_members(struct edge_list *list)
{
    const struct input_table *members = list->rows.options->members;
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
    list->table->nodes = members->height;
    free(ids);
    return rc;
}

static int number_by_names(struct edge_list *list)
{
    int rc = settle_first_names(list, NULL, 0);
    if (rc)
        return rc;
    if (list->rows.options->members)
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
        if (is_failed && list->rows.options->keys.named != SAID_YES)
            rc = error_at(
                list->rows.err, place_of(list, edge),
                "'%.40s' stands for a missing node; delete the row, or give the key named = true if it is a name",
                ids[at].text);
    }
    list->table->nodes = node + 1;
    list->table->numbers_names = true;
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

/* By the file's first line, or 0. */
static uint64_t nodes_counted(const struct edge_list *list)
{
    return list->format.name ? list->format.nodes : list->counts.is_lone ? 0 : list->counts.nodes;
}

/* A list that never names node 0 counts from 1 if nothing else leaves room for its highest node, or if it names every
 * node from 1 up and nothing says that there are more. */
static int find_first_node(struct edge_list *list, struct node_span span, uint32_t *first)
{
    const struct table_options *options = list->rows.options;
    uint64_t count = options->node_count ? options->node_count : nodes_counted(list);
    *first = (uint32_t)options->keys.first_node;
    if (options->keys.has_first_node && span.lowest < *first)
        return error_at(list->rows.err, place_of(list, list->edges), "this list names node %u, but first_node is %u",
                        span.lowest, *first);
    if (options->keys.has_first_node || span.lowest == 0 || options->keys.is_recorded)
        return 0;
    *first = 1;
    if (list->format.name)
        return 0;
    if (count ? count <= span.highest : span.lowest == 1 && edge_list_fills_span(list->edges, list->count, span))
        return 0;
    return error_at(list->rows.err, place_of(list, list->edges),
                    "no edge names node 0, and some nodes have no edge; give the key first_node = 1 if the list counts "
                    "from 1, first_node = 0 if it does not, or named = true if its numbers are only names");
}

static int number_in_order(struct edge_list *list)
{
    struct node_span span = edge_list_span(list->edges, list->count);
    uint32_t first;
    int rc = find_first_node(list, span, &first);
    if (rc)
        return rc;
    for (struct listed_edge *edge = list->edges; edge < list->edges + list->count; edge++)
        edge->ends[0] -= first, edge->ends[1] -= first;
    list->table->first_node = first || span.lowest ? (int64_t)first : -1;
    list->table->nodes = (uint32_t)larger(span.highest - first + 1, nodes_counted(list));
    if (list->table->nodes > MAX_MEMBERS)
        return error_at(list->rows.err, place_of(list, list->edges), "the list has more than %d nodes", MAX_MEMBERS);
    return 0;
}

/* A few words among numbers are mistakes, and no sign of names. */
static bool has_names(const struct edge_list *list)
{
    size_t words = 0, first = list->count > 1 && list->starts_counting;
    for (size_t at = 2 * first; at < 2 * list->count; at++)
        words += !is_number(end_text(list, &list->edges[at / 2], (int)(at % 2)));
    enum answer named = list->rows.options->keys.named;
    return named == UNSAID ? words > list->count - first : named == SAID_YES;
}

/* The lines that are not edges show by their numbers, which take the place of their text. */
static int settle_first_numbers(struct edge_list *list, bool keeps_text)
{
    size_t count = list->count;
    struct listed_edge *texts =
        keeps_text ? memcpy(alloc_zeroed(count, sizeof *texts), list->edges, count * sizeof *texts) : NULL;
    int rc = parse_ends(list);
    if (rc == 0)
        rc = edge_list_settle_first(list);
    if (texts)
        memcpy(list->edges, texts + (count - list->count), list->count * sizeof *texts);
    free(texts);
    return rc;
}

/* Row names and the like stand for numbered nodes only if they are numbers that do more than count the rows. */
static bool are_ends_ids(const struct input_table *members, bool is_named, const struct file_keys *keys)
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

int edge_list_number(struct edge_list *list, const char *text)
{
    const struct table_options *options = list->rows.options;
    const struct input_table *members = options->members;
    bool is_named = has_names(list);
    bool has_ids = are_ends_ids(members, is_named, &options->keys);
    list->table->first_node = -1;
    if (is_named && options->keys.has_first_node)
        return error_at(list->rows.err, place_of(list, list->edges),
                        "these nodes have names, so first_node does not apply");
    if (has_ids && options->keys.has_first_node &&
        node_ids_compare(members->ids[0], number_text((double)options->keys.first_node).text) != 0)
        return error_at(
            list->rows.err, place_of(list, list->edges),
            "first_node is %llu, but the ids of the input initial start at '%.40s'; number both files alike",
            (unsigned long long)options->keys.first_node, members->ids[0]);
    if (is_named && list->passed_line)
        return error_at(list->rows.err, ((struct place){list->rows.csv.place.source, list->passed_line}),
                        "this row may be headings or an edge; give the key header = true if it is headings, or named = "
                        "true and header = false if it is an edge");
    int rc = is_named ? edge_list_check_comments(list, text) : 0;
    if (rc)
        return rc;
    if (is_named && list->counts.is_an_edge && list->counts.edges == list->count - 1 && options->keys.named == UNSAID)
        edge_list_drop_first(list);
    else if (is_named && list->counts.is_an_edge)
        list->counts = (struct count_line){0};
    if (!is_named && (!has_ids || list->counts.is_an_edge || list->starts_counting))
        rc = settle_first_numbers(list, has_ids);
    list->starts_counting &= is_named;
    if (rc || (rc = (has_ids ? number_by_members : is_named ? number_by_names : number_in_order)(list)))
        return rc;
    return list->format.name ? edge_list_check_format(list) : edge_list_check_counts(list);
}
