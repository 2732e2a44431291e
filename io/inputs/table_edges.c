/* A network's edge list. */
#include "base/number.h"
#include "io/inputs/edge_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The weight, or one of the model's fields. */
static const struct drove_state_field *field_of(const struct edge_list *list, int role)
{
    static const struct drove_state_field weight = {.name = "weight", .type = DROVE_FIELD_FLOAT};
    return role == EDGE_WEIGHT ? &weight : &list->rows.options->fields[role - EDGE_COLUMNS];
}

static double *fields_of(const struct edge_list *list, const struct listed_edge *edge)
{
    return list->fields + edge->row * (size_t)list->rows.options->field_count;
}

/* There is a watch for the weight, and then for each field. */
static int read_edge(struct edge_list *list, struct missing_watch *watches)
{
    const struct table_rows *rows = &list->rows;
    struct headings *headings = &list->headings;
    struct listed_edge edge = {.weight = 1, .line = rows->csv.place.line, .row = (uint32_t)list->count};
    int rc = headings_align(headings, &rows->csv, rows->err), heading_cells = 0;
    for (int column = 0; column < headings->count && rc == 0; column++) {
        int role = headings->columns[column].meaning, at = headings->first + column;
        if (role >= 0 && list->starts_counting && strchr(rows_cell(rows, at), '.'))
            ++*(role == EDGE_WEIGHT ? &list->real_weights : &list->real_ends);
        if (role >= EDGE_WEIGHT) {
            double *value = role == EDGE_WEIGHT ? &edge.weight : &fields_of(list, &edge)[role - EDGE_COLUMNS];
            if ((rc = rows_datum(rows, at, field_of(list, role), &watches[role - EDGE_WEIGHT], value)) == 0 &&
                isnan(*value))
                rc = rows_fill(rows, at, field_of(list, role), value);
        } else if (role >= 0) {
            const char *cell = rows_cell(rows, at);
            if (!*cell)
                return error_at(rows->err, rows->csv.place, "column %d is empty; write a node there", at + 1);
            edge.ends[role] = (uint32_t)(cell - rows->copy.chars);
            heading_cells += *cell > '9' && edge_list_is_heading(cell);
        }
    }
    if (rc)
        return rc;
    if (heading_cells == 2 && rows->options->keys.named != SAID_YES)
        return error_at(rows->err, rows->csv.place,
                        "this row is more headings; delete it, or give the key named = true if it names two nodes");
    if (list->count == (size_t)DROVE_MAX_EDGES >> list->format.is_symmetric)
        return error_at(rows->err, rows->csv.place, "the list has more than %zu edges", list->count);
    list->edges[list->count++] = edge;
    return 0;
}

static int read_edges(struct edge_list *list)
{
    struct table_rows *rows = &list->rows;
    struct missing_watch watches[1 + MAX_INPUT_FIELDS] = {0};
    int fields = rows->options->field_count, rc = 0;
    if (rows->csv.count == 0)
        return error_at(rows->err, ((struct place){rows->csv.place.source, 1}), "there are no edges in this file%s",
                        rows->csv.comments ? "; if the lines that start with # are edges, give the key comments = false"
                                           : "");
    list->edges = alloc_zeroed(rows->most << list->format.is_symmetric, sizeof *list->edges);
    list->fields = alloc_zeroed(rows->most * (size_t)fields + 1, sizeof *list->fields);
    while (rc == 0 && rows->csv.count && (rc = read_edge(list, watches)) == 0)
        rc = rows_next(rows);
    bool is_complete = headings_column(&list->headings, EDGE_WEIGHT) >= 0;
    for (int field = 0; field < fields; field++) {
        bool is_given = headings_column(&list->headings, EDGE_COLUMNS + field) >= 0;
        list->table->edge_fields_given |= (uint32_t)is_given << field;
        is_complete &= is_given;
    }
    if (rc == 0)
        rc = headings_finish(&list->headings, is_complete, rows->err);
    for (int at = 0; at <= fields && rc == 0; at++)
        rc = missing_check(missing_suspect(&watches[at], false), &rows->options->keys, rows->csv.place.source,
                           field_of(list, EDGE_WEIGHT + at)->name, rows->err);
    return rc;
}

static int by_ends(const void *first, const void *second)
{
    const struct listed_edge *a = first, *b = second;
    for (int end = 0; end < 2; end++)
        if (a->ends[end] != b->ends[end])
            return a->ends[end] < b->ends[end] ? -1 : 1;
    return a->is_mirrored != b->is_mirrored ? a->is_mirrored - b->is_mirrored : a->line - b->line;
}

/* A network has no loops, and one edge at most from a node to another. A list with no weights says only who is joined,
 * so it loses nothing by that, but a weight might be meant to add up. `kept` is the edge that `edge` repeats. */
static int leave_out(const struct edge_list *list, const struct listed_edge *edge, const struct listed_edge *kept)
{
    const struct table_rows *rows = &list->rows;
    enum answer simplify = rows->options->keys.simplify;
    if (kept && kept->weight != edge->weight)
        return error_at(rows->err, ((struct place){rows->csv.place.source, edge->line}),
                        "this edge has weight %s here, but %s on line %d; give it once", number_text(edge->weight).text,
                        number_text(kept->weight).text, kept->line);
    for (int field = 0; kept && field < rows->options->field_count; field++)
        if (fields_of(list, edge)[field] != fields_of(list, kept)[field])
            return error_at(rows->err, ((struct place){rows->csv.place.source, edge->line}),
                            "this edge has another %s on line %d; give it once", rows->options->fields[field].name,
                            kept->line);
    if (edge->is_mirrored || simplify == SAID_YES ||
        (simplify == UNSAID && !list->table->given && !list->table->edge_fields_given))
        return 0;
    if (kept)
        return rows_doubt(
            rows, edge->line,
            "this edge repeats that on line %d; give it once, with the sum of the weights if they add up, or give "
            "the key simplify = true to leave out repeats and loops",
            kept->line);
    return rows_doubt(rows, edge->line,
                      "this edge joins a node to itself, which a network cannot hold; give the key simplify = true to "
                      "leave out loops and repeats");
}

/* Both ways, since the model's network may be directed. */
static void add_mirrored_edges(struct edge_list *list)
{
    for (const struct listed_edge *edge = list->edges, *end = edge + list->count; edge < end; edge++) {
        struct listed_edge *mirrored = &list->edges[list->count++];
        *mirrored = *edge;
        mirrored->ends[0] = edge->ends[1];
        mirrored->ends[1] = edge->ends[0];
        mirrored->is_mirrored = true;
    }
}

static int fill_table(struct edge_list *list)
{
    struct input_table *table = list->table;
    int left_out_line = 0;
    size_t left_out = 0;
    table->given = headings_column(&list->headings, EDGE_WEIGHT) >= 0 && list->empty_attributes < list->count;
    if (list->format.is_symmetric)
        add_mirrored_edges(list);
    qsort(list->edges, list->count, sizeof *list->edges, by_ends);
    table->numbers = arena_zeroed(list->rows.options->arena, list->count, EDGE_COLUMNS * sizeof(double));
    size_t fields = (size_t)list->rows.options->field_count;
    table->edge_field_count = (uint32_t)fields;
    if (table->edge_fields_given)
        table->edge_fields = arena_zeroed(list->rows.options->arena, list->count, fields * sizeof(double));
    for (const struct listed_edge *edge = list->edges, *kept = NULL; edge < list->edges + list->count; edge++) {
        bool is_repeat = kept && kept->ends[0] == edge->ends[0] && kept->ends[1] == edge->ends[1];
        if (is_repeat || edge->ends[0] == edge->ends[1]) {
            int rc = leave_out(list, edge, is_repeat ? kept : NULL);
            if (rc)
                return rc;
            if (!edge->is_mirrored && left_out++ == 0)
                left_out_line = edge->line;
            continue;
        }
        kept = edge;
        if (table->edge_fields)
            memcpy(table->edge_fields + table->height * fields, fields_of(list, edge), fields * sizeof(double));
        double *row = table->numbers + (size_t)table->height++ * EDGE_COLUMNS;
        row[EDGE_FROM] = edge->ends[0];
        row[EDGE_TO] = edge->ends[1];
        row[EDGE_WEIGHT] = edge->weight;
    }
    if (left_out_line && list->rows.options->keys.simplify == UNSAID)
        rows_warn(&list->rows, left_out_line,
                  "this row, and any other that repeats an edge or joins a node to itself, adds no edge (%zu in all); "
                  "the key simplify = true says that this is meant",
                  left_out);
    return 0;
}

int table_read_edges(struct input *input, const struct table_options *options, struct error *err)
{
    struct edge_list list = {.rows = {.options = options, .err = err}, .table = &input->table};
    input->table = (struct input_table){.width = EDGE_COLUMNS};
    int rc = edge_list_open(&list, input->text, input->path);
    if (rc == 0 && (rc = read_edges(&list)) == 0 && (rc = edge_list_number(&list, input->text)) == 0)
        rc = fill_table(&list);
    free(list.edges);
    free(list.fields);
    headings_free(&list.headings);
    rows_close(&list.rows);
    return rc;
}
