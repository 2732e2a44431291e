#include "job/rescue.h"

#include "base/alloc.h"
#include "io/results/disk.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NFS gives a removed file a name that lasts only while it is open. */
static bool find_new_name(int descriptor, char name[PATH_MAX])
{
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return realpath(link, name) && disk_has_name(descriptor, name) && strncmp(strrchr(name, '/'), "/.nfs", 5) != 0;
}

/* The first of STEM.rescued.h5, STEM.rescued-2.h5 and so on that is free. NULL on failure. */
static const char *save_copy(int descriptor, const char *stem, struct arena *arena, struct error *err)
{
    struct stat facts;
    const char *name = arena_printf(arena, "%s.rescued.h5", stem);
    for (int number = 2; lstat(name, &facts) == 0; number++)
        name = arena_printf(arena, "%s.rescued-%d.h5", stem, number);
    const char *draft = arena_printf(arena, "%s.%ld" DRAFT_ENDING, name, (long)getpid());
    if (disk_copy_open(descriptor, draft, name, err) == 0 &&
        disk_publish(draft, name, false, &(struct ranges){0}, err) == 0)
        return name;
    unlink(draft);
    return NULL;
}

/* Its folder may have gone with it, and the current one too. */
static const char *save_somewhere(int descriptor, const char *out, struct arena *arena, struct error *err)
{
    size_t length = strlen(out);
    length -= length > 3 && strcmp(out + length - 3, ".h5") == 0 ? 3 : 0;
    const char *stem = arena_printf(arena, "%.*s", (int)length, out), *slash = strrchr(stem, '/');
    const char *bare = slash ? slash + 1 : stem, *scratch = getenv("TMPDIR"), *name = NULL;
    const char *const stems[] = {stem, bare,
                                 arena_printf(arena, "%s/%s", scratch && *scratch ? scratch : "/tmp", bare)};
    for (int at = 0; at < COUNT_OF(stems) && !name; at++)
        name = save_copy(descriptor, stems[at], arena, err);
    return name;
}

int rescue_results(int descriptor, const char *out, struct error *err)
{
    char found[PATH_MAX];
    struct arena arena = {0};
    struct error failure;
    bool is_renamed = find_new_name(descriptor, found);
    const char *event = access(out, F_OK) == 0 ? "replaced" : is_renamed ? "renamed" : "removed";
    const char *name = is_renamed ? found : save_somewhere(descriptor, out, &arena, &failure);
    if (name)
        error_describe(err, NOWHERE,
                       "%s was %s while the job ran; every run so far is in %s; to carry on, give that as --out, with "
                       "--resume",
                       out, event, name);
    else
        error_describe(err, NOWHERE, "%s was %s while the job ran, and its runs could not be saved: %s", out, event,
                       failure.text);
    arena_free(&arena);
    return EXIT_MACHINE;
}
