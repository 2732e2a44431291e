#include "base/text.h"

#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_room(struct text *text, size_t length)
{
    if (!text->chars || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 64;
        text->chars = alloc_resize(text->chars, text->capacity, 1);
    }
    char *end = text->chars + text->length;
    text->length += length;
    end[length] = 0;
    return end;
}

void text_add(struct text *text, const char *chars, size_t length)
{
    memcpy(make_room(text, length), chars, length);
}

void text_puts(struct text *text, const char *string)
{
    text_add(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(make_room(text, length), length + 1, format, arguments);
    va_end(arguments);
}

void text_quote(struct text *text, const char *string)
{
    text_puts(text, "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\')
            text_printf(text, "\\%c", *at);
        else if ((unsigned char)*at < ' ' || *at == 0x7F)
            text_printf(text, "\\u%04x", (unsigned)*at);
        else
            text_add(text, at, 1);
    }
    text_puts(text, "\"");
}

void text_csv_cell(struct text *text, const char *string)
{
    if (!strpbrk(string, ",\"\r\n")) {
        text_puts(text, string);
        return;
    }
    text_puts(text, "\"");
    for (const char *at = string; *at; at++)
        text_add(text, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_puts(text, "\"");
}

const char *text_string(const struct text *text)
{
    return text->chars ? text->chars : "";
}

void text_clear(struct text *text)
{
    text->length = 0;
    if (text->chars)
        text->chars[0] = 0;
}

void text_free(struct text *text)
{
    free(text->chars);
    *text = (struct text){0};
}

void text_fit(char *to, size_t size, const char *string)
{
    size_t length = strlen(string);
    memset(to, 0, size);
    if (length < size) {
        memcpy(to, string, length + 1);
        return;
    }
    length = size - sizeof "...";
    while (length && (string[length] & 0xC0) == 0x80)
        length--;
    snprintf(to, size, "%.*s...", (int)length, string);
}

char *text_trim(char *string)
{
    string += strspn(string, " \t");
    char *end = string + strlen(string);
    while (end > string && (end[-1] == ' ' || end[-1] == '\t'))
        *--end = 0;
    return string;
}

const char *text_plural(unsigned long long count)
{
    return count == 1 ? "" : "s";
}
