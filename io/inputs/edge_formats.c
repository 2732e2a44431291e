/* Matrix Market, Pajek and DIMACS files, which are edge lists below a header that counts their nodes. */
#include "base/number.h"
#include "io/inputs/edge_list.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_WORDS = 5 };

struct line {
    char *text;
    size_t length;
    struct place place;
    char copy[128];
    const char *words[MOST_WORDS]; /* empty past the last */
};

static bool is(const char *word, const char *pattern)
{
    return fnmatch(pattern, word, FNM_CASEFOLD) == 0;
}

static void cut_words(struct line *line)
{
    char *rest = NULL;
    size_t length = smaller(line->length, sizeof line->copy - 1);
    memcpy(line->copy, line->text, length);
    line->copy[length] = 0;
    for (int at = 0; at < MOST_WORDS; at++) {
        const char *word = strtok_r(at ? NULL : line->copy, " \t", &rest);
        line->words[at] = word ? word : "";
    }
}

static int take_counts(struct edge_list *list, struct line *line, const char *nodes, const char *edges)
{
    struct edge_format *format = &list->format;
    if (format->line || !number_parse_count(nodes, &format->nodes) || !format->nodes || format->nodes > MAX_MEMBERS ||
        (edges && !number_parse_count(edges, &format->edges)))
        return error_at(list->rows.err, line->place, "a %s file needs one line that counts its nodes, from 1 to %d%s",
                        format->name, MAX_MEMBERS, edges ? ", and its edges" : "");
    format->line = line->place.line;
    format->counts_edges = edges != NULL;
    return 0;
}

static int take_direction(struct edge_list *list, const struct line *line, bool is_symmetric)
{
    struct edge_format *format = &list->format;
    if (format->has_direction && format->is_symmetric != is_symmetric)
        return error_at(list->rows.err, line->place,
                        "this %s file has both edges and arcs; write each edge as two arcs", format->name);
    format->has_direction = true;
    format->is_symmetric = is_symmetric;
    return 0;
}

/* Each of these sets `kept` to how much of the line's end is an edge. */
static int read_matrix_market(struct edge_list *list, struct line *line, size_t *kept)
{
    const char *const *words = line->words;
    if (!list->format.has_direction) {
        bool is_symmetric = is(words[4], "symmetric");
        if (!is(words[2], "coordinate") || is(words[3], "complex") || !(is_symmetric || is(words[4], "general")))
            return error_at(list->rows.err, line->place,
                            "a Matrix Market file must be coordinate, not complex, and general or symmetric");
        return take_direction(list, line, is_symmetric);
    }
    *kept = list->format.line ? line->length : 0;
    if (list->format.line || *words[0] == '%')
        return 0;
    if (strcmp(words[0], words[1]) != 0)
        return error_at(list->rows.err, line->place, "this matrix is not square, so it is not that of a network");
    return take_counts(list, line, words[0], words[2]);
}

static int read_pajek(struct edge_list *list, struct line *line, size_t *kept)
{
    const char *word = line->words[0];
    *kept = *word != '*' && list->format.has_direction ? line->length : 0;
    if (*word != '*' || is(word, "\\*network"))
        return 0;
    if (is(word, "\\*vertices"))
        return take_counts(list, line, line->words[1], NULL);
    if (!list->format.line || !(is(word, "\\*edges") || is(word, "\\*arcs")))
        return error_at(list->rows.err, line->place,
                        "of a Pajek file, only *Vertices and then *Edges or *Arcs are read, and this is %.40s", word);
    /* Pajek itself writes the heading of a section that is empty. */
    const char *next = line->text + line->length;
    next += strspn(next, " \t\n");
    return *next && *next != '*' ? take_direction(list, line, is(word, "\\*edges")) : 0;
}

static int read_dimacs(struct edge_list *list, struct line *line, size_t *kept)
{
    const char *word = line->words[0];
    if (is(word, "c"))
        return 0;
    if (is(word, "p"))
        return take_counts(list, line, line->words[2], line->words[3]);
    if (!is(word, "[ea]"))
        return error_at(list->rows.err, line->place,
                        "of a DIMACS file, only lines that start with c, p, e or a are read; delete this one");
    *kept = line->length - strspn(line->text, " \t") - 1;
    return take_direction(list, line, is(word, "e"));
}

static const struct reader {
    const char *name, *first_line;
    int (*read)(struct edge_list *list, struct line *line, size_t *kept);
} readers[] = {{"Matrix Market", "%%MatrixMarket*", read_matrix_market},
               {"Pajek", "\\*Vertices*", read_pajek},
               {"Pajek", "\\*Network*", read_pajek},
               {"DIMACS", "p[ \t][a-z]*[ \t][0-9]*[ \t][0-9]*", read_dimacs}};

/* By the first line that is not a comment in any of them. */
static const struct reader *find_reader(const char *text)
{
    for (size_t length; *(text += strspn(text, " \t\n")); text += length) {
        char first[128] = {0};
        length = strcspn(text, "\n");
        memcpy(first, text, smaller(length, sizeof first - 1));
        for (int at = 0; at < COUNT_OF(readers); at++)
            if (is(first, readers[at].first_line))
                return &readers[at];
        if (*first != '%' && !is(first, "c") && !is(first, "c[ \t]*"))
            break;
    }
    return NULL;
}

int edge_list_take_format(struct edge_list *list, const char *path)
{
    const struct reader *reader = find_reader(list->rows.copy.chars);
    struct line line = {.text = list->rows.copy.chars, .place = {path, 1}};
    list->format = (struct edge_format){.name = reader ? reader->name : NULL};
    for (; reader && *line.text; line.place.line++) {
        size_t kept = 0;
        line.length = strcspn(line.text, "\n");
        cut_words(&line);
        int rc = *line.words[0] ? reader->read(list, &line, &kept) : 0;
        if (rc)
            return rc;
        memset(line.text, ' ', line.length - kept);
        line.text += line.length + (line.text[line.length] != 0);
    }
    return 0;
}

int edge_list_check_format(const struct edge_list *list)
{
    const struct edge_format *format = &list->format;
    struct place place = {list->rows.csv.place.source, format->line};
    /* DIMACS files differ in whether they list and count an edge once or twice. */
    bool is_twice = format->is_symmetric && strcmp(format->name, "DIMACS") == 0 &&
                    (format->edges == 2 * list->count || 2 * format->edges == list->count);
    if (format->counts_edges && format->edges != list->count && !is_twice)
        return error_at(list->rows.err, place,
                        "this line counts %llu edges, but there are %zu; check that the file is whole",
                        (unsigned long long)format->edges, list->count);
    if (format->name && list->table->nodes != format->nodes)
        return error_at(list->rows.err, place,
                        "this line counts %llu nodes, but the edges or the input initial have %u",
                        (unsigned long long)format->nodes, list->table->nodes);
    return 0;
}
