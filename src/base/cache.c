#include "base/cache.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The holder of a lock may be a job that has been suspended. */
#define PATIENCE_S 60
#define RETRY_S 0.02

static void add_folder(struct text *path)
{
    static const char *const homes[][2] = {
        {"DROVE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/drove"}, {"HOME", "/.cache/drove"}};
    for (size_t at = 0; at < sizeof homes / sizeof *homes && path->length == 0; at++) {
        const char *home = getenv(homes[at][0]);
        if (home && *home)
            text_printf(path, "%s%s/", home, homes[at][1]);
    }
}

void cache_open(struct cache_entry *entry, const struct text *identity)
{
    *entry = (struct cache_entry){.identity = identity, .lock = -1};
    add_folder(&entry->path);
    if (entry->path.length)
        text_printf(&entry->path, "%016" PRIx64 ".program", hash_bytes(0, identity->chars, identity->length));
}

void cache_close(struct cache_entry *entry)
{
    if (entry->lock >= 0)
        close(entry->lock);
    text_free(&entry->path);
}

/* A file starts with this. A driver may crash on a damaged binary, so none must reach it. */
static uint64_t seal_of(const struct cache_entry *entry, const struct text *binary)
{
    return hash_bytes(hash_bytes(1, entry->identity->chars, entry->identity->length), binary->chars, binary->length);
}

static bool load(const struct cache_entry *entry, struct text *binary)
{
    struct text kept = {0};
    uint64_t seal = 0;
    if (file_load(text_string(&entry->path), &kept) && kept.length > sizeof seal) {
        memcpy(&seal, kept.chars, sizeof seal);
        text_add(binary, kept.chars + sizeof seal, kept.length - sizeof seal);
    }
    text_free(&kept);
    if (seal != seal_of(entry, binary))
        text_free(binary);
    return binary->length > 0;
}

static void claim(struct cache_entry *entry)
{
    struct text name = {0};
    if (entry->path.length == 0)
        return;
    folders_make(entry->path.chars);
    text_printf(&name, "%s.lock", entry->path.chars);
    entry->lock = open(name.chars, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    text_free(&name);
    for (double until = clock_seconds() + PATIENCE_S;
         entry->lock >= 0 && flock(entry->lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK && clock_seconds() < until;)
        clock_sleep(RETRY_S);
}

bool cache_fetch(struct cache_entry *entry, struct text *binary)
{
    if (load(entry, binary))
        return true;
    claim(entry);
    return load(entry, binary);
}

void cache_store(const struct cache_entry *entry, const struct text *binary)
{
    struct text draft = {0};
    if (entry->path.length == 0)
        return;
    text_printf(&draft, "%s.XXXXXX", entry->path.chars);
    uint64_t seal = seal_of(entry, binary);
    int file = mkostemp(draft.chars, O_CLOEXEC);
    if (file >= 0) {
        bool is_whole = write(file, &seal, sizeof seal) == sizeof seal &&
                        write(file, binary->chars, binary->length) == (ssize_t)binary->length;
        if (close(file) || !is_whole || rename(draft.chars, entry->path.chars))
            unlink(draft.chars);
    }
    text_free(&draft);
}
