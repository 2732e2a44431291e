#include "io/inputs/file_keys.h"

#include "base/number.h"
#include "common/limits.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum { LISTS = 3, ANSWERS = 9 };

static const char *const list_keys[LISTS] = {"missing", "not_missing", "ignore"};
static const char *const answer_keys[ANSWERS] = {"header", "index", "digits",   "named",   "simplify",
                                                 "pad",    "trim",  "in_order", "comments"};
static const char *const answer_words[] = {"false", "true"};

/* One value stands for a list of one, which is all that an option can give. */
static int read_list(const struct node *node, struct arena *arena, struct names *list, struct error *err)
{
    if (!node)
        return 0;
    const char **items = arena_zeroed(arena, (size_t)node->count + 1, sizeof *items);
    *list = NAMES(items, 0);
    bool is_array = node->kind == NODE_ARRAY;
    for (const struct node *item = is_array ? node->first : node; item; item = is_array ? item->next : NULL) {
        int rc = node_expect(item, NODE_VALUE, err);
        if (rc)
            return rc;
        items[list->count++] = item->text;
    }
    return 0;
}

int file_keys_read(const struct node *table, struct arena *arena, struct file_keys *keys, struct error *err)
{
    struct names *lists[LISTS] = {&keys->missing, &keys->not_missing, &keys->ignore};
    enum answer *answers[ANSWERS] = {&keys->header, &keys->index, &keys->digits,   &keys->named,   &keys->simplify,
                                     &keys->pad,    &keys->trim,  &keys->in_order, &keys->comments};
    const struct node *nodata = node_child(table, "nodata"), *first_node = node_child(table, "first_node");
    const struct node *dataset = node_child(table, "dataset");
    int rc = node_expect(dataset, NODE_VALUE, err);
    keys->dataset = dataset ? dataset->text : NULL;
    for (int at = 0; at < LISTS && rc == 0; at++)
        rc = read_list(node_child(table, list_keys[at]), arena, lists[at], err);
    for (int at = 0; at < ANSWERS && rc == 0; at++) {
        int word = -1;
        rc = node_choice(node_child(table, answer_keys[at]), NAMES_OF(answer_words), &word, err);
        *answers[at] = word < 0 ? UNSAID : word ? SAID_YES : SAID_NO;
    }
    keys->has_nodata = nodata != NULL;
    keys->has_first_node = first_node != NULL;
    if (rc || (rc = node_real(nodata, -DBL_MAX, DBL_MAX, &keys->nodata, err)))
        return rc;
    return node_count(first_node, 0, MAX_MEMBERS, &keys->first_node, err);
}

enum hash_rule file_keys_hash_rule(const struct file_keys *keys)
{
    if (keys->comments != UNSAID)
        return keys->comments == SAID_YES ? HASH_IS_COMMENT : HASH_IS_ROW;
    return keys->is_recorded ? HASH_LENIENTLY : HASH_BY_EVIDENCE;
}

/* TOML would write a number back in its own way, so only one that is in that form goes without quotes. */
static void write_item(const char *item, struct text *out)
{
    double value;
    bool is_bare = number_parse(item, &value) && value != 0 && strcmp(number_text(value).text, item) == 0;
    (is_bare ? text_puts : text_quote)(out, item);
}

void file_keys_write(const struct file_keys *keys, struct text *out)
{
    const struct names lists[LISTS] = {keys->missing, keys->not_missing, keys->ignore};
    const enum answer answers[ANSWERS] = {keys->header, keys->index, keys->digits,   keys->named,   keys->simplify,
                                          keys->pad,    keys->trim,  keys->in_order, keys->comments};
    if (keys->dataset) {
        text_puts(out, ", dataset = ");
        text_quote(out, keys->dataset);
    }
    if (keys->has_nodata)
        text_printf(out, ", nodata = %s", number_text(keys->nodata + 0.0).text);
    if (keys->has_first_node)
        text_printf(out, ", first_node = %" PRIu64, keys->first_node);
    for (int at = 0; at < LISTS; at++) {
        if (!lists[at].first)
            continue;
        text_printf(out, ", %s = [", list_keys[at]);
        for (int item = 0; item < lists[at].count; item++) {
            text_puts(out, item ? ", " : "");
            write_item(names_at(lists[at], item), out);
        }
        text_puts(out, "]");
    }
    for (int at = 0; at < ANSWERS; at++)
        if (answers[at] != UNSAID)
            text_printf(out, ", %s = %s", answer_keys[at], answer_words[answers[at] == SAID_YES]);
}
