#include "cli/json.h"

#include "base/number.h"
#include "base/terminal.h"

#include <math.h>
#include <stdio.h>

struct text *json_value(struct json *json, const char *key)
{
    if (json->is_one_line)
        text_puts(&json->text, json->follows_item ? ", " : "");
    else if (json->depth)
        text_printf(&json->text, "%s\n%*s", json->follows_item ? "," : "", 2 * json->depth, "");
    if (key) {
        text_quote(&json->text, key);
        text_puts(&json->text, ": ");
    }
    json->follows_item = true;
    return &json->text;
}

void json_open(struct json *json, const char *key, char bracket)
{
    text_add(json_value(json, key), &bracket, 1);
    json->depth++;
    json->follows_item = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->follows_item && !json->is_one_line)
        text_printf(&json->text, "\n%*s", 2 * json->depth, "");
    text_add(&json->text, &bracket, 1);
    json->follows_item = true;
}

void json_string(struct json *json, const char *key, const char *string)
{
    text_quote(json_value(json, key), string);
}

void json_number(struct json *json, const char *key, double number)
{
    text_puts(json_value(json, key), isfinite(number) ? number_text(number).text : "null");
}

void json_bool(struct json *json, const char *key, bool truth)
{
    text_puts(json_value(json, key), truth ? "true" : "false");
}

void json_print(struct json *json)
{
    text_puts(&json->text, json->text.length ? "\n" : "");
    terminal_write(stdout, json->text.chars);
    text_free(&json->text);
}
