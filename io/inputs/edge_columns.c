/* What comes before an edge list's first edge, and what its columns are. */
#include "base/number.h"
#include "io/inputs/edge_list.h"
#include "io/inputs/header.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* The first three are in the order of the table's columns. */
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

enum { BOTH_ENDS = 1U << EDGE_FROM | 1U << EDGE_TO };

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

/* Their keywords would pass for the names of nodes. */
static const char *other_format(const char *line)
{
    static const char *const formats[][2] = {{"%%MatrixMarket*", "Matrix Market"},
                                             {"\\*Vertices*", "Pajek"},
                                             {"\\*Edges*", "Pajek"},
                                             {"\\*Arcs*", "Pajek"},
                                             {"p [a-z]* [0-9]* [0-9]*", "DIMACS"},
                                             {"graph*\\[*", "GML"},
                                             {"Creator \"*", "GML"},
                                             {"<[?g]*", "XML"},
                                             {"*graph*{*", "DOT"},
                                             {"DL", "UCINET"},
                                             {"DL*n*=*", "UCINET"},
                                             {"[[{]", "JSON"},
                                             {"[[{][[{\"]*", "JSON"},
                                             {"nodedef>*", "GDF"},
                                             {"LEDA.GRAPH*", "LEDA"}};
    for (int at = 0; at < COUNT_OF(formats) && *line != '#'; at++)
        if (fnmatch(formats[at][0], line, FNM_CASEFOLD) == 0)
            return formats[at][1];
    return NULL;
}

/* Whether a # or % between blanks follows a name in a cell that could hold blanks, as in "ann,Room # 2". */
static bool may_be_within_a_name(const char *line, const char *mark)
{
    const char *cell = mark;
    while (isblank((unsigned char)cell[-1]) && cell[-1] != '\t')
        cell--;
    size_t length = 0;
    for (; cell > line && !strchr(",;|\t", cell[-1]); cell--)
        length++;
    bool has_cells = cell > line || strpbrk(mark, ",;|\t");
    return has_cells && strspn(cell, "0123456789+-.eE ") < length;
}

/* Blank out what edge lists have and tables do not, before it has a say in what the separator is. */
static int make_plain(struct edge_list *list, const char *path)
{
    enum { HEAD_LINES = 200 };
    char *text = list->rows.copy.chars;
    for (int line = 1; *text; line++) {
        char *start = text + strspn(text, " \t"), *end = strchrnul(start, '\n'), ending = *end;
        *end = 0;
        const char *format = line <= HEAD_LINES && (*start != '%' || line == 1) ? other_format(start) : NULL;
        if (format)
            return error_at(list->rows.err, ((struct place){path, line}),
                            "this seems to be %s, in a form that is not read; write an edge to a line, as from, to and "
                            "perhaps a weight",
                            format);
        char *mark = *start == '#' ? NULL : strpbrk(start, "%#{");
        bool is_remark = mark && mark > start && *mark != '{' && isblank((unsigned char)mark[-1]) && mark[1] == ' ';
        enum answer comments = list->rows.options->keys.comments;
        if (is_remark && *start != '%' && comments != SAID_YES && may_be_within_a_name(start, mark)) {
            is_remark = list->rows.options->keys.is_recorded && comments == UNSAID;
            if (comments == UNSAID && !is_remark)
                return error_at(list->rows.err, ((struct place){path, line}),
                                "the %c here may be part of a name, or start a comment; give the key comments = false "
                                "if it is part of one, or comments = true if not",
                                *mark);
        }
        if (*start == '%' && start + 1 < end) {
            start[0] = '#';
            start[1] = ' ';
        } else if (mark && (is_remark || *start == '%')) {
            memset(mark, ' ', (size_t)(end - mark));
        } else if (mark && *mark == '{' && mark > start && strchr("'}", mark[1]) && !unwrap_attributes(list, mark)) {
            return error_at(list->rows.err, ((struct place){path, line}),
                            "only a weight is read from an edge's attributes; "
                            "write the list with data=['weight'] or data=False");
        }
        *end = ending;
        text = end + (ending != 0);
    }
    return 0;
}

static int open_text(struct edge_list *list, const char *text, const char *path)
{
    struct table_rows *rows = &list->rows;
    rows_close(rows);
    rows_init(rows, text, rows->options, rows->err);
    list->empty_attributes = 0;
    int rc = edge_list_take_format(list, path);
    if (rc == 0)
        rc = make_plain(list, path);
    rows_open(rows, (struct place){path, 1});
    return rc;
}

bool edge_list_is_heading(const char *cell)
{
    return strlen(cell) > 1 && headings_match(NAMES_OF(aliases), cell) >= 0;
}

/* Which of the table's columns a row names, as bits. One with a number names none. */
static unsigned roles_named(const struct csv *csv)
{
    unsigned roles = 0;
    for (int at = 0; at < csv->count; at++) {
        if (csv_is_number(csv->cells[at]))
            return 0;
        int found = headings_match(NAMES_OF(aliases), csv->cells[at]);
        roles |= found < 0 ? 0 : 1U << aliases[found].role;
    }
    return roles;
}

static bool is_commented_header(const struct csv *comment, const void *row)
{
    return (roles_named(comment) & BOTH_ENDS) == BOTH_ENDS && comment->count == ((const struct csv *)row)->count;
}

/* The model's fields go before the other names of the table's columns, so that one may be called value. */
static struct names names_of_columns(const struct table_options *options)
{
    int count = 0;
    struct alias *known =
        arena_zeroed(options->arena, (size_t)(COUNT_OF(aliases) + options->field_count), sizeof *known);
    for (; count < EDGE_COLUMNS + options->field_count; count++)
        known[count] =
            count < EDGE_COLUMNS ? aliases[count] : (struct alias){options->fields[count - EDGE_COLUMNS].name, count};
    for (int at = EDGE_COLUMNS; at < COUNT_OF(aliases); at++)
        known[count++] = aliases[at];
    return NAMES(known, count);
}

static int read_headings(struct edge_list *list)
{
    struct table_rows *rows = &list->rows;
    struct headings *headings = &list->headings;
    *headings = (struct headings){.names = names_of_columns(rows->options),
                                  .ignored = rows->options->keys.ignore,
                                  .optional = COUNT_OF(aliases) - EDGE_COLUMNS};
    const struct alias *known = headings->names.first;
    int rc = headings_read(headings, &rows->csv, rows->err);
    unsigned roles = 0;
    list->headings_line = rows->csv.place.line;
    for (struct heading *column = headings->columns; column < headings->columns + headings->count && rc == 0;
         column++) {
        if (column->meaning < 0)
            continue;
        column->meaning = known[column->meaning].role;
        if (roles >> column->meaning & 1U)
            return error_at(rows->err, rows->csv.place, "two columns mean '%s'; list one under the key ignore",
                            known[column->meaning].name);
        roles |= 1U << column->meaning;
    }
    if (rc == 0 && (roles & BOTH_ENDS) != BOTH_ENDS)
        return error_at(rows->err, rows->csv.place, "ignore leaves this list without one of its ends");
    return rc ? rc : rows_next(rows);
}

/* The cells of the latest row, but for a remark after its ends or its weight. */
static int values_in_row(const struct csv *csv, int skipped)
{
    int count = skipped + 2;
    while (count < csv->count && header_is_value(csv->cells[count]))
        count++;
    bool has_remark = count < csv->count && isalpha((unsigned char)*csv->cells[count]) &&
                      (csv->separator != ' ' || csv_is_number(csv->cells[skipped + 1]) || count > skipped + 2);
    return (has_remark ? count : csv->count) - skipped;
}

/* Without both ends named, the columns are taken in order. */
static int take_columns_in_order(struct edge_list *list, int skipped)
{
    const struct table_rows *rows = &list->rows;
    int count = values_in_row(&rows->csv, skipped);
    if (count > EDGE_COLUMNS && rows->options->field_count)
        return error_at(rows->err, rows->csv.place,
                        "this row has %d values; put headings above them: from, to, and any of weight and the fields, "
                        "such as %s",
                        count, rows->options->fields[0].name);
    if (count < 2 || count > EDGE_COLUMNS)
        return error_at(rows->err, rows->csv.place,
                        "this row has %d value%s; write an edge as from, to and perhaps a weight", count,
                        text_plural((unsigned)count));
    headings_init(&list->headings, skipped + count, rows->csv.place);
    for (int role = 0; role < count; role++)
        list->headings.columns[skipped + role].meaning = role;
    return 0;
}

/* `above` is the row above the first edge, and names `roles`. */
static int take_columns_below(struct edge_list *list, const struct header *above, unsigned roles, bool ends_in_weight)
{
    const struct table_rows *rows = &list->rows;
    struct place place = {rows->csv.place.source, above->line};
    int skipped, rc = header_align(above, rows, &skipped);
    if (rc || (rc = take_columns_in_order(list, skipped)))
        return rc;
    int count = list->headings.count;
    if (above->is_serial || (above->count != count && above->count != count - skipped) ||
        rows->options->keys.header == SAID_YES || (ends_in_weight && roles == 1U << EDGE_WEIGHT))
        return 0;
    if (roles)
        return error_at(rows->err, place, "these headings do not name both ends; call them from and to");
    if (above->is_like_data)
        return error_at(rows->err, place,
                        "'%.40s' is not a node's number; give the key named = true if nodes have names, or header = "
                        "true if this row is headings",
                        above->word);
    list->passed_line = above->line;
    return count - skipped < EDGE_COLUMNS
               ? 0
               : rows_doubt(rows, above->line,
                            "these headings do not say which columns are the ends; call them from, to and weight, or "
                            "give the key header = true if they are in that order");
}

static bool is_counting_row(const struct csv *csv)
{
    bool counts = csv->separator != ' ';
    for (int at = 0; at < csv->count; at++)
        counts &= strcmp(csv->cells[at], number_text(at).text) == 0;
    return counts;
}

/* Such as "4 3", or "4 4 3" as a sparse matrix has it. */
static bool may_be_count_line(const struct csv *csv, struct count_line *counts)
{
    uint64_t again;
    *counts = (struct count_line){.line = csv->place.line};
    return (csv->count == 2 || csv->count == 3) && number_parse_count(csv->cells[0], &counts->nodes) &&
           number_parse_count(csv->cells[csv->count - 2], &again) && again == counts->nodes &&
           number_parse_count(csv->cells[csv->count - 1], &counts->edges) && counts->nodes > 1 &&
           counts->nodes <= MAX_MEMBERS;
}

/* The number of nodes or of edges alone, or each on a line of its own. */
static int take_lone_counts(struct edge_list *list)
{
    struct table_rows *rows = &list->rows;
    const struct csv *csv = &rows->csv;
    int rc = rows_next(rows);
    if (rc == 0 && csv->count == 1 && number_parse_count(csv->cells[0], &list->counts.edges)) {
        list->counts.is_lone = false;
        rc = rows_next(rows);
    }
    return rc || csv->count == 0 ? rc : take_columns_in_order(list, 0);
}

/* The latest row is the first, with no headings above it. It is surely a line of counts if the next is unlike it. */
static int take_first_row(struct edge_list *list, const char *text, const char *path)
{
    struct table_rows *rows = &list->rows;
    const struct csv *csv = &rows->csv;
    struct count_line counts;
    enum answer header = rows->options->keys.header;
    int line = csv->place.line, width = values_in_row(csv, 0), rc = 0;
    uint64_t nodes;
    if (csv->count == 1 && header == UNSAID && number_parse_count(csv->cells[0], &nodes) && nodes <= MAX_MEMBERS) {
        list->counts = (struct count_line){.nodes = nodes, .line = line, .is_lone = true};
        return take_lone_counts(list);
    }
    bool may_count = may_be_count_line(csv, &counts) && header != SAID_NO;
    if (may_count || header == SAID_YES) {
        if ((rc = rows_next(rows)))
            return rc;
        bool has_headings = (roles_named(csv) & BOTH_ENDS) == BOTH_ENDS;
        list->counts = may_count && header == UNSAID ? counts : (struct count_line){0};
        if (has_headings || header == SAID_YES || (csv->count && values_in_row(csv, 0) != width))
            return has_headings ? read_headings(list) : csv->count ? take_columns_in_order(list, 0) : 0;
        list->counts.is_an_edge = true;
        for (rc = open_text(list, text, path); rc == 0 && (csv->place.line < line || !csv->count);)
            rc = rows_next(rows);
    }
    list->starts_counting = header == UNSAID && is_counting_row(csv);
    return rc ? rc : take_columns_in_order(list, 0);
}

/* No row has said what the columns are, and the nodes have names. Only a row of one cell can then be a title. */
static int start_at_names(struct edge_list *list, const char *text, const char *path)
{
    struct table_rows *rows = &list->rows;
    const struct csv *csv = &rows->csv;
    int rc = open_text(list, text, path);
    while (rc == 0 && (rc = rows_next(rows)) == 0 && csv->count == 1)
        ;
    if (rc || csv->count == 0)
        return rc;
    enum answer header = rows->options->keys.header;
    bool ends_in_weight = csv->count == EDGE_COLUMNS && roles_named(csv) == 1U << EDGE_WEIGHT;
    if (header == SAID_YES || (header == UNSAID && ends_in_weight))
        rc = rows_next(rows);
    else
        list->starts_with_names = header == UNSAID && values_in_row(csv, 0) == 2;
    return rc || csv->count == 0 ? rc : take_columns_in_order(list, 0);
}

/* A row such as u,v below others of its width is one more edge between names. */
static bool is_headings(const struct edge_list *list, const struct header *above)
{
    const struct csv *csv = &list->rows.csv;
    bool has_a_word = false;
    for (int at = 0; at < csv->count; at++)
        has_a_word |= edge_list_is_heading(csv->cells[at]);
    return (roles_named(csv) & BOTH_ENDS) == BOTH_ENDS && list->rows.options->keys.header != SAID_NO &&
           (has_a_word || above->count != csv->count);
}

int edge_list_open(struct edge_list *list, const char *text, const char *path)
{
    enum { MOST_TITLES = 20 };
    struct table_rows *rows = &list->rows;
    struct csv *csv = &rows->csv;
    struct header above = {0};
    unsigned roles = 0;
    bool ends_in_weight = false;
    int rc = open_text(list, text, path), titles = 0, alike = 0;
    if (rc == 0 && list->format.name)
        return (rc = rows_next(rows)) || csv->count == 0 ? rc : take_columns_in_order(list, 0);
    for (; rc == 0 && (rc = rows_next(rows)) == 0 && csv->count && titles < MOST_TITLES; titles++) {
        if (is_headings(list, &above) || csv_take_comment(csv, is_commented_header, csv))
            return read_headings(list);
        int count_above = above.count;
        if (!header_take(&above, rows))
            break;
        alike = above.count == count_above ? alike + 1 : 1;
        roles = roles_named(csv);
        ends_in_weight = headings_match(NAMES_OF(aliases), csv->cells[csv->count - 1]) == EDGE_WEIGHT;
    }
    if (rc)
        return rc;
    bool may_be_edges = above.count >= 2 && above.count == csv->count && !above.has_index;
    bool has_a_name = may_be_edges && !csv_is_number(csv->cells[0]) && !header_is_value(csv->cells[1]);
    if (csv->count == 0 || titles == MOST_TITLES ||
        (may_be_edges && (alike > 1 || has_a_name || rows->options->keys.named == SAID_YES)))
        return start_at_names(list, text, path);
    static const char *const count_headings[] = {"nodes", "vertices", "n", "num_nodes"};
    if (above.count == 2 && headings_match(NAMES_OF(count_headings), above.word) >= 0)
        return take_first_row(list, text, path);
    if (above.count < 2 ||
        (above.count != csv->count && !above.is_serial && !csv->starts_quoted && above.count != values_in_row(csv, 0)))
        return csv->starts_quoted && csv->quoted_count == 1 ? take_columns_below(list, &above, 0, false)
                                                            : take_first_row(list, text, path);
    return take_columns_below(list, &above, roles, ends_in_weight);
}
