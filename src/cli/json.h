/* Writing indented JSON. A zeroed one is empty. A key is NULL inside an array and at the top. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "base/text.h"

#include <stdbool.h>

struct json {
    struct text text;
    int depth;
    bool follows_item;
    bool is_one_line; /* and so not indented */
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* Begin an item, whose JSON the caller adds to the returned text. */
struct text *json_value(struct json *json, const char *key);
void json_string(struct json *json, const char *key, const char *string);
/* One that is not finite is null. */
void json_number(struct json *json, const char *key, double number);
void json_bool(struct json *json, const char *key, bool truth);

/* Print what there is on standard output, and free it. */
void json_print(struct json *json);

#endif
