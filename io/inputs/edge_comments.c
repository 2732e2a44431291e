/* In a list of names, "#tag bob" may be an edge, an edge that is commented out, or two words of a comment. */
#include "base/number.h"
#include "formats/csv_lines.h"
#include "io/inputs/edge_list.h"

#include <ctype.h>

static bool is_an_end(const struct edge_list *list, const char *name)
{
    for (size_t at = 0; at < 2 * list->count; at++)
        if (strcmp(list->rows.copy.chars + list->edges[at / 2].ends[at % 2], name) == 0)
            return true;
    return false;
}

static int doubt(const struct edge_list *list, const char *line, int number)
{
    return rows_doubt(&list->rows, number, "'%.*s' may be an edge or a comment; " CSV_COMMENTS_ADVICE,
                      (int)smaller(strcspn(line, "\n"), 40), line);
}

/* A comment of prose has a blank after its #, and then a word. */
static bool is_like_an_edge(const struct edge_list *list, const char *line)
{
    const char *rest = line + strspn(line, "#"), *word = rest + strspn(rest, " \t");
    return *line == '#' && (word == rest || isdigit((unsigned char)*word)) &&
           csv_is_as_wide_as_a_row(&list->rows.csv, line);
}

int edge_list_check_comments(const struct edge_list *list, const char *text)
{
    /* Each costs a pass over the list, and one with more has shown that its names start so. */
    enum { MOST_LOOKED_UP = 16 };
    if (list->rows.options->keys.comments != UNSAID)
        return 0;
    const struct listed_edge *edge = list->edges, *end = edge + list->count;
    int number = 1, looked_up = 0;
    for (const char *line = text; *line; line = line_after(line), number++) {
        const char *start = line + strspn(line, " \t");
        while (edge < end && edge->line < number)
            edge++;
        if (number <= list->headings_line || !is_like_an_edge(list, start))
            continue;
        if (edge == end || edge->line != number)
            return doubt(list, start, number);
        const char *from = list->rows.copy.chars + edge->ends[0];
        if (*from == '#' && !list->rows.csv.has_hashtags && looked_up++ < MOST_LOOKED_UP && is_an_end(list, from + 1))
            return doubt(list, start, number);
    }
    return 0;
}
