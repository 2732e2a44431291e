/* The [observed] table, as it is read and as the resolved spec has it. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "io/spec/observed_table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define TICK_HEADING "tick"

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
    struct observed_options options = {.tick_heading = tick ? tick->text : NULL,
                                       .keys.is_recorded = source->kept_inputs != NULL};
    if ((rc = file_keys_read(table, &study->arena, &options.keys, err)) ||
        (rc = calendar_read(table, &options.calendar, err)))
        return rc;
    struct place start = NOWHERE;
    char *text = NULL;
    rc = add_distance(study, table->place, err);
    if (rc)
        return rc;
    if ((rc = observed_match_read(table, study, &options, err)))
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
    const char *name = study->measure.stats[study->measure.observed.columns[column].rule.stat].name;
    bool is_plain = *name && strcmp(name, TICK_HEADING) != 0;
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || *at == '_' || *at == '.';
    if (is_plain)
        text_puts(out, name);
    else
        text_printf(out, "column-%d", column + 2);
}

static void write_match(const struct study *study, int at, struct text *out)
{
    const struct observed_column *column = &study->measure.observed.columns[at];
    const char *spread_key = study->measure.observed.form->spread_key;
    bool is_plain = column->rule.weight == 1 && !column->rule.is_change && !spread_key;
    text_quote(out, study->measure.stats[column->rule.stat].name);
    text_puts(out, is_plain ? " = \"" : " = { column = \"");
    write_heading(study, at, out);
    text_puts(out, "\"");
    if (is_plain)
        return;
    text_printf(out, ", of = \"%s\", weight = %s", column->rule.is_change ? "change" : "value",
                number_text(column->rule.weight).text);
    if (isnan(column->spread))
        text_printf(out, ", %s = \"%s-%d\"", spread_key, spread_key, at + 2);
    else if (spread_key)
        text_printf(out, ", %s = %s", spread_key, number_text(column->spread).text);
    text_puts(out, " }");
}

void spec_write_observed(const struct study *study, struct text *out)
{
    const struct observed *observed = &study->measure.observed;
    if (!observed->form)
        return;
    text_printf(out, "\n[observed]\ndistance = \"%s\"\ntick = \"" TICK_HEADING "\"\nmatch = {", observed->form->name);
    for (int at = 0; at < observed->column_count; at++) {
        text_puts(out, at ? ", " : " ");
        write_match(study, at, out);
    }
    text_puts(out, observed_has_suspect(observed) ? " }\nmissing = []\n" : " }\n");
    text_puts(out, "table_text = \"\"\"\n" TICK_HEADING);
    for (int at = 0; at < observed->column_count; at++) {
        text_puts(out, ",");
        write_heading(study, at, out);
        if (isnan(observed->columns[at].spread))
            text_printf(out, ",%s-%d", observed->form->spread_key, at + 2);
    }
    for (uint32_t row = 0; row < observed->rows; row++) {
        text_printf(out, "\n%.0f", observed->ticks[row]);
        for (int at = 0; at < observed->column_count; at++) {
            text_printf(out, ",%s", number_text(observed->columns[at].values[row]).text);
            if (isnan(observed->columns[at].spread))
                text_printf(out, ",%s", number_text(observed->columns[at].spreads[row]).text);
        }
    }
    text_puts(out, "\n\"\"\"\n");
}
