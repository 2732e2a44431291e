#include "io/spec/diff.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/toml_tree.h"
#include "io/spec/input_key.h"
#include "io/spec/worker_name.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN = 160, SHOWN_BEFORE = 60 };

struct comparison {
    const char *texts[2], *whose;
    bool is_search, is_of_runs;
    struct arena arena;
    struct spec_diff diff;
    int line; /* of the change in `diff` */
};

/* The same key in both specs. One of them may lack it. */
struct pair {
    const char *table; /* such as "run" or "run.stop", or empty at the top */
    bool table_repeats;
    const char *key;
    const struct node *kept, *given;
};

__attribute__((format(printf, 4, 5))) static void record(struct comparison *comparison, const struct pair *pair,
                                                         enum spec_relation relation, const char *format, ...)
{
    int line = (pair->kept ? pair->kept : pair->given)->place.line;
    struct spec_diff *diff = &comparison->diff;
    if (relation < diff->relation || (relation == diff->relation && line >= comparison->line))
        return;
    diff->relation = relation;
    comparison->line = line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diff->change, sizeof diff->change, format, arguments);
    va_end(arguments);
}

static void write_node(const struct node *node, bool with_key, struct text *out)
{
    double number;
    if (with_key) {
        text_toml_key(out, node->key);
        text_puts(out, " = ");
    }
    if (node->kind != NODE_VALUE) {
        text_puts(out, node->kind == NODE_TABLE ? "{ " : "[");
        for (const struct node *child = node->first; child; child = child->next) {
            write_node(child, node->kind == NODE_TABLE, out);
            text_puts(out, child->next ? ", " : "");
        }
        text_puts(out, node->kind == NODE_TABLE ? " }" : "]");
    } else if (number_parse(node->text, &number) || strcmp(node->text, "true") == 0 ||
               strcmp(node->text, "false") == 0) {
        text_puts(out, node->text);
    } else {
        text_quote(out, node->text);
    }
}

static const char *excerpt(struct arena *arena, const struct text *text, size_t from)
{
    char shown[SHOWN];
    text_fit(shown, sizeof shown, text_string(text) + from);
    return text->length ? arena_printf(arena, "'%s'", shown) : "nothing";
}

/* Show both values, from their start or a little before they part. */
static void record_values(struct comparison *comparison, const struct pair *pair, enum spec_relation relation)
{
    struct arena *arena = &comparison->arena;
    struct text kept = {0}, given = {0};
    if (pair->kept)
        write_node(pair->kept, true, &kept);
    if (pair->given)
        write_node(pair->given, true, &given);
    size_t same = 0;
    while (same < smaller(kept.length, given.length) && kept.chars[same] == given.chars[same])
        same++;
    size_t from = same > SHOWN_BEFORE ? same - SHOWN_BEFORE : 0;
    while (from && !text_character_length(kept.chars + from))
        from--;
    const char *under =
        arena_printf(arena, pair->table_repeats ? "under [[%.100s]], " : "under [%.100s], ", pair->table);
    record(comparison, pair, relation, "%swhere it has %s, %s has %s", *pair->table ? under : "",
           excerpt(arena, &kept, from), comparison->whose, excerpt(arena, &given, from));
    text_free(&kept);
    text_free(&given);
}

/* Each of the rules below returns false to leave a pair to the plain comparison. */

static bool is_c_file(const char *model)
{
    return strchr(model, '.') && !worker_is_named(model);
}

/* A model's file is compared by its rule, and not by its name. */
static bool compare_model(struct comparison *comparison, const struct pair *pair)
{
    (void)comparison;
    return pair->kept && pair->given && is_c_file(pair->kept->text) && is_c_file(pair->given->text);
}

/* A new block that leaves a parameter fixed brings its value into [set], where the old blocks had no use for one. */
static bool compare_setting(struct comparison *comparison, const struct pair *pair)
{
    if (!pair->kept) {
        record_values(comparison, pair, SPEC_GROWN);
    } else if (!pair->given) {
        struct text setting = {0};
        write_node(pair->kept, true, &setting);
        record(comparison, pair, SPEC_OTHER,
               "it sets %s, which %s varies (to add a block to a spec with none, put an empty [[block]] first)",
               excerpt(&comparison->arena, &setting, 0), comparison->whose);
        text_free(&setting);
    }
    return !pair->kept || !pair->given;
}

/* The size and hash of what was read stand in a comment, where they do not keep the spec from being run again. */
static const char *input_fingerprint(const char *text, const struct node *input, struct arena *arena)
{
    for (int line = 1; line < input->place.line && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    size_t length = strcspn(text, "\n");
    const char *comment = memrchr(text, '#', length);
    return comment ? arena_printf(arena, "%.*s", (int)(text + length - comment), comment) : NULL;
}

/* Whatever keys it took to read the file. The files of a factor have a dot in their keys, and a new block may bring
 * more. Which config has which is compared with the blocks. */
static bool compare_input(struct comparison *comparison, const struct pair *pair)
{
    if ((!pair->kept || !pair->given) && strchr(pair->key, '.'))
        return true;
    if (!pair->kept || !pair->given)
        return false;
    const char *kept = input_fingerprint(comparison->texts[0], pair->kept, &comparison->arena);
    const char *given = input_fingerprint(comparison->texts[1], pair->given, &comparison->arena);
    if (!kept || !given || strcmp(kept, given) != 0)
        record(comparison, pair, SPEC_OTHER, "the input %.100s differs", pair->key);
    return true;
}

/* Its default and range do not count. The values that were used are elsewhere in the spec. */
static bool compare_command_param(struct comparison *comparison, const struct pair *pair)
{
    const struct node *kept = node_child(pair->kept, "choices"), *given = node_child(pair->given, "choices");
    if (!node_equals(node_child(pair->kept, "type"), node_child(pair->given, "type")) ||
        ((kept || given) && !node_equals(kept, given)))
        record_values(comparison, pair, SPEC_OTHER);
    return true;
}

static bool compare_count(struct comparison *comparison, const struct pair *pair)
{
    uint64_t kept, given;
    if (!pair->kept || !pair->given || !number_parse_count(pair->kept->text, &kept) ||
        !number_parse_count(pair->given->text, &given) || given <= kept)
        return false;
    record_values(comparison, pair, SPEC_GROWN);
    return true;
}

/* A search has acted on the replicates that it had. */
static bool compare_replicates(struct comparison *comparison, const struct pair *pair)
{
    return !comparison->is_search && compare_count(comparison, pair);
}

static bool compare_observed(struct comparison *comparison, const struct pair *pair)
{
    if (pair->kept && pair->given)
        return false;
    record(comparison, pair, SPEC_OTHER, "%s has %s [observed] table", comparison->whose,
           pair->given ? "added an" : "no");
    return true;
}

/* No run depends on it, but the file must be made again. */
static bool compare_analysis(struct comparison *comparison, const struct pair *pair)
{
    if (!node_equals(pair->kept, pair->given))
        record_values(comparison, pair, SPEC_GROWN);
    return true;
}

static bool are_equal_rows(const char *kept, const char *given)
{
    for (char *kept_end, *given_end;; kept = kept_end + 1, given = given_end + 1) {
        double a = strtod(kept, &kept_end), b = strtod(given, &given_end);
        if (*kept_end != *given_end || !(a == b || (isnan(a) && isnan(b))))
            return false;
        if (*kept_end != ',')
            return !*kept_end;
    }
}

/* The headings follow from `match`, which is compared for itself. */
static bool compare_observed_rows(struct comparison *comparison, const struct pair *pair)
{
    if (!pair->kept || !pair->given)
        return false;
    char *kept_rest = arena_printf(&comparison->arena, "%s", pair->kept->text);
    char *given_rest = arena_printf(&comparison->arena, "%s", pair->given->text);
    const char *kept, *given, *whose = comparison->whose;
    strtok_r(kept_rest, "\n", &kept_rest);
    strtok_r(given_rest, "\n", &given_rest);
    do {
        kept = strtok_r(NULL, "\n", &kept_rest);
        given = strtok_r(NULL, "\n", &given_rest);
    } while (kept && given && are_equal_rows(kept, given));
    if (kept && given)
        record(comparison, pair, SPEC_OTHER, "the observed data differ: where it has the row '%.120s', %s has '%.120s'",
               kept, whose, given);
    else if (kept || given)
        record(comparison, pair, SPEC_OTHER, "the observed data differ: %s %s the row '%.120s'", whose,
               kept ? "lacks" : "adds", kept ? kept : given);
    return true;
}

static bool pass_over(struct comparison *comparison, const struct pair *pair)
{
    (void)comparison;
    (void)pair;
    return true;
}

static void compare_tables(struct comparison *comparison, struct pair tables);

/* [[action]] and [[block]]. Only blocks may be added, and only at the end. */
static bool compare_repeated(struct comparison *comparison, const struct pair *pair)
{
    struct pair items = {pair->key, true, NULL, pair->kept ? pair->kept->first : NULL,
                         pair->given ? pair->given->first : NULL};
    for (; items.kept && items.given; items.kept = items.kept->next, items.given = items.given->next)
        compare_tables(comparison, items);
    if (items.kept || items.given)
        record(comparison, &items, items.given && strcmp(pair->key, "block") == 0 ? SPEC_GROWN : SPEC_OTHER,
               "%s has %s %ss", comparison->whose, items.given ? "more" : "fewer", pair->key);
    return true;
}

/* A choice reaches a program as its label, so the list may change. */
static bool compare_param_type(struct comparison *comparison, const struct pair *pair)
{
    if (!node_equals(node_child(pair->kept, "type"), node_child(pair->given, "type")))
        record_values(comparison, pair, SPEC_OTHER);
    return true;
}

static bool compare_kept_files(struct comparison *comparison, const struct pair *pair)
{
    if (pair->given && !node_equals(pair->kept, pair->given))
        record_values(comparison, pair, SPEC_OTHER);
    return true;
}

/* Which parameters an action sets, but not to what. */
static bool compare_set_params(struct comparison *comparison, const struct pair *pair)
{
    if (!pair->kept || !pair->given)
        return false;
    bool is_same = pair->kept->count == pair->given->count;
    for (const struct node *kept = pair->kept->first; kept; kept = kept->next)
        is_same &= node_child(pair->given, kept->key) != NULL;
    return is_same && pass_over(comparison, pair);
}

struct rule {
    const char *table, *key; /* NULL for every key */
    bool (*compare)(struct comparison *comparison, const struct pair *pair);
};

/* For spec_diff_of_runs(), ahead of the rules below. These keys choose the runs, give a config its values, or say what
 * is kept of the samples. */
static const struct rule rules_of_runs[] = {
    {"", "block", pass_over},
    {"", "search", pass_over},
    {"", "constraints", pass_over},
    {"", "derive", pass_over},
    {"", "adaptive", pass_over},
    {"", "compare", pass_over},
    {"set", NULL, pass_over},
    {"inputs", NULL, pass_over},
    {"action", "tick", pass_over},
    {"action", "set", compare_set_params},
    {"run", "replicates", pass_over},
    {"measure", "reducers", pass_over},
    {"measure", "series_every", pass_over},
    {"measure", "snapshots", pass_over},
    {"command.params", NULL, compare_param_type},
    {"command", "keep", compare_kept_files},
    {"worker.params", NULL, compare_param_type},
    {"worker", "keep", compare_kept_files},
};

/* Every other key must have the same value in both. A key that a later release adds must be left out of the resolved
 * spec while it has its default, or have a rule here, since older files lack it. */
static const struct rule rules[] = {
    {"", "model", compare_model},
    {"", "observed", compare_observed},
    {"", "compare", compare_analysis},
    {"block", "over_time", compare_analysis},
    {"", "action", compare_repeated},
    {"", "block", compare_repeated},
    {"set", NULL, compare_setting},
    {"inputs", NULL, compare_input},
    {"command.params", NULL, compare_command_param},
    {"command", "keep", pass_over}, /* none of these changes a result */
    {"command", "retries", pass_over},
    {"command", "stop_after_failures", pass_over},
    {"command", "launcher", pass_over},
    {"command", "checkpoint", pass_over},
    {"worker.params", NULL, compare_command_param},
    {"worker", "keep", pass_over},
    {"worker", "retries", pass_over},
    {"worker", "stop_after_failures", pass_over},
    {"run", "replicates", compare_replicates},
    {"search", "max_evaluations", compare_count},
    {"observed", "table_text", compare_observed_rows},
    {"observed", "missing", pass_over}, /* it follows from the data */
};

static bool is_settled_by(const struct rule *list, int count, struct comparison *comparison, const struct pair *pair)
{
    for (const struct rule *rule = list; rule < list + count; rule++)
        if (strcmp(rule->table, pair->table) == 0 && (!rule->key || strcmp(rule->key, pair->key) == 0) &&
            rule->compare(comparison, pair))
            return true;
    return false;
}

static void compare_pair(struct comparison *comparison, const struct pair *pair)
{
    if ((comparison->is_of_runs && is_settled_by(rules_of_runs, COUNT_OF(rules_of_runs), comparison, pair)) ||
        is_settled_by(rules, COUNT_OF(rules), comparison, pair))
        return;
    if (pair->kept && pair->given && pair->kept->kind == NODE_TABLE && pair->given->kind == NODE_TABLE) {
        const char *name = arena_printf(&comparison->arena, "%s%s%s", pair->table, *pair->table ? "." : "", pair->key);
        compare_tables(comparison, (struct pair){.table = name, .kept = pair->kept, .given = pair->given});
    } else if (!node_equals(pair->kept, pair->given)) {
        record_values(comparison, pair, SPEC_OTHER);
    }
}

/* `tables` has their own name as its `table`, and no key. */
static void compare_tables(struct comparison *comparison, struct pair tables)
{
    for (const struct node *kept = tables.kept->first; kept; kept = kept->next)
        compare_pair(comparison, &(struct pair){tables.table, tables.table_repeats, kept->key, kept,
                                                node_child(tables.given, kept->key)});
    for (const struct node *given = tables.given->first; given; given = given->next)
        if (!node_child(tables.kept, given->key))
            compare_pair(comparison, &(struct pair){tables.table, tables.table_repeats, given->key, NULL, given});
}

static struct spec_diff compare_specs(const char *kept, const char *given, const char *whose, bool is_of_runs)
{
    struct comparison comparison = {.texts = {kept, given}, .whose = whose, .is_of_runs = is_of_runs};
    struct node *kept_root, *given_root;
    struct error err;
    if (toml_tree_parse(kept, "its spec", &comparison.arena, &kept_root, &err) ||
        toml_tree_parse(given, "the other spec", &comparison.arena, &given_root, &err)) {
        comparison.diff.relation = SPEC_OTHER;
        text_fit(comparison.diff.change, sizeof comparison.diff.change, err.text);
    } else {
        comparison.is_search = node_child(kept_root, "search") != NULL;
        compare_tables(&comparison, (struct pair){.table = "", .kept = kept_root, .given = given_root});
    }
    arena_free(&comparison.arena);
    return comparison.diff;
}

struct spec_diff spec_diff_of(const char *kept, const char *given, const char *whose)
{
    return compare_specs(kept, given, whose, false);
}

struct spec_diff spec_diff_of_runs(const char *kept, const char *given, const char *whose)
{
    return compare_specs(kept, given, whose, true);
}

/* The file that [inputs] gives an input has the input's own name as its key, whatever its label. */
void spec_hash_input_files(const char *spec, const char *input, const char *const *labels, int count, uint64_t *hashes)
{
    struct arena arena = {0};
    struct node *root = NULL;
    struct error unused;
    const struct node *inputs = toml_tree_parse(spec, "", &arena, &root, &unused) ? NULL : node_child(root, "inputs");
    for (int at = 0; at < count; at++) {
        const struct node *file = labels[at] ? node_child(inputs, spec_input_key(input, labels[at], &arena)) : NULL;
        file = file ? file : node_child(inputs, input);
        const char *fingerprint = file ? input_fingerprint(spec, file, &arena) : "";
        fingerprint = fingerprint ? fingerprint : spec;
        hashes[at] = hash_bytes(0, fingerprint, strlen(fingerprint));
    }
    arena_free(&arena);
}
