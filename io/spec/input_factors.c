/* Inputs that are factors. Each file is a level of the input's column, and has a label there. The resolved spec lists
 * it under [inputs] as NAME.LABEL, so that it is hashed, compared and recorded as any input is, and its factors give
 * only labels. */
#include "io/spec/input_file.h"

#include "io/spec/input_key.h"

#include <ctype.h>
#include <string.h>

enum { MAX_FILES = 1000, LONGEST_LABEL = 160 };

struct listing {
    struct study *study;
    const struct node *inputs;
    const char *input;
    int index;
    struct input_files *list;
    const char **labels; /* of each file */
    struct error *err;
};

static int label_of(const struct listing *listing, const struct node *node, const char **label)
{
    const struct node *file = node, *given = node_child(node, "label"), *dataset = node_child(node, "dataset");
    int rc = node->kind == NODE_TABLE ? node_require(node, "file", &file, listing->err)
                                      : node_expect(node, NODE_VALUE, listing->err);
    if (rc || (rc = node_expect(given, NODE_VALUE, listing->err)) ||
        (rc = node_expect(dataset, NODE_VALUE, listing->err)))
        return rc;
    *label = given     ? given->text
             : dataset ? arena_printf(&listing->study->arena, "%s:%s", file->text, dataset->text)
                       : file->text;
    bool is_plain = **label && strlen(*label) <= LONGEST_LABEL;
    for (const char *at = *label; *at; at++)
        is_plain &= *at != '|' && !iscntrl((unsigned char)*at);
    if (is_plain)
        return 0;
    return error_at(
        listing->err, node->place,
        "a file's label needs 1 to %d characters, and no |; give one as in { file = \"...\", label = \"town\" }",
        LONGEST_LABEL);
}

/* A bare name stands for the file in [inputs] that has it as a label, if there is one. */
static int resolve(const struct listing *listing, const char *label, const struct node **node)
{
    const struct node *listed =
        node_child(listing->inputs, spec_input_key(listing->input, label, &listing->study->arena));
    const struct node *usual = node_child(listing->inputs, listing->input);
    const char *usual_label = "";
    int rc = usual ? label_of(listing, usual, &usual_label) : 0;
    if ((*node)->kind == NODE_VALUE)
        *node = listed ? listed : strcmp(usual_label, label) == 0 ? usual : *node;
    return rc;
}

static int find_level(struct listing *listing, const struct node *given, double *level)
{
    struct input_files *list = listing->list;
    const struct node *node = given;
    const char *label;
    int rc = label_of(listing, node, &label);
    if (rc || (rc = resolve(listing, label, &node)))
        return rc;
    const char *key = spec_input_key(listing->input, label, &listing->study->arena);
    int at = 0;
    while (at < list->count && strcmp(list->files[at].name, key) != 0)
        at++;
    *level = at;
    if (at == MAX_FILES)
        return error_at(listing->err, given->place, "an input may have at most %d files", MAX_FILES);
    if (at == list->count) {
        listing->labels[at] = label;
        list->files[list->count++] = (struct input_file){.index = listing->index, .node = node, .name = key};
        return 0;
    }
    const struct node *earlier = list->files[at].node, *file = node->count == 1 ? node->first : node;
    if (strcmp(listing->labels[at], label) == 0 &&
        (node_equals(earlier, node) || node_equals(earlier, file) || given->kind == NODE_VALUE))
        return 0;
    return error_at(listing->err, given->place,
                    "two files of %s would both be labelled %s; give one another label, with the key label",
                    listing->input, label);
}

static int number_files(struct listing *listing, struct factor *factor)
{
    double *levels = arena_zeroed(&listing->study->arena, factor->levels, sizeof *levels), *next = levels;
    for (const struct node *node = factor->files->first; node; node = node->next) {
        int rc = find_level(listing, node, next++);
        if (rc)
            return rc;
    }
    factor_from_list(factor, levels, factor->levels);
    return 0;
}

/* For the configs that no factor gives a file. */
static int add_usual_file(struct listing *listing, const struct block *block, struct column *column)
{
    const struct node *usual = node_child(listing->inputs, listing->input);
    if (!usual)
        return error_at(listing->err, block->place,
                        "%s is a factor, so every config needs a file for it; give this block's under [inputs], or run "
                        "this block as a study of its own",
                        listing->input);
    int rc = find_level(listing, usual, &column->fixed);
    if (rc == 0) {
        listing->list->files[(int)column->fixed].name = listing->input;
        listing->list->files[(int)column->fixed].label = listing->labels[(int)column->fixed];
    }
    return rc;
}

static int list_factors(struct listing *listing)
{
    struct study *study = listing->study;
    struct plan *plan = &study->plan;
    struct input_files *list = listing->list;
    struct column *column = &plan->columns[list->column];
    const struct block *without = NULL;
    int rc = 0;
    list->files = arena_zeroed(&study->arena, MAX_FILES, sizeof *list->files);
    listing->labels = arena_zeroed(&study->arena, MAX_FILES, sizeof *listing->labels);
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        without = !without && plan_block_uses_fixed(block, list->column) ? block : without;
        for (struct factor *factor = block->factors; factor < block->factors + block->factor_count && rc == 0; factor++)
            rc = factor->column == list->column ? number_files(listing, factor) : 0;
    }
    if (rc || (without && (rc = add_usual_file(listing, without, column))))
        return rc;
    const struct node *usual = node_child(listing->inputs, listing->input);
    struct text labels = {0};
    for (int at = 0; at < list->count; at++) {
        text_printf(&labels, "%s%s", at ? "|" : "", listing->labels[at]);
        usual = list->files[at].node == usual ? NULL : usual;
    }
    column->param.labels = arena_printf(&study->arena, "%s", text_string(&labels));
    text_free(&labels);
    if (usual && !without)
        text_printf(&study->warnings, "%s is varied, so the file that [inputs] gives it is never used\n",
                    listing->input);
    return 0;
}

int input_files_list(const struct node *root, int index, struct study *study, struct input_files *list,
                     struct error *err)
{
    const struct plan *plan = &study->plan;
    const struct node *inputs = node_child(root, "inputs");
    const char *name = input_name(&study->model->schema, index);
    int first = plan_column_count(plan) - plan->input_count;
    int column = names_find(NAMES(plan->columns + first, plan->input_count),
                            arena_printf(&study->arena, INPUT_PREFIX "%s", name));
    *list = (struct input_files){.column = column < 0 ? -1 : first + column};
    if (column >= 0)
        return list_factors(&(struct listing){
            .study = study, .inputs = inputs, .input = name, .index = index, .list = list, .err = err});
    list->files = arena_zeroed(&study->arena, 1, sizeof *list->files);
    *list->files = (struct input_file){.index = index, .node = node_child(inputs, name), .name = name};
    list->count = list->files->node != NULL;
    return 0;
}

static bool block_has(const struct plan *plan, const struct block *block, int column, int level)
{
    const struct factor *factor = plan_find_factor(block, column);
    bool has = column < 0 || (plan_block_uses_fixed(block, column) && plan->columns[column].fixed == level);
    for (uint64_t at = 0; factor && at < factor->levels; at++)
        has |= factor->values[at] == level;
    return has;
}

bool input_files_meet(const struct plan *plan, const struct input_files *a, int a_level, const struct input_files *b,
                      int b_level)
{
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        const struct factor *first = plan_find_factor(block, a->column), *second = plan_find_factor(block, b->column);
        bool is_paired = first && second && block->design->is_zip && first->levels == second->levels;
        for (uint64_t at = 0; is_paired && at < first->levels; at++)
            if (first->values[at] == a_level && second->values[at] == b_level)
                return true;
        if (!is_paired && block_has(plan, block, a->column, a_level) && block_has(plan, block, b->column, b_level))
            return true;
    }
    return false;
}
