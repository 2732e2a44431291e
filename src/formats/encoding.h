/* Bytes to text. ICU tells the encoding and converts it. */
#ifndef FORMATS_ENCODING_H
#define FORMATS_ENCODING_H

#include "base/alloc.h"
#include "base/text.h"

/* UTF-8 from up to 1 GiB of UTF-8, UTF-16 or Windows-1252. NULL if the bytes are not text. */
char *encoding_to_utf8(const struct text *bytes, struct arena *arena);

#endif
