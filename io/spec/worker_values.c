/* Finding the values that a spec gives to a worker's parameters, before those have types. What is wrong with a factor
 * or a table is left for its own reader to say. */
#include "io/spec/worker.h"

#include "base/number.h"
#include "formats/csv.h"

#include <limits.h>
#include <math.h>
#include <strings.h>

struct finder {
    const struct spec_source *source;
    struct arena *arena;
    struct given_values *given;
    int count;
};

static struct given_values *given_to(const struct finder *finder, const char *name)
{
    int index = name ? names_find(NAMES(finder->given, finder->count), name) : -1;
    return index < 0 ? NULL : &finder->given[index];
}

static void note_number(struct given_values *given, const char *text, enum spelling spelling)
{
    double number = 0;
    given->has_number |= number_parse(text, &number);
    given->has_real |= spelling == SPELLED_AS_REAL || number != trunc(number) || fabs(number) > INT_MAX ||
                       (spelling == SPELLED_IN_AN_OPTION && given->has_number && strchr(text, '.'));
}

void worker_add_value(struct given_values *given, const char *text, enum spelling spelling, struct arena *arena)
{
    double unused;
    bool is_truth = strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
    given->has_text |= spelling == SPELLED_AS_TEXT || !(is_truth || number_parse(text, &unused));
    note_number(given, text, spelling);
    given->last = text;
    given->first = given->first ? given->first : text;
    given->words = given->words ? given->words : node_add(arena, NULL, NODE_ARRAY, "choices", NULL, NOWHERE);
    const struct node *word = given->words->count > MAX_CHOICES ? NULL : given->words->first;
    while (word && strcmp(word->text, text) != 0)
        word = word->next;
    if (!word && given->words->count <= MAX_CHOICES)
        node_add(arena, given->words, NODE_VALUE, NULL, text, NOWHERE);
}

static void add_node(const struct finder *finder, struct given_values *given, const struct node *node)
{
    if (given && node && node->kind == NODE_VALUE)
        worker_add_value(given, node->text, node->spelling, finder->arena);
}

static void search_factor(const struct finder *finder, const struct node *factor, bool is_sampled)
{
    struct given_values *given = given_to(finder, node_child(factor, "param")->text);
    const struct node *values = node_child(factor, "values"), *range = node_child(factor, "range");
    const struct node *step = node_child(range, "step");
    if (!given)
        return;
    for (const struct node *value = values ? values->first : NULL; value; value = value->next)
        add_node(finder, given, value);
    add_node(finder, given, node_child(range, "min"));
    add_node(finder, given, node_child(range, "max"));
    if (step && step->kind == NODE_VALUE)
        note_number(given, step->text, step->spelling);
    if (range && !step && is_sampled)
        given->span = range;
}

static void search_rows(const struct finder *finder, struct csv *csv, struct given_values *const *columns, int width)
{
    struct error unused;
    while (csv_next(csv, &unused) == 0 && csv->count) {
        for (int at = 0; at < width && at < csv->count; at++) {
            if (columns[at] && csv_is_number(csv->cells[at]))
                csv_mend_number(csv, csv->cells[at], &unused);
            if (columns[at])
                worker_add_value(columns[at], text_of_csv_cell(csv->cells[at]), SPELLED_PLAINLY, finder->arena);
        }
    }
}

static bool names_a_param(const struct csv *row, const void *finder)
{
    for (int at = 0; at < row->count; at++)
        if (given_to(finder, row->cells[at]))
            return true;
    return false;
}

static void search_table(const struct finder *finder, const struct node *block)
{
    struct error unused;
    struct place start;
    struct csv csv;
    char *text;
    if (spec_read_table_text(finder->source, block, "", finder->arena, &text, &start, &unused))
        return;
    csv_open(&csv, text, start);
    if (csv_next(&csv, &unused) == 0 &&
        (names_a_param(&csv, finder) || csv_take_comment(&csv, names_a_param, finder))) {
        struct given_values **columns = arena_zeroed(finder->arena, (size_t)csv.count, sizeof(struct given_values *));
        for (int at = 0; at < csv.count; at++)
            columns[at] = given_to(finder, csv.cells[at]);
        search_rows(finder, &csv, columns, csv.count);
    }
    csv_close(&csv);
}

static void search_below(const struct finder *finder, const struct node *node, bool is_sampled)
{
    if (node->kind == NODE_TABLE && node_child(node, "param"))
        search_factor(finder, node, is_sampled);
    else if (node->kind == NODE_TABLE && (node_child(node, "file") || node_child(node, "table_text")))
        search_table(finder, node);
    else
        for (const struct node *child = node->first; child; child = child->next)
            search_below(finder, child, is_sampled || (node->kind == NODE_TABLE && node_child(node, "samples")));
}

void worker_find_values(const struct spec_source *source, struct arena *arena, struct given_values *given, int count)
{
    const struct finder finder = {source, arena, given, count};
    const struct node *set = node_child(source->root, "set");
    for (const struct node *node = set && set->kind == NODE_TABLE ? set->first : NULL; node; node = node->next)
        add_node(&finder, given_to(&finder, node->key), node);
    /* Its own values are not known yet, but it must be passed to the worker, and is most likely real. */
    const struct node *derive = node_child(source->root, "derive");
    for (const struct node *node = derive && derive->kind == NODE_TABLE ? derive->first : NULL; node;
         node = node->next) {
        bool is_whole = strncmp(node->text, "round(", strlen("round(")) == 0 ||
                        strncmp(node->text, "floor(", strlen("floor(")) == 0 ||
                        strncmp(node->text, "ceil(", strlen("ceil(")) == 0;
        if (given_to(&finder, node->key))
            given_to(&finder, node->key)->derived = is_whole ? SPELLED_PLAINLY : SPELLED_AS_REAL;
    }
    if (node_child(source->root, "block"))
        search_below(&finder, node_child(source->root, "block"), false);
    if (node_child(source->root, "search"))
        search_below(&finder, node_child(source->root, "search"), true);
}
