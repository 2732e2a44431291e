#include "base/alloc.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct arena_block {
    struct arena_block *older;
    max_align_t bytes[];
};

void alloc_out_of_memory(void)
{
    fputs("drove: error: out of memory\n", stderr);
    _Exit(EXIT_MACHINE);
}

void *alloc_zeroed(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block)
        alloc_out_of_memory();
    return block;
}

void *alloc_resize(void *block, size_t count, size_t size)
{
    void *resized = reallocarray(block, count ? count : 1, size ? size : 1);
    if (!resized)
        alloc_out_of_memory();
    return resized;
}

void *alloc_lines(size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        alloc_out_of_memory();
    size_t bytes = (count * size / LINE_BYTES + 1) * LINE_BYTES;
    void *block = aligned_alloc(LINE_BYTES, bytes);
    if (!block)
        alloc_out_of_memory();
    return memset(block, 0, bytes);
}

void *alloc_large(size_t bytes)
{
    const size_t huge_page = 2 << 20;
    void *block;
    if (posix_memalign(&block, bytes < huge_page ? LINE_BYTES : huge_page, bytes))
        return NULL;
    if (bytes >= huge_page)
        madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        alloc_out_of_memory();
    struct arena_block *block = alloc_zeroed(1, sizeof *block + count * size);
    block->older = arena->newest;
    arena->newest = block;
    return block->bytes;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_zeroed(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
