#include "run/checkpoint_folder.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/number.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The weight of what was known of a cost, against a lower reading. */
#define COST_MEMORY 0.75

static const char *const endings[CHECKPOINT_ENTRIES] = {".state", ".partial", ".folder"};

struct checkpoint_folder *checkpoint_folder_create(const struct plan *plan, const struct checkpoint_options *options)
{
    struct checkpoint_folder *folder = alloc_lines(1, sizeof *folder);
    text_puts(&folder->results, options->results);
    text_printf(&folder->path, "%s" CHECKPOINT_FOLDER_ENDING, options->results);
    folder->options = *options;
    folder->options.results = folder->results.chars;
    folder->plan = plan;
    pthread_mutex_init(&folder->lock, NULL);
    return folder;
}

void checkpoint_folder_destroy(struct checkpoint_folder *folder)
{
    if (!folder)
        return;
    pthread_mutex_destroy(&folder->lock);
    text_free(&folder->results);
    text_free(&folder->path);
    text_free(&folder->warnings);
    free(folder->runs);
    free(folder);
}

void checkpoint_folder_path(const struct checkpoint_folder *folder, uint64_t run, enum checkpoint_entry entry,
                            struct text *path)
{
    uint64_t replicates = folder->plan->replicates;
    text_printf(path, "%s/%" PRIu64 "-%" PRIu64 "%s", folder->path.chars, run / replicates, run % replicates,
                endings[entry]);
}

bool checkpoint_folder_make(const struct checkpoint_folder *folder)
{
    return mkdir(folder->path.chars, 0777) == 0 || errno == EEXIST;
}

uint64_t checkpoint_folder_key(const struct checkpoint_folder *folder, uint64_t run)
{
    const struct plan *plan = folder->plan;
    double values[MAX_COLUMNS];
    plan_config(plan, run / plan->replicates, values);
    return hash_bytes(drove_hash_mix(folder->options.identity) + plan_run_seed(plan, run), values,
                      (size_t)plan_column_count(plan) * sizeof *values);
}

/* Of the first run that is not below this one. The caller holds the lock, as for the next. */
static size_t place_of(const struct checkpoint_folder *folder, uint64_t run)
{
    size_t first = 0, end = folder->run_count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (folder->runs[middle] < run)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void update_bounds(struct checkpoint_folder *folder)
{
    atomic_store(&folder->lowest, folder->run_count ? folder->runs[0] : 0);
    atomic_store(&folder->end, folder->run_count ? folder->runs[folder->run_count - 1] + 1 : 0);
}

void checkpoint_folder_add(struct checkpoint_folder *folder, uint64_t run)
{
    pthread_mutex_lock(&folder->lock);
    size_t at = place_of(folder, run);
    if (at == folder->run_count || folder->runs[at] != run) {
        folder->runs = alloc_resize(folder->runs, folder->run_count + 1, sizeof run);
        memmove(folder->runs + at + 1, folder->runs + at, (folder->run_count++ - at) * sizeof run);
        folder->runs[at] = run;
        update_bounds(folder);
    }
    pthread_mutex_unlock(&folder->lock);
}

void checkpoint_folder_look_for(struct checkpoint_folder *folder, uint64_t run)
{
    struct text path = {0};
    for (enum checkpoint_entry entry = 0; entry < CHECKPOINT_ENTRIES; entry++) {
        text_clear(&path);
        checkpoint_folder_path(folder, run, entry, &path);
        if (access(path.chars, F_OK) == 0)
            checkpoint_folder_add(folder, run);
    }
    text_free(&path);
}

static bool find_run(struct checkpoint_folder *folder, uint64_t run, bool forgets)
{
    if (run >= atomic_load(&folder->end) || run < atomic_load(&folder->lowest))
        return false;
    pthread_mutex_lock(&folder->lock);
    size_t at = place_of(folder, run);
    bool is_found = at < folder->run_count && folder->runs[at] == run;
    if (is_found && forgets) {
        memmove(folder->runs + at, folder->runs + at + 1, (--folder->run_count - at) * sizeof run);
        update_bounds(folder);
    }
    pthread_mutex_unlock(&folder->lock);
    return is_found;
}

bool checkpoint_folder_has(struct checkpoint_folder *folder, uint64_t run)
{
    return find_run(folder, run, false);
}

/* Frees the path. */
static void remove_entry(struct text *path)
{
    if (unlink(path->chars) == 0 || errno == ENOENT)
        text_free(path);
    scratch_remove(path);
}

void checkpoint_folder_remove(struct checkpoint_folder *folder, uint64_t run)
{
    if (!find_run(folder, run, true))
        return;
    for (enum checkpoint_entry entry = 0; entry < CHECKPOINT_ENTRIES; entry++) {
        struct text path = {0};
        checkpoint_folder_path(folder, run, entry, &path);
        remove_entry(&path);
    }
}

/* Returns CHECKPOINT_ENTRIES for a name that is not Drove's. The run is UINT64_MAX if the plan has no such one. A
 * beginning is as expendable as a draft. */
static enum checkpoint_entry parse_name(const struct plan *plan, const char *name, uint64_t *run)
{
    const char *digits = "0123456789", *dash = name + strspn(name, digits);
    if (strncmp(name, BEGINNING_PREFIX, strlen(BEGINNING_PREFIX)) == 0)
        return CHECKPOINT_DRAFT;
    if (dash == name || *dash != '-' || !strspn(dash + 1, digits))
        return CHECKPOINT_ENTRIES;
    char *ending;
    uint64_t config = strtoull(name, NULL, 10), replicate = strtoull(dash + 1, &ending, 10);
    *run = config < plan->configs && replicate < plan->replicates ? config * plan->replicates + replicate : UINT64_MAX;
    enum checkpoint_entry entry = 0;
    while (entry < CHECKPOINT_ENTRIES && strcmp(ending, endings[entry]) != 0)
        entry++;
    return entry;
}

static int compare_with_range(const void *key, const void *item)
{
    uint64_t run = *(const uint64_t *)key;
    const struct range *range = item;
    return run < range->first ? -1 : run - range->first >= range->count;
}

static bool is_among(const struct ranges *runs, uint64_t run)
{
    return runs && runs->total &&
           bsearch(&run, runs->items + runs->start, runs->end - runs->start, sizeof *runs->items, compare_with_range);
}

void checkpoint_folder_sweep(const struct checkpoint_folder *folder, const struct ranges *wanted, struct text *kept)
{
    DIR *listing = opendir(folder->path.chars);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        struct text path = {0};
        uint64_t run = 0;
        enum checkpoint_entry entry = parse_name(folder->plan, item->d_name, &run);
        if (entry == CHECKPOINT_ENTRIES)
            continue;
        if (entry == CHECKPOINT_DRAFT || !is_among(wanted, run)) {
            text_printf(&path, "%s/%s", folder->path.chars, item->d_name);
            remove_entry(&path);
        } else if (kept) {
            text_add(kept, (const char *)&run, sizeof run);
        }
    }
    closedir(listing);
    rmdir(folder->path.chars);
}

bool checkpoint_folder_make_room(void *context)
{
    struct checkpoint_folder *folder = context;
    DIR *listing = opendir(folder->path.chars);
    bool has_removed = false;
    uint64_t run;
    if (!listing)
        return false;
    for (const struct dirent *item; !has_removed && (item = readdir(listing));)
        has_removed = parse_name(folder->plan, item->d_name, &run) <= CHECKPOINT_DRAFT &&
                      (unlinkat(dirfd(listing), item->d_name, 0) == 0 || errno == ENOENT);
    closedir(listing);
    if (has_removed)
        checkpoint_folder_warn(folder, "the disk is full, so checkpoints are removed to make room for finished runs");
    return has_removed;
}

void checkpoint_folder_note_cost(struct checkpoint_folder *folder, double seconds, int writers)
{
    atomic_store(&folder->cost_s, fmax(seconds, COST_MEMORY * atomic_load(&folder->cost_s)));
    atomic_store(&folder->share_s, fmax(seconds / writers, COST_MEMORY * atomic_load(&folder->share_s)));
}

void checkpoint_folder_warn(struct checkpoint_folder *folder, const char *line)
{
    pthread_mutex_lock(&folder->lock);
    bool is_new = !strstr(text_string(&folder->warnings), line);
    if (is_new)
        text_puts(&folder->warnings, line);
    pthread_mutex_unlock(&folder->lock);
    if (is_new)
        folder->options.warn(line);
}
