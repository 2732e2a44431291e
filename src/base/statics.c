#include "base/statics.h"

#include "base/hash.h"
#include "base/library_rng.h"
#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Comparing more than this after each run would cost as much as a new process. */
enum { MOST_BYTES = 1 << 20, MOST_REGIONS = 64 };

static struct {
    int earlier_libraries;
    struct region {
        const char *first;
        size_t length;
    } regions[MOST_REGIONS];
    int count;
    struct text copy; /* of each region in turn */
    bool is_blind, has_thread_locals;
} watch;

struct walk {
    int libraries;
    uintptr_t own;
    uint64_t hash;
};

static const char *address_in(const struct dl_phdr_info *library, const ElfW(Phdr) * segment)
{
    return (const char *)(library->dlpi_addr + segment->p_vaddr); /* NOLINT(performance-no-int-to-ptr) */
}

static void add_region(const char *first, size_t length)
{
    watch.is_blind |= watch.count == MOST_REGIONS || watch.copy.length + length > MOST_BYTES;
    if (watch.is_blind)
        return;
    watch.regions[watch.count++] = (struct region){first, length};
    text_add(&watch.copy, first, length);
}

/* Beyond the one that every library has. What they put on the heap could change unseen, as a C++ vector's items do. */
static bool has_constructors(const ElfW(Dyn) * entry)
{
    for (; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_INIT_ARRAYSZ)
            return entry->d_un.d_val > sizeof(void *);
    return false;
}

static int count_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)library, (void)size, (void)unused;
    watch.earlier_libraries++;
    return 0;
}

static int add_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    const ElfW(Phdr) *segments = library->dlpi_phdr, *end = segments + library->dlpi_phnum;
    if (walk->libraries++ < watch.earlier_libraries)
        return 0;
    bool is_own = false;
    for (const ElfW(Phdr) *at = segments; at < end; at++)
        is_own |= at->p_type == PT_LOAD && walk->own - (uintptr_t)address_in(library, at) < at->p_memsz;
    for (const ElfW(Phdr) *at = segments; at < end; at++)
        watch.is_blind |= is_own && at->p_type == PT_DYNAMIC && has_constructors((const void *)address_in(library, at));
    for (const ElfW(Phdr) *at = segments; at < end; at++) {
        watch.has_thread_locals |= at->p_type == PT_TLS;
        if (at->p_type == PT_LOAD && (at->p_flags & PF_W))
            add_region(address_in(library, at), at->p_memsz);
    }
    return 0;
}

/* A thread gets its block of a library's variables when it first uses one, and it starts as the library's image. */
static int find_changed_thread_local(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    const char *block = library->dlpi_tls_data;
    if (walk->libraries++ < watch.earlier_libraries || !block)
        return 0;
    for (const ElfW(Phdr) *at = library->dlpi_phdr; at < library->dlpi_phdr + library->dlpi_phnum; at++)
        for (size_t byte = 0; at->p_type == PT_TLS && byte < at->p_memsz; byte++)
            if (block[byte] != (byte < at->p_filesz ? address_in(library, at)[byte] : 0))
                return 1;
    return 0;
}

void statics_prepare(void)
{
    dl_iterate_phdr(count_library, NULL);
}

bool statics_watch(const void *own)
{
    library_rng_rest();
    dl_iterate_phdr(add_library, &(struct walk){.own = (uintptr_t)own});
    return !watch.is_blind && library_rng_can_restart();
}

bool statics_have_changed(void)
{
    const char *copy = watch.copy.chars;
    library_rng_rest();
    for (const struct region *at = watch.regions; at < watch.regions + watch.count; copy += at++->length)
        if (memcmp(at->first, copy, at->length) != 0)
            return true;
    return watch.has_thread_locals && dl_iterate_phdr(find_changed_thread_local, &(struct walk){0});
}

bool statics_are_watched(void)
{
    return watch.earlier_libraries > 0;
}

static int hash_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    if (walk->libraries++ < watch.earlier_libraries)
        return 0;
    for (const ElfW(Phdr) *at = library->dlpi_phdr; at < library->dlpi_phdr + library->dlpi_phnum; at++) {
        if (at->p_type == PT_LOAD && (at->p_flags & PF_W))
            walk->hash = hash_many_bytes(walk->hash, address_in(library, at), at->p_memsz);
        if (at->p_type == PT_TLS && library->dlpi_tls_data)
            walk->hash = hash_many_bytes(walk->hash, library->dlpi_tls_data, at->p_memsz);
    }
    return 0;
}

uint64_t statics_hash(void)
{
    struct walk walk = {0};
    if (statics_are_watched())
        dl_iterate_phdr(hash_library, &walk);
    return walk.hash;
}

void statics_exit(const void *own)
{
    Dl_info found;
    void *library = dladdr(own, &found) ? dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    /* It is now open twice. */
    for (int count = 0; library && count < 2; count++)
        dlclose(library);
    fflush(NULL);
    _exit(0);
}
