#include "base/terminal.h"

#include "base/alloc.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* C0, delete and C1; then Unicode's direction controls, with its separators of lines and paragraphs. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E || code == 0x200F ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/* Returns the bytes used. */
static size_t add_character(struct text *text, const char *string)
{
    size_t length = text_character_length(string);
    uint32_t code = (unsigned char)*string & (length > 1 ? 0x7FU >> length : 0xFFU);
    for (size_t at = 1; at < length; at++)
        code = code << 6 | (string[at] & 0x3F);
    if (length == 0)
        text_printf(text, "\\x%02x", code);
    else if (is_control(code))
        text_printf(text, "\\u%04x", code);
    else
        text_add(text, string, length);
    return length ? length : 1;
}

void terminal_escape(struct text *text, const char *string)
{
    while (*string)
        string += add_character(text, string);
}

/* A line end or tab stays where `plain` has something else. Without `plain` they all do. */
static void write_escaped(FILE *out, const char *string, const char *plain)
{
    struct text shown = {0};
    for (size_t at = 0; string[at];) {
        if ((string[at] == '\n' || string[at] == '\t') && (!plain || plain[at] != string[at]))
            text_add(&shown, &string[at++], 1);
        else
            at += add_character(&shown, string + at);
    }
    fwrite(text_string(&shown), 1, shown.length, out);
    text_free(&shown);
}

void terminal_write(FILE *out, const char *lines)
{
    write_escaped(out, lines, NULL);
}

/* Formatting once more, with blanks for the format's line ends, shows which those are. */
void terminal_printf(FILE *out, const char *format, ...)
{
    struct text flat = {0};
    text_puts(&flat, format);
    for (char *at = flat.chars; (at = strchr(at, '\n'));)
        *at = ' ';
    const char *formats[] = {format, flat.chars};
    char *results[2];
    for (int at = 0; at < 2; at++) {
        va_list arguments;
        va_start(arguments, format);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        if (vasprintf(&results[at], formats[at], arguments) < 0)
            results[at] = NULL;
#pragma GCC diagnostic pop
        va_end(arguments);
    }
    if (results[0] && results[1])
        write_escaped(out, results[0], results[1]);
    free(results[0]);
    free(results[1]);
    text_free(&flat);
}
