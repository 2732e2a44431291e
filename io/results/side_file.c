#include "io/results/side_file.h"

#include "base/text.h"
#include "io/results/lock.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool holds_something_else(const char *path, const char *opening)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return false;
    char start[64] = {0};
    FILE *file = fopen(path, "rb");
    bool is_ours = file && fread(start, 1, sizeof start - 1, file) && strncmp(start, opening, strlen(opening)) == 0;
    if (file)
        fclose(file);
    return !is_ours;
}

/* The path with its folder resolved, so that two names of a file that is not there yet compare equal.
 * Returns whether a file can be made in that folder. */
static bool resolve(const char *path, struct text *out)
{
    struct text copy = {0};
    text_puts(&copy, path);
    const char *slash = strrchr(path, '/');
    char *folder = realpath(dirname(copy.chars), NULL);
    bool is_open = folder && access(folder, W_OK | X_OK) == 0;
    int cause = errno;
    text_printf(out, "%s/%s", folder ? folder : path, slash ? slash + 1 : path);
    free(folder);
    text_free(&copy);
    errno = cause;
    return is_open;
}

int side_file_check(const struct side_file *side, const char *other_option, const char *other_path, struct error *err)
{
    if (!side->path)
        return 0;
    const char *path = side->path;
    struct text mine = {0}, theirs = {0};
    struct stat facts;
    int rc = 0;
    if (other_path)
        resolve(other_path, &theirs);
    bool exists = stat(path, &facts) == 0, can_make = resolve(path, &mine);
    if (strcmp(path, "-") == 0)
        rc = error_at(err, side->place, "this cannot go to standard output; give the name of a file");
    else if (exists ? access(path, W_OK) != 0 : !can_make)
        rc = error_at(err, side->place, "cannot write there: %s", strerror(errno));
    else if (exists ? S_ISDIR(facts.st_mode) : path[strlen(path) - 1] == '/')
        rc = error_at(err, side->place, "this is a folder; give the name of a file");
    else if (other_path && strcmp(mine.chars, theirs.chars) == 0)
        rc = error_at(err, side->place, "this is also the file of %s; choose another name", other_option);
    else if (lock_check_free(path, err))
        rc = EXIT_INPUT;
    else if (holds_something_else(path, side->opening))
        rc = error_at(err, side->place, "this file holds something else; choose another name, or remove it first");
    text_free(&mine);
    text_free(&theirs);
    return rc;
}

int side_file_open(const struct side_file *side, FILE **file, struct error *err)
{
    *file = NULL;
    if (side_file_check(side, NULL, NULL, err))
        return EXIT_MACHINE;
    *file = fopen(side->path, "w");
    return *file ? 0 : error_of_machine(err, "cannot write %s: %s", side->path, strerror(errno));
}

int side_file_close(const struct side_file *side, FILE *file, struct error *err)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        return error_of_machine(err, "cannot write %s: %s", side->path, strerror(errno));
    return 0;
}
