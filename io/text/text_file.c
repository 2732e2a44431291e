#include "io/text/text_file.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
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

/* NULL if the bytes are not in that encoding. */
static char *convert(const struct text *bytes, const char *encoding, struct arena *arena)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t in_left = bytes->length, out_left = strcmp(encoding, "UTF-8") == 0 ? in_left : 3 * in_left;
    char *in = bytes->chars, *text = arena_zeroed(arena, out_left + 1, 1), *out = text;
    size_t result = iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    return result == SIZE_MAX || text + strlen(text) != out ? NULL : text;
}

/* iconv lets through codes beyond Unicode's last, which other readers refuse. */
static bool is_unicode(const char *text)
{
    for (size_t length; *text; text += length)
        if ((length = (unsigned char)*text < 0x80 ? 1 : text_character_length(text)) == 0)
            return false;
    return true;
}

static char *decode(const struct text *bytes, struct arena *arena)
{
    const unsigned char *start = (const unsigned char *)bytes->chars;
    if (bytes->length >= 2 && ((start[0] == 0xFF && start[1] == 0xFE) || (start[0] && !start[1])))
        return convert(bytes, "UTF-16LE", arena);
    if (bytes->length >= 2 && ((start[0] == 0xFE && start[1] == 0xFF) || (!start[0] && start[1])))
        return convert(bytes, "UTF-16BE", arena);
    char *text = convert(bytes, "UTF-8", arena);
    return text && is_unicode(text) ? text : convert(bytes, "WINDOWS-1252", arena);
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
    char *text = decode(bytes, arena);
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
