/* The [observed] table, as it is read and as the resolved spec has it. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "io/spec/observed_table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define TICK_HEADING "tick"

/* A whole vector takes a list, with a heading for each element. */
static int read_headings(const struct node *node, struct study *study, const char **by_stat, struct error *err)
{
    struct stat_range stats;
    int rc = spec_find_stats(study, node->key, node->place, &stats, err);
    if (rc)
        return rc;
    const struct measured_stat *first = &study->measure.stats[stats.first];
    if (stats.is_vector && (node->kind != NODE_ARRAY || node->count != stats.count))
        return error_at(err, node->place,
                        "%s has %d elements, so it needs a list of %d columns; or match one element, as in \"%s\" = "
                        "\"COLUMN\"",
                        node->key, stats.count, stats.count, first->name);
    const struct node *heading = stats.is_vector ? node->first : node;
    for (int at = 0; at < stats.count; at++, heading = heading->next) {
        if ((rc = node_expect(heading, NODE_VALUE, err)))
            return rc;
        if (by_stat[stats.first + at])
            return error_at(err, node->place, "%s is matched twice; keep one", first[at].name);
        by_stat[stats.first + at] = heading->text;
    }
    return 0;
}

/* Columns take the order of the model's stats, whatever the spec's. */
static int read_match(const struct node *table, struct study *study, const char **headings, struct error *err)
{
    const struct node *match = node_child(table, "match");
    struct observed *observed = &study->measure.observed;
    const char *by_stat[DROVE_MAX_STATS] = {0};
    if (!match || match->kind != NODE_TABLE || !match->first)
        return error_at(err, (match ? match : table)->place,
                        "[observed] needs a column for at least one stat, as in match = { Infected = \"cases\" }");
    for (const struct node *node = match->first; node; node = node->next) {
        if (node->kind == NODE_TABLE && node->first)
            return error_at(err, node->place, "a stat whose name has a dot needs quotes, as in \"%.80s.%.80s\"",
                            node->key, node->first->key);
        int rc = read_headings(node, study, by_stat, err);
        if (rc)
            return rc;
    }
    observed->columns = arena_zeroed(&study->arena, (size_t)study->measure.stat_count, sizeof *observed->columns);
    for (int stat = 0; stat < study->measure.stat_count; stat++) {
        if (by_stat[stat]) {
            headings[observed->column_count] = by_stat[stat];
            observed->columns[observed->column_count++].stat = stat;
        }
    }
    return 0;
}

static int add_distance(struct study *study, struct place place, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    struct measure *measure = &study->measure;
    bool is_a_stat = names_find(NAMES(schema->stats, schema->stat_count), DISTANCE_NAME) >= 0;
    if (is_a_stat || names_find(NAMES(schema->params, schema->param_count), DISTANCE_NAME) >= 0)
        return error_at(err, place, "[observed] adds the column " DISTANCE_NAME "; rename the model's %s of that name",
                        is_a_stat ? "stat" : "parameter");
    if (measure->reducer_count == measure_most_reducers(measure))
        return error_at(err, place, "a spec may have at most %d reducers, and the distance is one",
                        measure->reducer_count);
    memmove(measure->reducers + 1, measure->reducers, (size_t)measure->reducer_count++ * sizeof *measure->reducers);
    measure->reducers[0] = (struct reducer){.name = DISTANCE_NAME, .kind = DISTANCE_NAME, .asked_for = true};
    return 0;
}

int spec_read_observed(const struct spec_source *source, struct study *study, struct error *err)
{
    static const char *const keys[] = {"file",        "table_text",  "tick",    "match",       "distance", "start",
                                       "tick_length", "date_format", "missing", "not_missing", "comments"};
    const struct node *table = node_child(source->root, "observed"), *tick = node_child(table, "tick");
    if (!table)
        return 0;
    int form = 0, rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_choice(node_child(table, "distance"), NAMES_OF(distance_forms), &form, err)))
        return rc;
    if ((rc = node_expect(tick, NODE_VALUE, err)))
        return rc;
    study->measure.observed.form = &distance_forms[form];
    struct observed_options options = {.headings = {tick ? tick->text : NULL},
                                       .keys.is_recorded = source->kept_inputs != NULL};
    if ((rc = file_keys_read(table, &study->arena, &options.keys, err)) ||
        (rc = calendar_read(table, &options.calendar, err)))
        return rc;
    struct place start = NOWHERE;
    char *text = NULL;
    rc = add_distance(study, table->place, err);
    if (rc)
        return rc;
    if ((rc = read_match(table, study, options.headings + 1, err)))
        return rc;
    if ((rc = spec_read_table_text(source, table, "[observed]", &study->arena, &text, &start, err)))
        return rc;
    if ((rc = observed_table_read(study, &options, text, start, err)))
        return rc;
    measure_defer_stop(&study->measure);
    return 0;
}

/* The stat's name, unless that would need quoting for both CSV and TOML. */
static void write_heading(const struct study *study, int column, struct text *out)
{
    const char *name = study->measure.stats[study->measure.observed.columns[column].stat].name;
    bool is_plain = *name && strcmp(name, TICK_HEADING) != 0;
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || *at == '_' || *at == '.';
    if (is_plain)
        text_puts(out, name);
    else
        text_printf(out, "column-%d", column + 2);
}

void spec_write_observed(const struct study *study, struct text *out)
{
    const struct observed *observed = &study->measure.observed;
    if (!observed->form)
        return;
    text_printf(out, "\n[observed]\ndistance = \"%s\"\ntick = \"" TICK_HEADING "\"\nmatch = {", observed->form->name);
    for (int at = 0; at < observed->column_count; at++) {
        text_puts(out, at ? ", " : " ");
        text_quote(out, study->measure.stats[observed->columns[at].stat].name);
        text_puts(out, " = \"");
        write_heading(study, at, out);
        text_puts(out, "\"");
    }
    text_puts(out, observed_has_suspect(observed) ? " }\nmissing = []\n" : " }\n");
    text_puts(out, "table_text = \"\"\"\n" TICK_HEADING);
    for (int at = 0; at < observed->column_count; at++) {
        text_puts(out, ",");
        write_heading(study, at, out);
    }
    for (uint32_t row = 0; row < observed->rows; row++) {
        text_printf(out, "\n%.0f", observed->ticks[row]);
        for (int at = 0; at < observed->column_count; at++)
            text_printf(out, ",%s", number_text(observed->columns[at].values[row]).text);
    }
    text_puts(out, "\n\"\"\"\n");
}
