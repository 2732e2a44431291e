/* Reading a text file as people save it. Every file that users hand over comes through here. */
#ifndef FORMATS_TEXT_FILE_H
#define FORMATS_TEXT_FILE_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

/* Gives UTF-8 with \n line ends and no byte-order mark, from UTF-8, UTF-16 or Windows-1252 with any line ends.
 * `named_at` is where the user asked for the file. */
int text_file_read(const char *path, struct place named_at, struct arena *arena, char **text, struct error *err);

/* The same from bytes. NULL if they are not text. */
char *text_file_decode(const struct text *bytes, struct arena *arena);

#endif
