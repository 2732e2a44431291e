/* A network's edge list. */
#include "base/number.h"
#include "io/inputs/sheet_caption.h"
#include "io/text/headings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first three are in the order of the sheet's columns. */
static const struct alias {
    const char *name;
    int role;
} aliases[] = {
    {"from", EDGE_FROM},       {"to", EDGE_TO},
    {"weight", EDGE_WEIGHT},   {"source", EDGE_FROM},
    {"target", EDGE_TO},       {"src", EDGE_FROM},
    {"dst", EDGE_TO},          {"dest", EDGE_TO},
    {"origin", EDGE_FROM},     {"destination", EDGE_TO},
    {"node1", EDGE_FROM},      {"node2", EDGE_TO},
    {"node_1", EDGE_FROM},     {"node_2", EDGE_TO},
    {"from_node", EDGE_FROM},  {"to_node", EDGE_TO},
    {"FromNodeId", EDGE_FROM}, {"ToNodeId", EDGE_TO},
    {"u", EDGE_FROM},          {"v", EDGE_TO},
    {"i", EDGE_FROM},          {"j", EDGE_TO},
    {"w", EDGE_WEIGHT},        {"weights", EDGE_WEIGHT},
    {"value", EDGE_WEIGHT},    {"strength", EDGE_WEIGHT},
};

struct edge {
    uint32_t from, to;
    double weight;
    int line;
};

/* Rows that are left out, for the one warning about them. */
struct dropped {
    size_t count;
    int first_line;
};

struct edge_list {
    struct sheet_rows rows;
    struct sheet *sheet;
    struct headings headings;
    int meanings[COUNT_OF(aliases)];
    struct edge *edges;
    size_t count, empty_attributes;
    struct dropped loops, repeats;
    bool names_node_0;
};

static void drop(struct dropped *dropped, int line)
{
    if (dropped->count++ == 0 || line < dropped->first_line)
        dropped->first_line = line;
}

/* Turn NetworkX's {'weight': 0.5} into 0.5, and its {} into 1, in place. */
static bool unwrap_attributes(struct edge_list *list, char *attributes)
{
    static const char key[] = "{'weight': ";
    size_t length = strlen(attributes);
    if (strncmp(attributes, "{}", 2) == 0) {
        attributes[0] = '1';
        attributes[1] = ' ';
        list->empty_attributes++;
        return true;
    }
    if (strncmp(attributes, key, strlen(key)) != 0)
        return false;
    /* NumPy's numbers print as np.float64(0.5). */
    char *start = attributes + strlen(key), *bracket = strchr(start, '(');
    start = bracket && strncmp(start, "np.", 3) == 0 ? bracket + 1 : start;
    size_t digits = strcspn(start, ",)}");
    const char *end = start + digits + (start[digits] == ')');
    if (*end != '}' || end[1 + strspn(end + 1, " \t")])
        return false;
    memmove(attributes, start, digits);
    memset(attributes + digits, ' ', length - digits);
    return true;
}

/* Blank out what edge lists have and tables do not, before it has a say in what the separator is. */
static int make_plain(struct edge_list *list, const char *path)
{
    char *text = list->rows.copy.chars;
    if (strncasecmp(text, "%%MatrixMarket", 14) == 0)
        return error_at(list->rows.err, ((struct place){path, 1}),
                        "Matrix Market files are not read; write an edge to a line, with nodes that count from 0");
    for (int line = 1; *text; line++) {
        char *start = text + strspn(text, " \t"), *end = strchrnul(start, '\n'), ending = *end;
        *end = 0;
        char *mark = strpbrk(start, "%#{");
        bool is_remark = mark && mark > start && *mark != '{' && isblank((unsigned char)mark[-1]) && mark[1] == ' ';
        if (mark && (is_remark || *start == '%'))
            memset(mark, ' ', (size_t)(end - mark));
        else if (mark && *mark == '{' && isdigit((unsigned char)*start) && !unwrap_attributes(list, mark))
            return error_at(list->rows.err, ((struct place){path, line}),
                            "only a weight is read from an edge's attributes; "
                            "write the list with data=['weight'] or data=False");
        *end = ending;
        text = end + (ending != 0);
    }
    return 0;
}

/* Which of the sheet's columns the latest row names, as bits. */
static unsigned roles_named(const struct csv *csv)
{
    unsigned roles = 0;
    for (int at = 0; at < csv->count; at++) {
        int found = headings_match(NAMES_OF(aliases), csv->cells[at]);
        roles |= found < 0 ? 0 : 1U << aliases[found].role;
    }
    return roles;
}

static int read_headings(struct edge_list *list)
{
    static const char *const indices[] = {"id", "index"};
    struct sheet_rows *rows = &list->rows;
    list->headings.indices = NAMES_OF(indices);
    int rc = headings_read(&list->headings, &rows->csv, rows->err);
    for (int at = 0; at < list->headings.count && rc == 0; at++) {
        list->meanings[at] = aliases[list->meanings[at]].role;
        for (int earlier = 0; earlier < at; earlier++)
            if (list->meanings[earlier] == list->meanings[at])
                return error_at(rows->err, rows->csv.place, "two columns mean '%s'; delete one",
                                aliases[list->meanings[at]].name);
    }
    return rc ? rc : rows_next(rows);
}

/* pandas heads unnamed columns 0, 1 and 2. Lists that are parted by blanks come from other programs, and often start
 * with just that edge. */
static void warn_of_counting_row(const struct sheet_rows *rows)
{
    bool counts = rows->csv.separator != ' ';
    for (int at = 0; at < rows->csv.count; at++)
        counts &= strcmp(rows->csv.cells[at], number_text(at).text) == 0;
    if (counts)
        rows_warn(rows, rows->csv.place.line,
                  "this row counts from 0 and is read as an edge; delete it if it is headings, or else put from,to%s "
                  "above it",
                  rows->csv.count == EDGE_COLUMNS ? ",weight" : "");
}

/* Without both ends named, the columns are taken in order. `caption` is the row above, and names `roles`. */
static int take_columns_in_order(struct edge_list *list, const struct caption *caption, unsigned roles)
{
    const struct sheet_rows *rows = &list->rows;
    const struct csv *csv = &rows->csv;
    struct headings *headings = &list->headings;
    struct place above = {csv->place.source, caption->line};
    int rc = caption_align(caption, rows, &headings->skipped);
    headings->count = csv->count - headings->skipped;
    if (rc == 0 && (headings->count < 2 || headings->count > EDGE_COLUMNS))
        return error_at(rows->err, csv->place,
                        "this row has %d value%s; write an edge as from, to and perhaps a weight", headings->count,
                        text_plural((unsigned)headings->count));
    for (int role = 0; role < EDGE_COLUMNS; role++)
        list->meanings[role] = role;
    if (rc || caption->is_serial)
        return rc;
    if (caption->count != csv->count && caption->count != headings->count) {
        warn_of_counting_row(rows);
        return 0;
    }
    if (roles)
        return error_at(rows->err, above, "these headings do not name both ends; call them from and to");
    if (caption->is_like_data)
        return error_at(rows->err, above,
                        "'%.40s' is not a node; number the nodes from 0, or start the line with # if it is a title",
                        caption->word);
    rows_warn(rows, caption->line, "this row is passed over, and the columns are read as from, to%s",
              headings->count == EDGE_COLUMNS ? ", weight" : "");
    return 0;
}

/* Read on to the first edge, and find what its columns are. */
static int find_edges(struct edge_list *list)
{
    const unsigned both_ends = 1U << EDGE_FROM | 1U << EDGE_TO;
    struct sheet_rows *rows = &list->rows;
    const struct csv *csv = &rows->csv;
    struct caption caption = {0}, before = {0};
    unsigned roles = 0;
    int rc;
    while ((rc = rows_next(rows)) == 0 && caption_take(&caption, rows)) {
        roles = roles_named(csv);
        if ((roles & both_ends) == both_ends)
            return read_headings(list);
        before = before.count == caption.count ? before : caption;
    }
    if (rc == 0 && csv->count == 0 && before.count >= 2)
        return error_at(rows->err, ((struct place){csv->place.source, before.line}),
                        "'%.40s' is not a node; number the nodes from 0 in place of their names", before.word);
    return rc || csv->count == 0 ? rc : take_columns_in_order(list, &caption, roles);
}

static int read_edge(struct edge_list *list)
{
    static const struct state_field weight = {.name = "weight", .type = FIELD_FLOAT};
    const struct sheet_rows *rows = &list->rows;
    struct edge edge = {.weight = 1, .line = rows->csv.place.line};
    int first, rc = headings_align(&list->headings, &rows->csv, list->count + list->loops.count, &first, rows->err);
    for (int at = 0; at < list->headings.count && rc == 0; at++) {
        int role = list->meanings[at];
        if (role == EDGE_WEIGHT)
            rc = rows_value(rows, first + at, &weight, &edge.weight);
        else
            rc = rows_whole(rows, first + at, "node", MAX_MEMBERS - 1, role == EDGE_FROM ? &edge.from : &edge.to);
    }
    if (rc)
        return rc;
    list->sheet->nodes = (uint32_t)larger(list->sheet->nodes, larger(edge.from, edge.to) + 1);
    list->names_node_0 |= edge.from == 0 || edge.to == 0;
    if (edge.from == edge.to)
        drop(&list->loops, edge.line);
    else if (list->count == MAX_EDGES)
        return error_at(rows->err, rows->csv.place, "the list has more than %d edges", MAX_EDGES);
    else
        list->edges[list->count++] = edge;
    return 0;
}

static int by_ends(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return a->to != b->to ? (a->to < b->to ? -1 : 1) : a->line - b->line;
}

static int fill_sheet(struct edge_list *list)
{
    const struct sheet_rows *rows = &list->rows;
    struct sheet *sheet = list->sheet;
    qsort(list->edges, list->count, sizeof *list->edges, by_ends);
    sheet->numbers = arena_zeroed(rows->orders->arena, list->count, EDGE_COLUMNS * sizeof(double));
    for (const struct edge *edge = list->edges, *kept = NULL; edge < list->edges + list->count; edge++) {
        if (kept && kept->from == edge->from && kept->to == edge->to) {
            if (kept->weight != edge->weight)
                return error_at(rows->err, ((struct place){rows->csv.place.source, edge->line}),
                                "the edge from %u to %u has weight %s here, but %s on line %d; give it once",
                                edge->from, edge->to, number_text(edge->weight).text, number_text(kept->weight).text,
                                kept->line);
            drop(&list->repeats, edge->line);
            continue;
        }
        kept = edge;
        double *row = sheet->numbers + (size_t)sheet->height++ * EDGE_COLUMNS;
        row[EDGE_FROM] = edge->from;
        row[EDGE_TO] = edge->to;
        row[EDGE_WEIGHT] = edge->weight;
    }
    return 0;
}

static void warn_of_dropped(const struct sheet_rows *rows, struct dropped dropped, const char *which)
{
    if (dropped.count)
        rows_warn(rows, dropped.first_line, "edges that %s are left out: this one%s%s%s", which,
                  dropped.count > 1 ? " and " : "", dropped.count > 1 ? number_as_count(dropped.count - 1).text : "",
                  dropped.count > 1 ? " more" : "");
}

int sheet_read_edges(struct input *input, const struct sheet_orders *orders, struct error *err)
{
    struct edge_list list = {.sheet = &input->sheet};
    struct sheet_rows *rows = &list.rows;
    input->sheet = (struct sheet){.width = EDGE_COLUMNS};
    list.headings = (struct headings){.names = NAMES_OF(aliases), .meanings = list.meanings};
    rows_init(rows, input->text, orders, err);
    list.edges = alloc_zeroed(rows->most, sizeof *list.edges);
    int rc = make_plain(&list, input->path);
    csv_open(&rows->csv, rows->copy.chars, (struct place){input->path, 1});
    rc = rc ? rc : find_edges(&list);
    int first_line = rows->csv.place.line;
    if (rc == 0 && rows->csv.count == 0)
        rc = error_at(err, ((struct place){input->path, 1}), "there are no edges in this file");
    while (rc == 0 && rows->csv.count && (rc = read_edge(&list)) == 0)
        rc = rows_next(rows);
    if (rc == 0 && (rc = fill_sheet(&list)) == 0) {
        input->sheet.given =
            list.headings.count == EDGE_COLUMNS && list.empty_attributes < list.count + list.loops.count;
        warn_of_dropped(rows, list.loops, "join a node to itself");
        warn_of_dropped(rows, list.repeats, "repeat an earlier one");
        if (!list.names_node_0)
            rows_warn(rows, first_line, "no edge names node 0; if the list counts from 1, subtract 1 from every node");
    }
    free(list.edges);
    rows_close(rows);
    return rc;
}
