#include "cli/target.h"

#include "io/results/layout.h"
#include "io/results/results.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Show where two specs part, from the start of that line or a little before. */
static int refuse_other_study(const char *path, const char *kept, const char *given, struct error *err)
{
    enum { BEFORE = 60, SHOWN = 160 };
    size_t same = 0;
    while (kept[same] && kept[same] == given[same])
        same++;
    size_t from = same;
    while (from && same - from < BEFORE && kept[from - 1] != '\n')
        from--;
    kept += from + strspn(kept + from, " \n");
    given += from + strspn(given + from, " \n");
    size_t kept_length = strcspn(kept, "\n"), given_length = strcspn(given, "\n");
    return error_at(err, NOWHERE,
                    "%s holds a different study: where it has '%.*s', this one has '%.*s'; "
                    "choose another --out, or use --overwrite",
                    path, (int)(kept_length < SHOWN ? kept_length : SHOWN), kept,
                    (int)(given_length < SHOWN ? given_length : SHOWN), given);
}

static int check_study(struct results *results, const struct study *study, struct error *err)
{
    struct array *spec;
    struct text kept = {0};
    int rc = results_require(results, RESOLVED_SPEC, &spec, err);
    rc = rc ? rc : array_read_text(spec, 0, &kept, err);
    if (rc == 0 && strcmp(text_string(&kept), text_string(&study->resolved)) != 0)
        rc = refuse_other_study(results->path, text_string(&kept), text_string(&study->resolved), err);
    text_free(&kept);
    return rc;
}

/* With a study, check the file against it too. */
static int inspect(struct target *target, const struct study *study, struct error *err)
{
    struct results *results;
    int rc = results_open(target->path.chars, &results, err);
    rc = rc || !study ? rc : check_study(results, study, err);
    rc = rc ? rc : results_count_statuses(results, target->statuses, err);
    target->is_finished = rc == 0 && target->statuses[STATUS_PENDING] == 0 && results_summary_is_done(results);
    results_close(results);
    return rc;
}

int target_claim(struct target *target, const struct settings *settings, const struct study *study,
                 struct text *warnings, struct error *err)
{
    const char *out = settings->out;
    struct stat facts;
    char *followed = lstat(out, &facts) == 0 && S_ISLNK(facts.st_mode) ? realpath(out, NULL) : NULL;
    text_puts(&target->path, followed ? followed : out);
    free(followed);
    const char *path = target->path.chars;
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return error_at(err, NOWHERE, "--out %s is not a regular file; give the name of a file, such as out.h5", out);
    int rc = disk_lock(&target->lock, path, err);
    if (rc)
        return rc;
    if (target->lock.is_void)
        text_printf(warnings, "this file system has no locks, so nothing keeps a second job out of %s\n", out);
    target->statuses[STATUS_PENDING] = plan_runs(&study->plan);
    if (access(path, F_OK) != 0 || settings->overwrite)
        return 0;
    if (!settings->resume)
        return error_at(err, NOWHERE, "%s exists; use --resume to carry on with it, or --overwrite to replace it", out);
    target->resumes = true;
    rc = inspect(target, study, err);
    if (rc == 0 && !target->is_finished && access(path, W_OK) != 0)
        return error_at(err, NOWHERE, "cannot write %s: %s", out, strerror(errno));
    return rc;
}

int target_recount(struct target *target, struct error *err)
{
    return inspect(target, NULL, err) ? EXIT_MACHINE : 0;
}

void target_release(struct target *target)
{
    disk_unlock(&target->lock);
    text_free(&target->path);
}
