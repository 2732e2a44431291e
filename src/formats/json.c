#include "formats/json.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *word;
    double value;
} non_finite[] = {
    {"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}, {"Inf", INFINITY}, {"-Inf", -INFINITY}};

static void quote_non_finite(const char *text, struct text *out)
{
    for (const char *at = text; *at;) {
        size_t length = 1;
        bool is_bare = false;
        if (*at == '"') {
            while (at[length] && at[length] != '"')
                length += at[length] == '\\' && at[length + 1] ? 2 : 1;
            length += at[length] != 0;
        }
        for (int word = 0; word < COUNT_OF(non_finite) && !is_bare && strchr("NI-", *at); word++)
            if ((is_bare = strncmp(at, non_finite[word].word, strlen(non_finite[word].word)) == 0))
                length = strlen(non_finite[word].word);
        text_add(out, "\"", is_bare);
        text_add(out, at, length);
        text_add(out, "\"", is_bare);
        at += length;
    }
}

int json_parse_lenient(const char *text, const char *source, struct json_t **out, struct error *err)
{
    const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
    json_error_t fault;
    if ((*out = json_loads(text, flags, &fault)))
        return 0;
    struct text quoted = {0};
    quote_non_finite(text, &quoted);
    *out = json_loads(text_string(&quoted), flags, &fault);
    text_free(&quoted);
    return *out ? 0 : error_at(err, ((struct place){source, fault.line}), "this is not JSON: %s", fault.text);
}

bool json_as_number(const struct json_t *value, double *number)
{
    const char *string = json_string_value(value);
    for (int word = 0; string && word < COUNT_OF(non_finite); word++) {
        if (strcmp(string, non_finite[word].word) == 0) {
            *number = non_finite[word].value;
            return true;
        }
    }
    if (string)
        return number_parse(string, number);
    *number = json_is_null(value) ? NAN : json_is_true(value) ? 1 : json_number_value(value);
    return json_is_null(value) || json_is_boolean(value) || json_is_number(value);
}

/* JSONPath starts at $, and jq at a dot. */
static const char *without_root(const char *path)
{
    path += path[0] == '$' && (path[1] == '.' || path[1] == '[');
    return path + (*path == '.');
}

/* What follows an index in brackets at `at`, or NULL if there is none. */
static const char *take_index(const char *at, long *index)
{
    char *end;
    if (*at != '[')
        return NULL;
    *index = strtol(at + 1, &end, 10);
    return end > at + 1 && *end == ']' ? end + 1 : NULL;
}

int json_path_check(const char *path, struct place place, struct error *err)
{
    const char *at = without_root(path);
    long index;
    bool is_sound = *path != 0;
    while (is_sound && *at) {
        const char *next = *at == '[' ? take_index(at, &index) : at + strcspn(at, ".[");
        is_sound = next && next > at && strchr(".[", *next) && strcmp(next, ".") != 0;
        at = is_sound ? next + (*next == '.') : at;
    }
    return is_sound
               ? 0
               : error_at(err, place, "'%.100s' is no path into JSON; write one like fit.loss or steps[-1].loss", path);
}

/* Of the keys that the path may start with, the longest that the object has. */
static json_t *take_key(const json_t *object, const char **path)
{
    char *key = strdup(*path);
    json_t *found = NULL;
    for (size_t length = key ? strlen(key) : 0; length > 0 && !found; length--) {
        if (!strchr(".[", key[length]))
            continue;
        key[length] = 0;
        if ((found = json_object_get(object, key)))
            *path += length;
        key[length] = '-';
    }
    free(key);
    return found;
}

static json_t *take_step(const json_t *value, const char **path)
{
    long index;
    const char *rest = take_index(*path, &index);
    if (!rest)
        return take_key(value, path);
    *path = rest;
    return json_array_get(value, index < 0 ? json_array_size(value) + (size_t)index : (size_t)index);
}

int json_find_number(const char *text, const char *source, const char *path, double *number, struct error *err)
{
    json_t *root, *value;
    int rc = json_parse_lenient(text, source, &root, err);
    const char *at = without_root(path);
    for (value = root; value && *at; at += *at == '.')
        value = take_step(value, &at);
    if (rc == 0 && !value)
        rc = error_at(err, NOWHERE, "%.100s has no %.100s", source, path);
    else if (rc == 0 && json_is_array(value))
        rc = error_at(err, NOWHERE, "in %.60s, %.60s is a list; name one item, as in %.60s[-1]", source, path, path);
    else if (rc == 0 && !json_as_number(value, number))
        rc = error_at(err, NOWHERE, "in %.100s, %.100s is not a number", source, path);
    json_decref(root);
    return rc;
}
