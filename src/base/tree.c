#include "base/tree.h"

#include "base/number.h"

#include <inttypes.h>
#include <string.h>

struct node *node_add(struct arena *arena, struct node *parent, enum node_kind kind, const char *key, const char *text,
                      struct place place)
{
    struct node *node = arena_zeroed(arena, 1, sizeof *node);
    node->kind = kind;
    node->key = key ? arena_printf(arena, "%s", key) : parent ? parent->key : "the spec";
    node->text = text ? arena_printf(arena, "%s", text) : "";
    node->place = place;
    if (parent) {
        *(parent->last ? &parent->last->next : &parent->first) = node;
        parent->last = node;
        parent->count++;
    }
    return node;
}

struct node *node_copy(struct arena *arena, struct node *parent, const struct node *node)
{
    struct node *copy = node_add(arena, parent, node->kind, node->key, node->text, node->place);
    copy->spelling = node->spelling;
    copy->last_line = node->last_line;
    for (const struct node *child = node->first; child; child = child->next)
        node_copy(arena, copy, child);
    return copy;
}

struct node *node_child(const struct node *table, const char *key)
{
    for (struct node *child = table ? table->first : NULL; child; child = child->next)
        if (strcmp(child->key, key) == 0)
            return child;
    return NULL;
}

int node_expect(const struct node *node, enum node_kind kind, struct error *err)
{
    static const char *const kinds[] = {"a single value", "a table", "a list"};
    if (!node || node->kind == kind)
        return 0;
    if (kind == NODE_ARRAY && node->kind == NODE_TABLE)
        return error_at(err, node->place, "%s must be a list of tables: write [[%s]], or %s = [{ ... }]", node->key,
                        node->key, node->key);
    return error_at(err, node->place, "%s must be %s, not %s", node->key, kinds[kind], kinds[node->kind]);
}

int node_expect_keys(const struct node *node, struct names keys, struct error *err)
{
    int rc = node_expect(node, NODE_TABLE, err), index;
    for (const struct node *child = node ? node->first : NULL; child && rc == 0; child = child->next)
        rc = names_require(keys, child->key, "key", child->place, &index, err);
    return rc;
}

int node_count(const struct node *node, uint64_t min, uint64_t max, uint64_t *count, struct error *err)
{
    int rc = node_expect(node, NODE_VALUE, err);
    if (rc || !node)
        return rc;
    if (!number_parse_count(node->text, count) || *count < min || *count > max)
        return error_at(err, node->place, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%.80s'",
                        node->key, min, max, node->text);
    return 0;
}

int node_real(const struct node *node, double min, double max, double *real, struct error *err)
{
    int rc = node_expect(node, NODE_VALUE, err);
    if (rc || !node)
        return rc;
    if (!number_parse(node->text, real))
        return error_at(err, node->place, "%s must be a finite number, not '%.80s'", node->key, node->text);
    if (*real < min || *real > max)
        return error_at(err, node->place, "%s must be at %s %s, not %.80s", node->key, *real < min ? "least" : "most",
                        number_text(*real < min ? min : max).text, node->text);
    return 0;
}

int node_choice(const struct node *node, struct names choices, int *index, struct error *err)
{
    int rc = node_expect(node, NODE_VALUE, err);
    return rc || !node ? rc : names_require(choices, node->text, node->key, node->place, index, err);
}

int node_refuse_dotted(const struct node *table, struct error *err)
{
    return error_at(err, table->place, "a name that has a dot needs quotes, as in \"%.80s.%.80s\"", table->key,
                    table->first->key);
}

int node_require(const struct node *table, const char *key, const struct node **value, struct error *err)
{
    *value = node_child(table, key);
    if (!*value)
        return error_at(err, table->place, "%s needs the key '%s'", table->key, key);
    return node_expect(*value, NODE_VALUE, err);
}

bool node_equals(const struct node *a, const struct node *b)
{
    if (!a || !b || a->kind != b->kind || a->count != b->count)
        return false;
    if (a->kind == NODE_VALUE)
        return strcmp(a->text, b->text) == 0;
    for (a = a->first, b = b->first; a; a = a->next, b = b->next)
        if (strcmp(a->key, b->key) != 0 || !node_equals(a, b))
            return false;
    return true;
}
