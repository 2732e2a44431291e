/* Bytes as they lie in memory, to and from a stream that the same program will read. */
#ifndef BASE_STREAM_H
#define BASE_STREAM_H

#include <stdbool.h>
#include <stdio.h>

/* A failure is left for ferror(). */
static inline void stream_put(FILE *stream, const void *bytes, size_t length)
{
    if (length)
        fwrite(bytes, 1, length, stream);
}

static inline bool stream_get(FILE *stream, void *bytes, size_t length)
{
    return length == 0 || fread(bytes, 1, length, stream) == length;
}

#endif
