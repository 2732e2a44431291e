#include "run/depends.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/process.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const role_names[FILE_ROLES] = {"code", "data", "output"};

struct depends *depends_create(const char *folder)
{
    struct depends *depends = alloc_zeroed(1, sizeof *depends);
    depends->folder = arena_printf(&depends->arena, "%s", folder);
    depends->items = arena_zeroed(&depends->arena, MAX_DEPENDS, sizeof *depends->items);
    pthread_mutex_init(&depends->lock, NULL);
    return depends;
}

void depends_destroy(struct depends *depends)
{
    if (!depends)
        return;
    pthread_mutex_destroy(&depends->lock);
    arena_free(&depends->arena);
    free(depends);
}

const char *depends_shown_name(const char *name)
{
    return strncmp(name, IN_SPEC_DIR, strlen(IN_SPEC_DIR)) == 0 ? name + strlen(IN_SPEC_DIR) : name;
}

const char *depends_path(struct depends *depends, const char *name)
{
    if (depends_shown_name(name) != name)
        return arena_printf(&depends->arena, "%s/%s", depends->folder, depends_shown_name(name));
    struct text found = {0};
    bool is_on_path = !strchr(name, '/') && process_find(name, &found);
    const char *path = arena_printf(&depends->arena, "%s", is_on_path ? found.chars : name);
    text_free(&found);
    return path;
}

struct dependency *depends_find(const struct depends *depends, const char *name)
{
    for (int at = 0; at < depends->count; at++)
        if (strcmp(depends->items[at].name, name) == 0)
            return &depends->items[at];
    return NULL;
}

static bool has_hash(const struct depends *depends, uint64_t hash)
{
    for (int at = 0; at < depends->count; at++)
        if (depends->items[at].hash == hash)
            return true;
    return false;
}

/* Never 0. */
static uint64_t stamp_of(struct depends *depends, struct dependency *item)
{
    struct stat facts;
    if (!item->path)
        item->path = depends_path(depends, item->name);
    if (stat(item->path, &facts) != 0)
        return 1;
    const int64_t parts[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
                             facts.st_ctim.tv_nsec};
    uint64_t stamp = 0;
    for (int at = 0; at < COUNT_OF(parts); at++)
        stamp = drove_hash_mix(stamp + (uint64_t)parts[at]);
    return stamp | 2;
}

/* A word at a time, since data may be gigabytes. */
uint64_t depends_hash_file(const char *path)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return 0;
    uint64_t words[1 << 11], hash = 1;
    for (size_t length; (length = fread(words, 1, sizeof words, file)) > 0;) {
        size_t whole = length / sizeof *words;
        for (size_t at = 0; at < whole; at++)
            hash = drove_hash_mix(hash + words[at]) + 1;
        hash = hash_bytes(hash, words + whole, length % sizeof *words);
    }
    fclose(file);
    return hash;
}

static bool is_unchecked(const struct depends *depends, const char *name)
{
    for (int at = 0; at < depends->unchecked.count; at++)
        if (fnmatch(depends_shown_name(names_at(depends->unchecked, at)), depends_shown_name(name), FNM_LEADING_DIR) ==
            0)
            return true;
    return false;
}

int depends_add(struct depends *depends, const char *name, enum file_role role, struct error *err)
{
    if (depends->count == MAX_DEPENDS)
        return error_at(
            err, NOWHERE,
            "a command may depend on at most %d files; narrow depends, or list a linked folder in unchecked",
            MAX_DEPENDS);
    struct dependency *item = &depends->items[depends->count++];
    role = is_unchecked(depends, name) ? ROLE_OUTPUT : role;
    *item = (struct dependency){.name = arena_printf(&depends->arena, "%s", name), .role = role};
    item->stamp = stamp_of(depends, item);
    item->hash = role == ROLE_OUTPUT ? 0 : depends_hash_file(item->path);
    return 0;
}

void depends_add_hashed(struct depends *depends, const char *name, uint64_t hash)
{
    /* Past the limit, a change still shows in the last. */
    if (depends->count == MAX_DEPENDS)
        depends->items[MAX_DEPENDS - 1].hash += hash;
    else if (!has_hash(depends, hash))
        depends->items[depends->count++] =
            (struct dependency){.name = arena_printf(&depends->arena, "%s", name), .hash = hash};
}

bool depends_holds(struct depends *depends, struct dependency *item)
{
    uint64_t stamp = stamp_of(depends, item);
    if (stamp != item->stamp && depends_hash_file(item->path) != item->hash)
        return false;
    item->stamp = stamp;
    return true;
}

const char *depends_resume(struct depends *depends, struct depends *kept, bool has_values)
{
    /* Data that were not there when the study began are the command's own. */
    for (struct dependency *item = depends->items; item < depends->items + depends->count; item++) {
        const struct dependency *before = depends_find(kept, item->name);
        if (item->role == ROLE_DATA && (before ? before->role == ROLE_OUTPUT : has_values))
            item->role = ROLE_OUTPUT;
    }
    for (struct dependency *before = kept->items; before < kept->items + kept->count; before++) {
        if (before->role == ROLE_OUTPUT || (before->role == ROLE_DATA && !has_values) ||
            is_unchecked(depends, before->name))
            continue;
        struct dependency *item = depends_find(depends, before->name);
        if (item && item->role != ROLE_OUTPUT ? item->hash != before->hash : !depends_holds(kept, before))
            return before->name;
        struct error full;
        if (!item)
            depends_add(depends, before->name, before->role, &full);
    }
    return NULL;
}

const char *depends_first_difference(const struct depends *a, const struct depends *b)
{
    for (const struct dependency *item = a->items; item < a->items + a->count; item++) {
        const struct dependency *other = depends_find(b, item->name);
        if (other && item->role != ROLE_OUTPUT && other->role != ROLE_OUTPUT && item->hash != other->hash)
            return item->name;
    }
    return NULL;
}

bool depends_describe_change(const struct depends *before, const struct depends *after, struct text *change)
{
    for (const struct dependency *item = after->items; item < after->items + after->count; item++)
        if (!has_hash(before, item->hash))
            text_printf(change, "%s%.100s %s", change->length ? ", " : "", item->name,
                        depends_find(before, item->name) ? "has changed" : "is new");
    for (const struct dependency *item = before->items; item < before->items + before->count; item++)
        if (!has_hash(after, item->hash) && !(change->length && depends_find(after, item->name)))
            text_printf(change, "%s%.100s is missing", change->length ? ", " : "", item->name);
    return change->length > 0;
}

int depends_write(struct depends *depends, bool with_stamps, struct text *out)
{
    pthread_mutex_lock(&depends->lock);
    for (const struct dependency *item = depends->items; item < depends->items + depends->count; item++) {
        text_printf(out, "%016" PRIx64, item->hash);
        if (with_stamps)
            text_printf(out, "+%" PRIx64, item->stamp);
        text_printf(out, " %-6s %s\n", role_names[item->role], item->name);
    }
    int found = depends->outputs_found;
    pthread_mutex_unlock(&depends->lock);
    return found;
}

int depends_outputs_found(struct depends *depends)
{
    pthread_mutex_lock(&depends->lock);
    int found = depends->outputs_found;
    pthread_mutex_unlock(&depends->lock);
    return found;
}

void depends_read(struct depends *depends, const char *text)
{
    for (char *rest = arena_printf(&depends->arena, "%s", text); rest && depends->count < MAX_DEPENDS;) {
        char *line = strsep(&rest, "\n");
        struct dependency item = {.hash = strtoull(line, &line, 16)};
        item.stamp = *line == '+' ? strtoull(line + 1, &line, 16) : 0;
        line += strspn(line, " ");
        int role = names_find(NAMES_OF(role_names), strsep(&line, " "));
        if (role < 0 || !line || !rest)
            continue;
        item.role = (enum file_role)role;
        item.name = line + strspn(line, " ");
        depends->items[depends->count++] = item;
    }
}

static int refuse_edit(const struct depends *depends, const struct dependency *item, struct error *err)
{
    const char *name = depends_shown_name(item->name);
    if (depends->are_libraries)
        return error_of_machine(err,
                                "%.600s is not as it was on rank 0 when the job began, so the runs that came after are "
                                "not saved; put it back and --resume",
                                name);
    return error_of_machine(
        err,
        "%.300s has changed since the job began, so the runs that came after are not saved; put it "
        "back and --resume, or if that changes no result, add unchecked = [\"%.300s\"] to [command] or [worker]",
        name, name);
}

static int check_one(struct depends *depends, struct dependency *item, double run_began, bool *must_repeat,
                     struct error *err)
{
    if (item->role == ROLE_OUTPUT || (item->doubted_at == 0 && depends_holds(depends, item)))
        return 0;
    if (item->role == ROLE_CODE)
        return refuse_edit(depends, item, err);
    if (item->doubted_at == 0) {
        item->stamp = stamp_of(depends, item);
        item->doubted_at = clock_seconds();
    }
    if (run_began < item->doubted_at) {
        *must_repeat = true;
        return 0;
    }
    if (stamp_of(depends, item) == item->stamp)
        return refuse_edit(depends, item, err);
    item->role = ROLE_OUTPUT;
    depends->outputs_found++;
    return 0;
}

int depends_check(struct depends *depends, double run_began, bool *must_repeat, struct error *err)
{
    int rc = 0;
    *must_repeat = false;
    pthread_mutex_lock(&depends->lock);
    for (int at = 0; at < depends->count && rc == 0; at++)
        rc = check_one(depends, &depends->items[at], run_began, must_repeat, err);
    pthread_mutex_unlock(&depends->lock);
    return rc;
}
