#include "run/shared_data.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FEWEST_SHARED_BYTES = 1 << 20 };

/* AddressSanitizer sees an index that is outside the data only if each input has a block of its own. */
static bool is_sanitized(void)
{
    return dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
}

static bool write_all(int file, const char *bytes, size_t length)
{
    for (ssize_t written; length; bytes += written, length -= (size_t)written)
        if ((written = write(file, bytes, length)) <= 0)
            return false;
    return true;
}

void shared_data_offer(struct study *study)
{
    if (study->model->kind != DROVE_KIND_SERIAL || study->data_length * sizeof(double) < FEWEST_SHARED_BYTES ||
        is_sanitized())
        return;
    int shared = memfd_create("drove-data", MFD_CLOEXEC);
    bool is_written = shared > 0;
    for (const struct input *file = study->files; file && is_written; file = file->next)
        is_written = write_all(shared, (const char *)file->table.numbers,
                               sizeof(double) * file->table.width * file->table.height);
    if (is_written)
        study->shared_data = shared;
    else if (shared >= 0)
        close(shared);
}

double *shared_data_map(int descriptor)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return NULL;
    void *numbers = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    return numbers == MAP_FAILED ? NULL : numbers;
}

struct digits shared_data_shape(const struct input *file)
{
    struct digits shape;
    snprintf(shape.text, sizeof shape.text, "%u %u", file->table.width, file->table.height);
    return shape;
}

struct input_table shared_data_table(const struct study *study, const char *shape)
{
    char *rest;
    uint32_t width = (uint32_t)strtoul(shape, &rest, 10);
    return (struct input_table){.width = width,
                                .height = (uint32_t)strtoul(rest, NULL, 10),
                                .numbers = study->mapped_data + study->data_length};
}
