#include "base/text.h"

#include "base/alloc.h"
#include "base/number.h"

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
    char brief[128];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, arguments);
    va_end(arguments);
    if (length < sizeof brief) {
        text_add(text, brief, length);
        return;
    }
    va_start(arguments, format);
    vsnprintf(make_room(text, length), length + 1, format, arguments);
    va_end(arguments);
}

size_t text_character_length(const char *string)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)*string;
    if (code < 0xC0 || code >= 0xF8)
        return code < 0x80;
    size_t length = code < 0xE0 ? 2 : code < 0xF0 ? 3 : 4;
    code &= 0x7FU >> length;
    for (size_t at = 1; at < length; at++) {
        if ((string[at] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (string[at] & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

/* Returns the bytes used. Paths and programs' messages can be in any encoding, and one stray byte would make a reader
 * of JSON or CSV refuse the whole document. */
static size_t add_character(struct text *text, const char *string)
{
    size_t length = text_character_length(string);
    if (length)
        text_add(text, string, length);
    else
        text_puts(text, "\xEF\xBF\xBD");
    return length ? length : 1;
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
            at += add_character(text, at) - 1;
    }
    text_puts(text, "\"");
}

void text_toml_key(struct text *text, const char *key)
{
    size_t bare = strspn(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    (key[bare] ? text_quote : text_puts)(text, key);
}

/* Apostrophes in front count too, so that text which already has one can be told from text that was given one. */
static bool is_like_formula(const char *string)
{
    double number;
    string += strspn(string, "' \t\r\n");
    return *string && strchr("=+-@", *string) && string[1] && !number_parse(string, &number);
}

void text_csv_cell(struct text *text, const char *string)
{
    const char *quote = strpbrk(string, ",;\t\"\r\n") ? "\"" : "";
    text_puts(text, quote);
    text_puts(text, is_like_formula(string) ? "'" : "");
    for (const char *at = string; *at; at += add_character(text, at))
        if (*at == '"')
            text_puts(text, "\"");
    text_puts(text, quote);
}

const char *text_of_csv_cell(const char *cell)
{
    return cell + (*cell == '\'' && is_like_formula(cell));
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
