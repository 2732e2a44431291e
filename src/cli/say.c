#include "cli/say.h"

#include <stdio.h>
#include <string.h>

void say_warnings(const struct text *warnings)
{
    const char *previous = "";
    for (const char *line = text_string(warnings); *line;) {
        size_t length = strcspn(line, "\n");
        if (strncmp(line, previous, length + 1) != 0)
            fprintf(stderr, "drove: warning: %.*s\n", (int)length, line);
        previous = line;
        line += length + (line[length] != 0);
    }
}

void say_error(const struct error *err)
{
    struct error shown = *err;
    for (char *at = shown.text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    fprintf(stderr, "drove: error: %s\n", shown.text);
}
