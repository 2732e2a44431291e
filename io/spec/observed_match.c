/* [observed.match]: which column of the data each stat is compared with, and how. */
#include "io/spec/observed_table.h"

#include "io/spec/spec.h"

#include <math.h>
#include <string.h>

static const char *const match_keys[] = {"column", "weight", "of", "sd", "dispersion"};

struct match {
    const char *heading, *spread_heading;
    struct observed_column column;
};

static int read_positive(const struct node *node, double most, double *value, struct error *err)
{
    int rc = node_real(node, -INFINITY, most, value, err);
    if (rc == 0 && node && *value <= 0)
        return error_at(err, node->place, "%s must be above 0, not %.80s", node->key, node->text);
    return rc;
}

static int read_spread(const struct node *node, const struct distance_form *form, struct match *match,
                       struct error *err)
{
    const struct node *sd = node_child(node, "sd"), *dispersion = node_child(node, "dispersion");
    const char *key = form->spread_key ? form->spread_key : "";
    if (sd && strcmp(key, sd->key) != 0)
        return error_at(err, sd->place, "sd needs distance = \"normal\" or \"log_normal\", and the distance is %s",
                        form->name);
    if (dispersion && strcmp(key, dispersion->key) != 0)
        return error_at(err, dispersion->place,
                        "dispersion needs distance = \"negative_binomial\", and the distance is %s", form->name);
    const struct node *spread = sd ? sd : dispersion;
    if (!spread && *key)
        return error_at(err, node->place,
                        "the distance %s needs the %s of %.80s, as a number or a column, as in { column = \"%.80s\", "
                        "%s = 2 }",
                        form->name, key, node->key, match->heading, key);
    if (!spread || spread->spelling != SPELLED_AS_TEXT)
        return read_positive(spread, sd ? INFINITY : MAX_DISPERSION, &match->column.spread, err);
    match->spread_heading = spread->text;
    match->column.spread = NAN;
    return 0;
}

/* `node` is a heading, or a table with one. `heading` is the one for this element. */
static int read_match(const struct node *node, const struct node *heading, const struct distance_form *form,
                      struct match *match, struct error *err)
{
    static const char *const quantities[] = {"value", "change"};
    int is_change = 0, rc = node_expect(heading, NODE_VALUE, err);
    if (rc)
        return rc;
    match->heading = heading->text;
    match->column.rule.weight = 1;
    if ((rc = read_positive(node_child(node, "weight"), INFINITY, &match->column.rule.weight, err)) ||
        (rc = node_choice(node_child(node, "of"), NAMES_OF(quantities), &is_change, err)))
        return rc;
    match->column.rule.is_change = (uint32_t)is_change;
    return read_spread(node, form, match, err);
}

static int find_headings(const struct node *node, const struct node **headings, struct error *err)
{
    *headings = node;
    if (node->kind != NODE_TABLE)
        return 0;
    int rc = node_expect_keys(node, NAMES_OF(match_keys), err);
    if (rc == 0 && !(*headings = node_child(node, "column")))
        return error_at(err, node->place, "%.80s needs the column of the data, as in { column = \"cases\" }",
                        node->key);
    return rc;
}

/* A whole vector takes a list, with a heading or a table for each element, or a table with a list of headings. */
static int read_stat(const struct node *node, struct study *study, struct match *by_stat, struct error *err)
{
    struct stat_range stats;
    const struct node *headings;
    if (node->kind == NODE_TABLE && node->first && !node_child(node, "column") &&
        names_find(NAMES_OF(match_keys), node->first->key) < 0 &&
        spec_find_stats(study, node->key, node->place, &stats, err))
        return error_at(err, node->place, "a stat whose name has a dot needs quotes, as in \"%.80s.%.80s\"", node->key,
                        node->first->key);
    int rc = spec_find_stats(study, node->key, node->place, &stats, err);
    if (rc || (rc = find_headings(node, &headings, err)))
        return rc;
    const struct measured_stat *first = &study->measure.stats[stats.first];
    if (stats.is_vector && (headings->kind != NODE_ARRAY || headings->count != stats.count))
        return error_at(err, node->place,
                        "%s has %d elements, so it needs a list of %d columns; or match one element, as in \"%s\" = "
                        "\"COLUMN\"",
                        node->key, stats.count, stats.count, first->name);
    const struct node *item = stats.is_vector ? headings->first : headings;
    for (int at = 0; at < stats.count && rc == 0; at++, item = item->next) {
        const struct node *owner = node->kind == NODE_ARRAY && stats.is_vector ? item : node, *heading = item;
        if (by_stat[stats.first + at].heading)
            return error_at(err, node->place, "%s is matched twice; keep one", first[at].name);
        if (owner == node || (rc = find_headings(item, &heading, err)) == 0)
            rc = read_match(owner, heading, study->measure.observed.form, &by_stat[stats.first + at], err);
    }
    return rc;
}

int observed_match_read(const struct node *table, struct study *study, struct observed_options *options,
                        struct error *err)
{
    const struct node *matches = node_child(table, "match");
    struct observed *observed = &study->measure.observed;
    if (!matches || matches->kind != NODE_TABLE || !matches->first)
        return error_at(err, (matches ? matches : table)->place,
                        "[observed] needs a column for at least one stat, as in match = { Infected = \"cases\" }");
    struct match *by_stat = arena_zeroed(&study->arena, (size_t)study->measure.stat_count, sizeof *by_stat);
    for (const struct node *node = matches->first; node; node = node->next) {
        int rc = read_stat(node, study, by_stat, err);
        if (rc)
            return rc;
    }
    observed->columns = arena_zeroed(&study->arena, (size_t)study->measure.stat_count, sizeof *observed->columns);
    for (int stat = 0; stat < study->measure.stat_count; stat++) {
        if (by_stat[stat].heading) {
            by_stat[stat].column.rule.stat = stat;
            options->headings[observed->column_count] = by_stat[stat].heading;
            options->spread_headings[observed->column_count] = by_stat[stat].spread_heading;
            observed->columns[observed->column_count++] = by_stat[stat].column;
        }
    }
    return 0;
}
