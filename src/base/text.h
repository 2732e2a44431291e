/* A growing string. A zeroed one is empty. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>

struct text {
    char *chars; /* NULL until something is added, and then always terminated */
    size_t length, capacity;
};

void text_add(struct text *text, const char *chars, size_t length);
void text_puts(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The bytes of the UTF-8 character that a string starts with, or 0 if there is none. */
size_t text_character_length(const char *string);

/* Add a string in double quotes, escaped so that JSON and TOML both read it back. A byte that is not UTF-8 becomes
 * U+FFFD, here and in a CSV cell. */
void text_quote(struct text *text, const char *string);

/* Add a TOML key, quoted if it must be. */
void text_toml_key(struct text *text, const char *key);

/* Add text as a CSV cell, quoted if it must be, and after an apostrophe if a spreadsheet would take it for a formula.
 */
void text_csv_cell(struct text *text, const char *string);
/* Such a cell, once unquoted, without that apostrophe. */
const char *text_of_csv_cell(const char *cell);

/* Never NULL. Valid until the text next changes. */
const char *text_string(const struct text *text);
void text_clear(struct text *text);
void text_free(struct text *text);

/* Copy into `size` bytes, zero the rest, and end with "..." rather than half a character if it does not fit. */
void text_fit(char *to, size_t size, const char *string);

/* Cut blanks from both ends, in place. */
char *text_trim(char *string);

/* The ending of an English plural. */
const char *text_plural(unsigned long long count);

#endif
