/* Memory for bookkeeping. Without it the process says so and exits with 1.
 * What scales with a run's size fails gracefully instead. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* For a library call that could not allocate. */
void alloc_out_of_memory(void) __attribute__((noreturn));

/* Release with free(). */
void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *alloc_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* Data that different threads write is kept this far apart: two cache lines, since processors fetch them in pairs. */
#define LINE_BYTES 128

/* Zeroed at once, aligned to LINE_BYTES, and sharing no line with another block. */
void *alloc_lines(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* For a run's state: aligned to LINE_BYTES, not zeroed, and in huge pages where that may pay. This one may be NULL. */
void *alloc_large(size_t bytes) __attribute__((malloc));

/* Blocks that are freed together. A zeroed arena is empty. */
struct arena {
    struct arena_block *newest;
};

void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3), returns_nonnull));
void arena_free(struct arena *arena);

#endif
