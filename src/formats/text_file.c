#include "formats/text_file.h"

#include "formats/encoding.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Room for the largest grid as CSV. */
enum { LARGEST_FILE = 1 << 30 };

static int read_bytes(const char *path, struct place named_at, struct text *bytes, struct error *err)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_at(err, named_at, "cannot read %s: %s", path, strerror(errno));
    struct stat facts;
    bool is_too_large = fstat(fileno(file), &facts) == 0 && facts.st_size > LARGEST_FILE, is_binary = false;
    char chunk[1 << 16];
    for (size_t length = sizeof chunk; length == sizeof chunk && !is_too_large && !is_binary;) {
        length = fread(chunk, 1, sizeof chunk, file);
        text_add(bytes, chunk, length);
        is_binary = memmem(chunk, length, "\0\0\0\0", 4) != NULL;
        /* A pipe has no size to go by. */
        is_too_large = bytes->length > LARGEST_FILE;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return error_at(err, named_at, "cannot read %s: %s", path, strerror(cause));
    if (is_too_large)
        return error_at(err, named_at, "%s is larger than 1 GiB, which is the limit", path);
    return 0;
}

static void tidy(char *text)
{
    const char *from = text;
    while (strncmp(from, "\xEF\xBB\xBF", 3) == 0)
        from += 3;
    for (; *from && strcmp(from, "\x1A") != 0; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n' && strncmp(from, "\r\r\n", 3) != 0)
            *text++ = '\n';
    }
    *text = 0;
}

char *text_file_decode(const struct text *bytes, struct arena *arena)
{
    char *text = encoding_to_utf8(bytes, arena);
    if (text)
        tidy(text);
    return text;
}

int text_file_read(const char *path, struct place named_at, struct arena *arena, char **text, struct error *err)
{
    struct text bytes = {0};
    int rc = read_bytes(path, named_at, &bytes, err);
    *text = rc ? NULL : text_file_decode(&bytes, arena);
    if (!*text && rc == 0)
        rc = error_at(err, named_at, "%s is not a text file; save it as plain text or CSV", path);
    text_free(&bytes);
    return rc;
}
