/* A document of tables, arrays and values, each knowing where the user wrote it.
 * Spec files and command lines both become one, so a single reader checks them. Values stay as text. */
#ifndef BASE_TREE_H
#define BASE_TREE_H

#include "base/alloc.h"
#include "base/names.h"

#include <stdbool.h>
#include <stdint.h>

enum node_kind { NODE_VALUE, NODE_TABLE, NODE_ARRAY };

/* What is known of a value's type, from how it was written. A plain one is a whole number, a truth or a date. */
enum spelling { SPELLED_IN_AN_OPTION, SPELLED_PLAINLY, SPELLED_AS_REAL, SPELLED_AS_TEXT };

struct node {
    enum node_kind kind;
    const char *key;  /* an array's items carry the array's */
    const char *text; /* of a value */
    enum spelling spelling;
    struct place place;
    int last_line; /* of a value that spans several */
    struct node *first, *last, *next;
    int count;
};

/* Add a node to `parent`, or make a root if that is NULL. `key` and `text` are copied, and either may be NULL. */
struct node *node_add(struct arena *arena, struct node *parent, enum node_kind kind, const char *key, const char *text,
                      struct place place);

/* The same for a copy of a node, with all that is below it. */
struct node *node_copy(struct arena *arena, struct node *parent, const struct node *node);

/* NULL if the table is NULL or lacks the key. */
struct node *node_child(const struct node *table, const char *key);

/* False if either is NULL. TOML's parser spells each number in one way, and sorts each table's keys. */
bool node_equals(const struct node *a, const struct node *b);

/* Each of these passes a NULL node, and then leaves its output alone. */
int node_expect(const struct node *node, enum node_kind kind, struct error *err);
/* A table with none but these keys. */
int node_expect_keys(const struct node *node, struct names keys, struct error *err);
int node_count(const struct node *node, uint64_t min, uint64_t max, uint64_t *count, struct error *err);
/* A number from `min` to `max`. */
int node_real(const struct node *node, double min, double max, double *real, struct error *err);
int node_choice(const struct node *node, struct names choices, int *index, struct error *err);

/* Say that a table with a child is what TOML makes of a name that has a dot and no quotes. Always fails. */
int node_refuse_dotted(const struct node *table, struct error *err);

/* Find a value that must be there. */
int node_require(const struct node *table, const char *key, const struct node **value, struct error *err);

#endif
