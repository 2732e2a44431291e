/* Reading what a worker sends. */
#include "runner/worker/worker.h"

#include "base/number.h"
#include "formats/json.h"

#include <jansson.h>
#include <math.h>

enum { PROTOCOL = 1 };

static int refuse(const char *what, const char *line, struct error *err)
{
    return error_at(err, NOWHERE, "the worker sent '%.*s', and not %s", (int)smaller(strcspn(line, "\n"), 60), line,
                    what);
}

static const char *error_in(const json_t *message, struct arena *arena)
{
    const json_t *error = json_object_get(message, "error");
    if (!error || json_is_null(error))
        return NULL;
    return arena_printf(arena, "%s", json_string_length(error) ? json_string_value(error) : "the worker gave an error");
}

/* A null becomes an empty table. */
static struct node *add_node(struct node *parent, const char *key, json_t *value, struct arena *arena)
{
    const char *text = json_is_string(value)    ? json_string_value(value)
                       : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                       : json_is_number(value)  ? arena_printf(arena, "%s", number_text(json_number_value(value)).text)
                                                : NULL;
    enum node_kind kind = text ? NODE_VALUE : json_is_array(value) ? NODE_ARRAY : NODE_TABLE;
    struct node *node = node_add(arena, parent, kind, key, text, NOWHERE);
    node->spelling = json_is_string(value) ? SPELLED_AS_TEXT : json_is_real(value) ? SPELLED_AS_REAL : SPELLED_PLAINLY;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        add_node(node, json_object_iter_key(at), json_object_iter_value(at), arena);
    for (size_t at = 0; at < json_array_size(value); at++)
        add_node(node, NULL, json_array_get(value, at), arena);
    return node;
}

int worker_parse_greeting(const char *line, struct arena *arena, struct node **greeting, struct error *err)
{
    json_t *message = json_loads(line, 0, NULL);
    const char *error = error_in(message, arena);
    int rc = 0;
    if (error)
        rc = error_at(err, NOWHERE, "%s", error);
    else if (json_number_value(json_object_get(message, "protocol")) != PROTOCOL)
        rc = refuse("a greeting such as {\"protocol\": 1}", line, err);
    else
        *greeting = add_node(NULL, NULL, message, arena);
    json_decref(message);
    return rc;
}

static bool take_number(const json_t *value, double *number)
{
    *number = NAN;
    return (json_is_string(value) && strcmp(json_string_value(value), "NA") == 0) || json_as_number(value, number);
}

static struct worker_column column_of(const char *name, const json_t *value, struct arena *arena)
{
    struct worker_column column = {arena_printf(arena, "%s", name), NULL, 1, json_is_array(value)};
    column.count = column.is_list ? json_array_size(value) : 1;
    column.values = arena_zeroed(arena, column.count + 1, sizeof *column.values);
    for (size_t at = 0; at < column.count && column.values; at++)
        if (!take_number(column.is_list ? json_array_get(value, at) : value, &column.values[at]))
            column.values = NULL;
    return column;
}

int worker_parse_reply(const char *line, struct arena *arena, struct worker_reply *reply, struct error *err)
{
    json_t *message;
    int rc = json_parse_lenient(line, "the worker's reply", &message, err);
    json_t *stats = json_object_get(message, "stats");
    *reply = (struct worker_reply){.columns = arena_zeroed(arena, json_object_size(stats) + 1, sizeof *reply->columns),
                                   .error = error_in(message, arena),
                                   .wants_restart = json_is_true(json_object_get(message, "restart"))};
    json_t *data = json_object_get(message, "data");
    reply->data = json_is_array(data) ? add_node(NULL, NULL, data, arena) : NULL;
    if (rc || (!reply->error && !json_is_object(stats)))
        rc = refuse("a line of JSON with stats or an error", line, err);
    for (void *at = json_object_iter(stats); at; at = json_object_iter_next(stats, at))
        reply->columns[reply->count++] = column_of(json_object_iter_key(at), json_object_iter_value(at), arena);
    json_decref(message);
    return rc;
}
