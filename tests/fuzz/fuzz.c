#include "tests/fuzz/fuzz.h"

#include "base/number.h"
#include "formats/text_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_RLE_ROWS = 200 };

static const struct fuzz_target *running;
static struct bytes running_input;

const struct fuzz_target *fuzz_target_at(int index)
{
    const struct fuzz_target *const lists[] = {fuzz_byte_targets, fuzz_table_targets, fuzz_study_targets};
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (const struct fuzz_target *target = lists[list]; target->name; target++)
            if (index-- == 0)
                return target;
    return NULL;
}

bool fuzz_run(const struct fuzz_target *target, struct bytes input)
{
    struct arena arena = {0};
    running = target;
    running_input = input;
    bool is_taken = target->read(input, &arena);
    arena_free(&arena);
    return is_taken;
}

void fuzz_fail(const char *promise, const char *file, int line)
{
    fprintf(stderr, "\n%s:%d: %s fails for the target %s on\n\"", file, line, promise, running->name);
    for (size_t at = 0; at < running_input.length; at++) {
        unsigned char byte = (unsigned char)running_input.first[at];
        fprintf(stderr, isprint(byte) && byte != '"' && byte != '\\' ? "%c" : "\\%03o", byte);
    }
    fputs("\"\n", stderr);
    abort();
}

char *fuzz_string(struct bytes input, struct arena *arena)
{
    return memcpy(arena_zeroed(arena, input.length + 1, 1), input.first, input.length);
}

char *fuzz_text(struct bytes input, struct arena *arena)
{
    const char *text = text_file_decode(&(struct text){(char *)input.first, input.length, 0}, arena);
    return text ? arena_printf(arena, "%s", text) : NULL;
}

bool fuzz_is_taken(int rc, const struct error *err)
{
    REQUIRE(rc == 0 || (rc == EXIT_INPUT && *err->text));
    return rc == 0;
}

bool fuzz_is_vast(const char *text)
{
    uint64_t rows = 0, count = 0;
    for (; *text; text++) {
        rows += *text == '$' ? count : 0;
        if (!isspace((unsigned char)*text))
            count = isdigit((unsigned char)*text) ? smaller(10 * count + (uint64_t)(*text - '0'), UINT32_MAX) : 0;
    }
    return rows > MAX_RLE_ROWS;
}
