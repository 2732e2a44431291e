/* An existing program's stats: the columns of its table, and the values that are picked out of its files. */
#include "io/spec/command_keys.h"

#include "formats/json.h"
#include "formats/pattern.h"

static int read_reading(const struct node *table, const struct command *command, struct command_reading *reading,
                        struct error *err)
{
    static const char *const keys[] = {"file", "json", "pattern", "match"}, *const matches[] = {"last", "first"};
    const struct node *json = node_child(table, "json"), *pattern = node_child(table, "pattern");
    const struct node *match = node_child(table, "match");
    int takes_first = 0, rc;
    if ((rc = node_expect_keys(table, NAMES_OF(keys), err)) || (rc = node_expect(json, NODE_VALUE, err)) ||
        (rc = node_expect(pattern, NODE_VALUE, err)) ||
        (rc = node_choice(match, NAMES_OF(matches), &takes_first, err)) ||
        (rc = command_read_inner_path(node_child(table, "file"), command, &reading->file, err)))
        return rc;
    reading->takes_first = takes_first;
    if (json && !pattern && !match)
        return json_path_check(reading->json = json->text, json->place, err);
    if (pattern && !json)
        return pattern_check(reading->pattern = pattern->text, pattern->place, err);
    return error_at(err, table->place, "%.100s needs either json or pattern, and only a pattern may have match",
                    table->key);
}

static int read_names(const struct node *table, struct arena *arena, const char ***names, int *count, struct error *err)
{
    const struct node *read = node_child(table, "read");
    if (node_child(table, "stats") || !read || read->count == 0 || read->count > MAX_COMMAND_STATS)
        return command_read_list(table, "stats", MAX_COMMAND_STATS, arena, names, count, err);
    *names = arena_zeroed(arena, (size_t)read->count, sizeof **names);
    for (const struct node *item = read->first; item; item = item->next)
        (*names)[(*count)++] = item->key;
    return 0;
}

int command_read_stats(const struct node *table, struct arena *arena, struct command *command,
                       struct drove_schema *schema, struct error *err)
{
    const struct node *read = node_child(table, "read");
    const char **names = NULL;
    int count = 0, index, rc = node_expect(read, NODE_TABLE, err);
    if (rc || (rc = read_names(table, arena, &names, &count, err)))
        return rc;
    for (const struct node *item = read ? read->first : NULL; item; item = item->next) {
        if (item->kind == NODE_TABLE && item->first && item->first->kind == NODE_TABLE)
            return node_refuse_dotted(item, err);
        if ((rc = names_require(NAMES(names, count), item->key, "stat", item->place, &index, err)))
            return rc;
    }
    struct drove_named *stats = arena_zeroed(arena, (size_t)count, sizeof *stats);
    struct command_reading *readings = arena_zeroed(arena, (size_t)count, sizeof *readings);
    int *column_stats = arena_zeroed(arena, (size_t)count, sizeof *column_stats);
    schema->stats = stats;
    schema->stat_count = schema->sample_length = count;
    command->columns = arena_zeroed(arena, (size_t)count, sizeof *command->columns);
    command->column_stats = column_stats;
    command->readings = readings;
    for (int at = 0; at < count && rc == 0; at++) {
        const struct node *item = node_child(read, names[at]);
        stats[at] = (struct drove_named){names[at],
                                         item ? "A value that the program wrote" : "A column of the program's output"};
        if (item) {
            readings[command->reading_count].stat = at;
            rc = read_reading(item, command, &readings[command->reading_count++], err);
        } else {
            column_stats[command->column_count] = at;
            command->columns[command->column_count++] = names[at];
        }
    }
    return rc;
}

void command_write_readings(const struct command *command, struct text *out)
{
    if (command->reading_count)
        text_printf(out, "\n[%s.read]\n", command->table);
    for (const struct command_reading *at = command->readings; at < command->readings + command->reading_count; at++) {
        text_toml_key(out, command->study->model->schema.stats[at->stat].name);
        text_puts(out, at->json ? " = { json = " : " = { pattern = ");
        text_quote(out, at->json ? at->json : at->pattern);
        text_puts(out, at->takes_first ? ", match = \"first\"" : "");
        if (at->file) {
            text_puts(out, ", file = ");
            text_quote(out, at->file);
        }
        text_puts(out, " }\n");
    }
}
